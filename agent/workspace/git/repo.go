// Package git runs the server's own git commands: the working tree's changes,
// commits, and the worktrees of conversations.
//
// The agent can make a repository whose config names programs, so each command
// runs in the sandbox, with no more reach than its job needs.
package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/refusal"
	"reasonix/tools/disk"
	"reasonix/tools/disk/document"
	"reasonix/tools/sandbox"
)

// Errors wrap these.
var (
	ErrNotRepository = refusal.Invalid.Errorf("the workspace is not in a git repository")
	errNothing       = refusal.Conflict.Errorf("there are no changes")
)

// Repo is the repository that a workspace lies in.
type Repo struct {
	boundary       *sandbox.Boundary
	workspace, top string
	hands          Hands
	// index, if set, is a file that git uses in the place of the checkout's own.
	index string
}

// Open finds the repository of a boundary's workspace, without running git. Of the
// boundary's limits, those on reading apply. What may be written depends on the
// method, since a person asks for it whatever the preset.
func Open(boundary *sandbox.Boundary) (*Repo, error) {
	workspace, err := filepath.EvalSymlinks(boundary.Workspace)
	if err != nil {
		return nil, err
	}
	top, ok := findTop(workspace)
	if !ok {
		return nil, ErrNotRepository
	}
	return &Repo{boundary: derive(boundary, workspace), workspace: workspace, top: top}, nil
}

// Plumb runs git, without hooks, on the repository whose own folder is the boundary's
// workspace. It can write only there.
func Plumb(ctx context.Context, b *sandbox.Boundary, input string, args ...string) (string, error) {
	r := &Repo{boundary: derive(b, b.Workspace, b.Workspace)}
	return r.run(ctx, input, append([]string{"--git-dir=.", "-c", "core.hooksPath=" + os.DevNull}, args...)...)
}

// derive returns a boundary that reads and reaches what b does.
func derive(b *sandbox.Boundary, workspace string, writable ...string) *sandbox.Boundary {
	return &sandbox.Boundary{
		Unconfined: b.Unconfined, Workspace: workspace, Writable: writable, Hidden: b.Hidden,
		Readable: slices.Concat(b.Readable, b.Writable), Tmp: b.Tmp, Cache: b.Cache, SecretEnv: b.SecretEnv, Secrets: b.Secrets,
		Net: b.Net, Online: b.Online, Hosts: b.Hosts, Configured: b.Configured,
	}
}

// Roots returns the top of the working tree that a real path lies in, and of the
// main checkout, which differs in a linked worktree. Outside a repository both are
// dir.
func Roots(dir string) (top, main string) {
	top, ok := findTop(dir)
	if !ok {
		return dir, dir
	}
	// A .git file can name any folder, so that folder must name it in return.
	admin := pointee(filepath.Join(top, ".git"))
	if common := filepath.Dir(filepath.Dir(admin)); filepath.Base(common) == ".git" && pointee(filepath.Join(admin, "gitdir")) == filepath.Join(top, ".git") {
		return top, filepath.Dir(common)
	}
	return top, top
}

// findTop does not ask git, whose answer the repository's config decides.
func findTop(dir string) (string, bool) {
	for ; ; dir = filepath.Dir(dir) {
		if entry := filepath.Join(dir, ".git"); disk.Exists(filepath.Join(entry, "HEAD")) || pointee(entry) != "" {
			return dir, true
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
}

// pointee returns the path held by one of the files that link a worktree, or "".
func pointee(file string) string {
	text, err := document.Opener(nil).Read(file)
	target := strings.TrimSpace(strings.TrimPrefix(text, "gitdir:"))
	switch {
	case err != nil || target == "":
		return ""
	case filepath.IsAbs(target):
		return filepath.Clean(target)
	}
	return filepath.Join(filepath.Dir(file), target)
}

// Branch returns the current branch, or "" if HEAD is detached.
func (r *Repo) Branch(ctx context.Context) (string, error) {
	return r.line(ctx, "branch", "--show-current")
}

// head returns the current commit, or "" before the first.
func (r *Repo) head(ctx context.Context) (string, error) {
	return r.line(ctx, "rev-list", "--ignore-missing", "--max-count=1", "HEAD", "--")
}

// emptyTree stands in for HEAD before the first commit. Its id depends on the repository's hash.
func (r *Repo) emptyTree(ctx context.Context) (string, error) {
	return r.line(ctx, "hash-object", "-t", "tree", "--stdin")
}

// writing returns the repository with some folders writable.
func (r *Repo) writing(dirs ...string) *Repo {
	other := *r
	other.boundary = derive(r.boundary, r.workspace, dirs...)
	return &other
}

// Runner runs any git command as the repository's own are run.
func (r *Repo) Runner() Runner {
	g := Runner{Boundary: r.boundary, Permit: r.hands.Permit}
	if r.index != "" {
		g.Env = []string{"GIT_INDEX_FILE=" + r.index}
	}
	return g
}

func (r *Repo) line(ctx context.Context, args ...string) (string, error) {
	return r.Runner().Line(ctx, args...)
}

func (r *Repo) run(ctx context.Context, input string, args ...string) (string, error) {
	return r.Runner().Run(ctx, input, args...)
}
