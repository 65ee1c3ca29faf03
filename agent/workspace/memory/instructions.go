package memory

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"reasonix/providers/phrase"
	"reasonix/tools/disk/document"
)

const (
	maxInstruction  = 32_000
	maxInstructions = 64_000
	maxImportDepth  = 5
	maxFiles        = 100
)

// instructionFiles are read from each folder in this order.
var instructionFiles = []string{"REASONIX.md", "AGENTS.md", "CLAUDE.md", "REASONIX.local.md", "AGENTS.local.md", "CLAUDE.local.md"}

// Instruction is one file of standing instructions.
type Instruction struct {
	Path string `json:"path"`
	// Label names it to the model. It is relative, so that the checkouts of one
	// project share a prompt prefix.
	Label string `json:"label"`
	Text  string `json:"text"`
}

// Instructions are the files to pin, from the most general to the most specific.
type Instructions struct {
	Files    []Instruction      `json:"files"`
	Problems []document.Problem `json:"problems"`
}

// LoadInstructions reads the Reasonix home's standing instructions, and those of
// each folder from root, the top of the repository, down to the workspace. The
// project's files are opened through open.
func LoadInstructions(home, root, workspace string, open document.Opener) Instructions {
	var all Instructions
	if Off() {
		return all
	}
	all.loadFolder(home, nil, func(path string) string { return filepath.Base(path) + " (the user's, for every project)" })
	for _, dir := range descent(root, workspace) {
		all.loadFolder(dir, open, func(path string) string {
			relative, _ := filepath.Rel(workspace, path)
			return filepath.ToSlash(relative)
		})
	}
	all.bound()
	return all
}

// Prompt returns the text to pin in the system prompt, or "".
func (in Instructions) Prompt() string {
	if len(in.Files) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString("# Standing instructions\nFollow these. Where they disagree, the later file wins.\n")
	for _, file := range in.Files {
		fmt.Fprintf(&text, "\n<instructions from=%q>\n%s\n</instructions>\n", file.Label, file.Text)
	}
	return text.String()
}

func descent(root, workspace string) []string {
	dirs := []string{workspace}
	if relative, err := filepath.Rel(root, workspace); err == nil && filepath.IsLocal(relative) {
		for ; relative != "."; relative = filepath.Dir(relative) {
			dirs = slices.Insert(dirs, 0, filepath.Dir(dirs[0]))
		}
	}
	return dirs
}

func (in *Instructions) loadFolder(dir string, open document.Opener, label func(path string) string) {
	var load func(path string, depth int)
	load = func(path string, depth int) {
		text, err := open.Read(path)
		if err != nil && !errors.Is(err, document.ErrTooLarge) {
			// "@name" alone on a line need not mean a file.
			if depth == 0 || !document.Absent(err) {
				in.Problems = append(in.Problems, document.Failed(path, err))
			}
			return
		}
		text = strings.TrimSpace(text)
		if text == "" || len(in.Files) == maxFiles || slices.ContainsFunc(in.Files, func(f Instruction) bool { return f.Text == text }) {
			return
		}
		in.Files = append(in.Files, Instruction{path, label(path), text})
		for _, name := range imports(text) {
			if depth < maxImportDepth {
				load(filepath.Join(filepath.Dir(path), name), depth+1)
			}
		}
	}
	entries, _ := os.ReadDir(dir) // A folder that cannot be listed has none to offer.
	for _, name := range instructionFiles {
		for _, entry := range entries {
			if strings.EqualFold(entry.Name(), name) && !entry.IsDir() {
				load(filepath.Join(dir, entry.Name()), 0)
			}
		}
	}
}

// imports lists the Markdown files at or below a file's folder that it names on
// lines such as "@docs/testing.md", outside code blocks.
func imports(text string) (names []string) {
	fenced := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		name, marked := strings.CutPrefix(line, "@")
		if _, ok := document.Stem(name); ok && marked && !fenced && filepath.IsLocal(name) && len(names) < maxFiles {
			names = append(names, name)
		}
	}
	return names
}

// bound cuts what is too long to send with every request. The most specific
// files get their share first.
func (in *Instructions) bound() {
	room := maxInstructions
	for i := range slices.Backward(in.Files) {
		file := &in.Files[i]
		limit := max(1, min(room, maxInstruction))
		length := utf8.RuneCountInString(file.Text)
		if length > limit {
			file.Text = document.Clip(file.Text, limit) + "\n[Cut here. Read the file for the rest.]"
			in.Problems = append(in.Problems, document.Problem{Path: file.Path, Reason: phrase.New("only its first %d characters are pinned; shorten it, or move detail into skills", limit)})
		}
		room -= min(length, limit)
	}
}
