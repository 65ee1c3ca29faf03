package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"reasonix/tools/disk/document"
)

// largeIndex is that of about 5,000 files, whose status takes longer than a launch.
const largeIndex = 512 << 10

// Glance is what a repository's own files say, without running git.
type Glance struct {
	// Branch is "" if HEAD is detached, and Unknown is set if only git could tell.
	Branch  string
	Unknown bool
	// Main is the main checkout, if this is a linked worktree.
	Main string
	// Large is set when looking for changes takes a while.
	Large bool
}

// Glance takes microseconds.
func (r *Repo) Glance() (g Glance) {
	admin := r.admin()
	head, err := document.Opener(nil).Read(filepath.Join(admin, "HEAD"))
	if branch, ok := strings.CutPrefix(strings.TrimSpace(head), "ref: refs/heads/"); ok {
		g.Branch = branch
	}
	g.Unknown = err != nil || g.Branch == ".invalid" // as where refs are kept in a reftable
	if top, main := Roots(r.workspace); main != top {
		g.Main = main
	}
	index, err := os.Stat(filepath.Join(admin, "index"))
	g.Large = err == nil && index.Size() > largeIndex
	return g
}

// BranchAt is the Branch of a Glance at a real path, and whether that is in a repository.
func BranchAt(dir string) (string, bool) {
	top, ok := findTop(dir)
	if !ok {
		return "", false
	}
	return (&Repo{workspace: dir, top: top}).Glance().Branch, true
}

// Dirt is a path below the workspace that differs from HEAD, with a word for how.
type Dirt struct{ Path, How string }

// Dirty lists what is not committed. A new folder counts as one path.
func (r *Repo) Dirty(ctx context.Context) ([]Dirt, error) {
	changes, err := r.statusWith(ctx, "normal")
	dirt := make([]Dirt, len(changes))
	for i, c := range changes {
		how := "changed"
		switch {
		case c.unmerged:
			how = "in conflict"
		case c.untracked:
			how = "untracked"
		case c.after == 0:
			how = "deleted"
		}
		dirt[i] = Dirt{c.path, how}
	}
	return dirt, err
}
