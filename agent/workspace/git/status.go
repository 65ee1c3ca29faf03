package git

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// change is a path in which the working tree or the index differs from HEAD.
type change struct {
	// path and from, a renamed file's earlier path, start at the workspace.
	path, from string
	// blob is its content in HEAD. The modes are zero where there is no file.
	blob          string
	before, after fs.FileMode
	untracked     bool
	unmerged      bool
	// staged is its content in the index, if that is neither HEAD's nor the file's.
	staged     string
	stagedMode fs.FileMode
}

// status lists the changes below the workspace in order of path. It leaves out
// hidden files, which git in the sandbox takes to be changed or deleted.
func (r *Repo) status(ctx context.Context) ([]change, error) { return r.statusWith(ctx, "all") }

// statusWith takes git's word for how closely untracked files are listed.
func (r *Repo) statusWith(ctx context.Context, untracked string) ([]change, error) {
	r.finishDrafts(ctx)
	out, err := r.run(ctx, "", "status", "--porcelain=v2", "-z", "--untracked-files="+untracked, "--ignore-submodules=dirty", "--renames", "--", ".")
	if err != nil {
		return nil, err
	}
	var changes []change
	for _, c := range parseStatus(out) {
		var visible bool
		if c.path, visible = r.local(c.path); !visible {
			continue
		}
		if c.from != "" {
			if c.from, visible = r.local(c.from); !visible {
				c.from, c.blob, c.before = "", "", 0
			}
		}
		if c.untracked {
			info, err := os.Lstat(filepath.Join(r.workspace, c.path))
			if err != nil {
				continue
			}
			c.after = info.Mode()
		}
		changes = append(changes, c)
	}
	slices.SortStableFunc(changes, func(a, b change) int { return strings.Compare(a.path, b.path) })
	return joinUntracked(changes), nil
}

// local turns a path from the top into one from the workspace, and reports whether
// tools may see it.
func (r *Repo) local(fromTop string) (string, bool) {
	real := filepath.Join(r.top, fromTop)
	rel, err := filepath.Rel(r.workspace, real)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel) && !r.boundary.Hides(real)
}

// joinUntracked makes one change of a file that is gone only from the index.
func joinUntracked(changes []change) []change {
	joined := changes[:0]
	for _, c := range changes {
		if last := len(joined) - 1; last >= 0 && joined[last].path == c.path {
			joined[last].after, joined[last].untracked = c.after, true
		} else {
			joined = append(joined, c)
		}
	}
	return joined
}

// parseStatus reads the second version of git status's porcelain format.
func parseStatus(out string) []change {
	var changes []change
	for records := strings.Split(out, "\x00"); len(records) > 0; records = records[1:] {
		kind, rest, _ := strings.Cut(records[0], " ")
		count := map[string]int{"?": 1, "1": 8, "2": 9, "u": 10}[kind]
		fields := strings.SplitN(rest, " ", count)
		if count == 0 || len(fields) < count {
			continue
		}
		c := change{path: fields[count-1], untracked: kind == "?", unmerged: kind == "u"}
		switch kind {
		case "1", "2":
			c.before, c.after, c.blob = parseMode(fields[2]), parseMode(fields[4]), fields[5]
			if c.stagedMode = parseMode(fields[3]); fields[6] != c.blob && fields[0][1] != '.' && hasContent(c.stagedMode) {
				c.staged = fields[6]
			}
		case "u":
			c.before, c.after, c.blob = parseMode(fields[3]), parseMode(fields[5]), fields[7]
		}
		if kind == "2" && len(records) > 1 {
			c.from, records = records[1], records[1:]
		}
		changes = append(changes, c)
	}
	return changes
}

// parseMode gives a submodule as a folder.
func parseMode(octal string) fs.FileMode {
	switch octal {
	case "120000":
		return fs.ModeSymlink | fs.ModePerm
	case "160000":
		return fs.ModeDir | 0o755
	}
	bits, _ := strconv.ParseUint(octal, 8, 32)
	return fs.FileMode(bits).Perm()
}

// pathspecs names the changes' paths, old and new, for --pathspec-from-file.
func pathspecs(changes []change) string {
	var list strings.Builder
	for _, c := range changes {
		for _, path := range []string{c.path, c.from} {
			if path != "" {
				list.WriteString(literal(path) + "\x00")
			}
		}
	}
	return list.String()
}

func literal(path string) string { return ":(literal)" + path }

// among is true of the changes to paths, or of all if there are none.
func among(paths []string) func(change) bool {
	set := setOf(paths)
	return func(c change) bool { return len(set) == 0 || set[c.path] }
}

// changesTo is status for some paths, or for all if there are none.
func (r *Repo) changesTo(ctx context.Context, paths ...string) ([]change, error) {
	changes, err := r.status(ctx)
	picked := among(paths)
	return slices.DeleteFunc(changes, func(c change) bool { return !picked(c) }), err
}
