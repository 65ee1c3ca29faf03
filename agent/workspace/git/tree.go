package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"reasonix/tools/disk"
	"reasonix/tools/disk/realpath"
	"reasonix/tools/sandbox"
)

// Tree runs plumbing at the top of a working tree, without hooks.
type Tree struct {
	// Dir is the tree's own git folder, and Common the one that it shares with other worktrees.
	Dir, Common string

	repo *Repo
}

// OpenTree finds the git folders of the tree at top, without running git.
func OpenTree(b *sandbox.Boundary, top string) (*Tree, error) {
	entry := filepath.Join(top, ".git")
	dir := realpath.Of(cmp.Or(pointee(entry), entry))
	if !disk.Exists(filepath.Join(dir, "HEAD")) {
		return nil, ErrNotRepository
	}
	common := realpath.Of(cmp.Or(pointee(filepath.Join(dir, "commondir")), dir))
	writable := dir
	if dir != entry {
		writable = top // The sandbox then adds the git folders, if they claim the tree.
	}
	return &Tree{dir, common, &Repo{boundary: derive(b, top, writable), workspace: top, top: top}}, nil
}

// Run runs git with input and returns its output.
func (t *Tree) Run(ctx context.Context, input string, args ...string) (string, error) {
	return t.repo.run(ctx, input, slices.Concat([]string{"-c", "core.hooksPath=" + os.DevNull}, args)...)
}

// Open opens a file as git would see it.
func (t *Tree) Open(path string) (*os.File, error) {
	file, _, err := t.repo.boundary.Open(path)
	return file, err
}
