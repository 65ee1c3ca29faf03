package checkpoint

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/workspace/checkpoint/internal/ledger"
	"reasonix/agent/workspace/checkpoint/internal/vault"
	"reasonix/tools/disk/realpath"
	"reasonix/tools/script"
)

// Command is something that may change any file: a shell command, a hook or an MCP tool.
type Command struct {
	// Text is what the shell runs in the workspace, if it is a shell that runs.
	Text string
	// Hooked says that hooks run with it.
	Hooked bool
	// Confined says that the sandbox keeps it from what Tracker.Exposed returns.
	Confined bool
}

// The programs whose every write stands in their command line. A mistake here would let a
// change pass for a person's, so the lists are short.
const (
	writesNothing  = ": true false [ test echo printf sleep wait exit pwd cd ls cat head tail wc grep cut tr seq stat cmp diff which basename dirname"
	writesOperands = "touch mkdir rmdir rm tee"
	// gitLooks store no object.
	gitLooks = "status log diff show grep blame branch ls-files ls-tree rev-parse rev-list describe remote config cat-file shortlog reflog"
)

func among(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

// reach works out from its text what a command can write in a workspace.
func (cmd Command) reach(workspace string) (c ledger.Claim, need vault.Need) {
	parsed := script.Parse(cmd.Text)
	// These variables decide what a name runs.
	c.Only = cmd.Text != "" && !cmd.Hooked && parsed.Unread == "" && !slices.ContainsFunc([]string{"PATH", "LD_", "ENV"}, func(name string) bool { return strings.Contains(cmd.Text, name) })
	var written, removed []string
	lingers := false
	moves := false
	for _, run := range parsed.Runs {
		for _, word := range run[1:] {
			if len(c.Mentions) < 200 && len(word) < 200 {
				c.Mentions = append(c.Mentions, rawPath(path.Base(word)))
			}
			if operand := !script.IsOption(word) || slices.Contains(run, "--"); operand && run[0] == "rm" {
				removed = append(removed, word)
			} else if operand && among(writesOperands, run[0]) {
				written = append(written, word)
			}
			c.Only = c.Only && (!among(writesOperands, run[0]) || !strings.Contains(word, script.Unknown))
		}
		moves, lingers = moves || among("cd pushd popd", run[0]), lingers || among("sleep wait tail", run[0])
		c.Only = c.Only && (among(writesNothing, run[0]) || among(writesOperands, run[0]))
		if run.Program() == "git" && (len(run) < 2 || !among(gitLooks, run[1])) {
			need = vault.Loose
		}
	}
	for _, file := range parsed.Files {
		if file.Writes {
			written = append(written, file.Path)
		}
	}
	resolve := func(words []string) (files []rawPath) {
		for _, word := range words {
			if file, ok := target(workspace, word); ok && !moves && len(files) < 200 {
				files = append(files, file)
			} else {
				c.Only, c.Mentions = false, append(c.Mentions, rawPath(path.Base(word)))
			}
		}
		return files
	}
	c.Targets, c.Removes = resolve(written), resolve(removed)
	c.Brief = c.Only && !lingers
	if cmd.Hooked {
		need = vault.Loose
	}
	if !cmd.Confined {
		need = vault.All
	}
	return c, need
}

// target returns the one path in the workspace that a word leads to, if that is certain.
func target(workspace, word string) (rawPath, bool) {
	if strings.ContainsAny(word, `*?[~\`+script.Unknown) || slices.Contains(strings.Split(word, "/"), "..") {
		return "", false
	}
	file := filepath.Clean(word)
	if !filepath.IsAbs(file) {
		file = filepath.Join(workspace, word)
	}
	_, notLink := os.Readlink(file)
	rel, err := filepath.Rel(workspace, file)
	return rawPath(filepath.ToSlash(rel)), err == nil && filepath.IsLocal(rel) && rel != "." && notLink != nil && realpath.Of(file) == file
}
