package git

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"reasonix/agent/kept"
	"reasonix/agent/refusal"
	"reasonix/tools/disk"
	"reasonix/tools/disk/realpath"
	"reasonix/tools/sandbox"
)

// Worktree is a conversation's own checkout.
type Worktree struct {
	// Dir is its top, and Workspace the folder in it that stands for the main
	// checkout's workspace.
	Dir       string `json:"dir"`
	Workspace string `json:"workspace"`
	Branch    string `json:"branch"`
}

// AddWorktree checks out HEAD in the new folder dir, on a new branch.
func (r *Repo) AddWorktree(ctx context.Context, dir, branch string) (Worktree, error) {
	if head, err := r.head(ctx); err != nil {
		return Worktree{}, err
	} else if head == "" {
		return Worktree{}, refusal.Invalid.Errorf("a worktree starts from a commit, and the repository has none; commit first")
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(dir), 0o700), os.Mkdir(dir, 0o700)); err != nil {
		return Worktree{}, err
	}
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return Worktree{}, err
	}
	tree := Worktree{dir, filepath.Join(dir, strings.TrimPrefix(r.workspace, r.top)), branch}
	w := r.writing(r.workspace, dir)
	// Making the branch first tells a name that is taken from a later failure.
	if _, err := w.run(ctx, "", "branch", "--no-track", "--", branch, "HEAD"); err != nil {
		os.Remove(dir)
		return Worktree{}, err
	}
	if _, err = w.run(ctx, "", "worktree", "add", "--quiet", "--", dir, branch); err == nil {
		err = makeWorkspace(tree)
	}
	if err != nil {
		return Worktree{}, errors.Join(err, r.Abandon(context.WithoutCancel(ctx), tree))
	}
	return tree, nil
}

// Abandon removes a worktree that has just been added, and so holds nobody's work.
func (r *Repo) Abandon(ctx context.Context, tree Worktree) error {
	h, err := r.Survey(ctx, tree)
	if err != nil {
		return err
	}
	return h.Remove(ctx)
}

// CopyChanges gives a worktree that has just been added the workspace's uncommitted changes.
func (r *Repo) CopyChanges(ctx context.Context, door *kept.Store, tree Worktree) error {
	changes, err := r.status(ctx)
	var names []string
	for _, c := range changes {
		// A copy of a submodule's .git would lead nowhere, and stop git in the whole worktree.
		if pointee(filepath.Join(r.workspace, c.path, ".git")) != "" {
			continue
		}
		for _, name := range []string{c.path, c.from} {
			if name != "" && err == nil {
				names, err = append(names, name), kept.RemoveAll(filepath.Join(tree.Workspace, name))
			}
		}
	}
	if err != nil {
		return err
	}
	return door.Copy(ctx, r.workspace, tree.Workspace, names, r.boundary.Hides)
}

// CopyIgnored gives a worktree that has just been added the ignored files that match some
// patterns, which start at the workspace. What is hidden from tools stays behind.
func (r *Repo) CopyIgnored(ctx context.Context, door *kept.Store, tree Worktree, patterns []string) error {
	var found []string
	for _, pattern := range patterns {
		matches, err := doublestar.Glob(os.DirFS(r.workspace), path.Clean(filepath.ToSlash(pattern)), doublestar.WithNoFollow())
		if err != nil || !filepath.IsLocal(pattern) {
			return refusal.Invalid.Errorf("%q in [worktree] copy is not a pattern of files in the workspace; write one such as .env or config/*.local", pattern)
		}
		found = append(found, matches...)
	}
	found = slices.DeleteFunc(found, func(name string) bool {
		real := filepath.Join(r.workspace, name)
		return realpath.Own(real) != real || disk.Exists(filepath.Join(tree.Workspace, name))
	})
	names, err := r.ignored(ctx, found)
	if err != nil || len(names) == 0 {
		return err
	}
	return door.Copy(ctx, r.workspace, tree.Workspace, names, r.boundary.Hides)
}

// ignored picks, of some names from the workspace, those that git ignores.
func (r *Repo) ignored(ctx context.Context, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	out, err := r.run(ctx, "./"+strings.Join(names, "\x00./")+"\x00", "check-ignore", "-z", "--stdin")
	if exit, ok := errors.AsType[*sandbox.ExitError](err); ok && exit.ExitCode() == 1 {
		return nil, nil
	}
	picked := splitNul(out)
	for i, name := range picked {
		picked[i] = path.Clean(name)
	}
	slices.Sort(picked)
	return slices.Compact(picked), err
}

// makeWorkspace provides for a workspace of which nothing is committed yet, and
// refuses one that is committed as a link.
func makeWorkspace(tree Worktree) error {
	root, err := os.OpenRoot(tree.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.MkdirAll("."+strings.TrimPrefix(tree.Workspace, tree.Dir), 0o777)
}

// findAdmin returns the folder in which git keeps a worktree's state, or "".
func findAdmin(common, dir string) string {
	entries, _ := os.ReadDir(filepath.Join(common, "worktrees"))
	for _, entry := range entries {
		admin := filepath.Join(common, "worktrees", entry.Name())
		if entry.IsDir() && pointee(filepath.Join(admin, "gitdir")) == filepath.Join(dir, ".git") {
			return admin
		}
	}
	return ""
}
