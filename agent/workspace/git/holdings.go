package git

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"reasonix/agent/kept"
	"reasonix/agent/refusal"
	"reasonix/tools/disk"
	"reasonix/tools/disk/realpath"
	"reasonix/tools/walk"
)

// Holdings is what a worktree has that the main checkout does not. Names start at its top.
type Holdings struct {
	// Ignored has files and whole folders, and Nested the repositories within.
	Ignored, Nested []string
	// Installed are the ignored folders that a package manager makes, which are not kept.
	Installed []string
	// Branches are the others that were checked out there, and that the main checkout lacks.
	Branches []string

	repo          *Repo
	tree          Worktree
	common, admin string
	// own has every name that differs from the commit that it started at. It is nil if git
	// cannot tell.
	own map[string]bool
	// spare says that the worktree's branch stays.
	spare bool
}

// Survey looks a worktree over before it is removed. One that the agent has broken, or that
// is gone, is no error.
func (r *Repo) Survey(ctx context.Context, tree Worktree) (*Holdings, error) {
	common, err := r.gitPath(ctx, "--git-common-dir")
	if err != nil {
		return nil, err
	}
	h := &Holdings{repo: r, tree: tree, common: common, admin: findAdmin(common, tree.Dir)}
	if h.admin == "" && disk.Exists(tree.Dir) && filepath.Base(tree.Dir) != path.Base(tree.Branch) {
		return nil, refusal.Conflict.Errorf("%s is not a worktree of this repository", tree.Dir)
	}
	user, err := r.line(ctx, "for-each-ref", "--format=%(worktreepath)", h.ref())
	// A branch that the user has since checked out is theirs.
	if h.spare = user != "" && user != tree.Dir; err == nil && h.list(ctx) != nil {
		h.own = nil
	}
	return h, err
}

// gitPath asks where one of git's own folders is.
func (r *Repo) gitPath(ctx context.Context, which string) (string, error) {
	dir, err := r.line(ctx, "rev-parse", which)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(r.workspace, dir)
	}
	return realpath.Of(dir), err
}

func (h *Holdings) ref() string { return "refs/heads/" + h.tree.Branch }

func (h *Holdings) list(ctx context.Context) error {
	side, err := h.repo.at(h.tree.Dir)
	if err != nil {
		return err
	}
	main, err := h.repo.head(ctx)
	ask := func(args ...string) (out string) {
		if err == nil {
			out, err = side.run(ctx, "", args...)
		}
		return out
	}
	names := func(args ...string) []string { return splitNul(strings.ReplaceAll(ask(args...), "/\x00", "\x00")) }
	base := strings.TrimSpace(ask("merge-base", main, "HEAD"))
	own := slices.Concat(names("diff", "--name-only", "--no-renames", "--ignore-submodules=dirty", "-z", base, "--"), names("ls-files", "-z", "--others", "--exclude-standard"))
	ignored := map[string]bool{}
	for _, name := range names("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory") {
		if !covers(ignored, name) {
			ignored[name], h.Ignored = true, append(h.Ignored, name)
		}
	}
	visited := strings.Fields(ask("log", "--walk-reflogs", "--format=%gs", "--grep-reflog=^checkout: ", "HEAD", "--"))
	for _, branch := range strings.Fields(ask("for-each-ref", "--format=%(refname:lstrip=2)", "--no-merged="+main, "refs/heads")) {
		if branch != h.tree.Branch && slices.Contains(visited, branch) {
			h.Branches = append(h.Branches, branch)
		}
	}
	if err != nil {
		return err
	}
	var mu sync.Mutex
	err = walk.Ordered(ctx, h.tree.Dir, walk.Options{Skipped: func(e walk.Entry, why walk.Reason) {
		mu.Lock()
		defer mu.Unlock()
		if why == walk.Dependency && covers(ignored, e.Rel) {
			h.Installed = append(h.Installed, e.Rel)
		} else if why == walk.Repository && e.Name() == ".git" && e.Rel != ".git" {
			h.Nested = append(h.Nested, path.Dir(e.Rel))
		}
	}}, func(walk.Entry) error { return nil })
	h.Ignored = slices.DeleteFunc(h.Ignored, func(name string) bool { return slices.Contains(h.Installed, name) })
	h.own = map[string]bool{}
	for _, name := range slices.Concat(own, h.Ignored, h.Nested) {
		h.own[name] = true
	}
	return err
}

// covers reports whether a set has a name, or a folder that it lies in.
func covers(set map[string]bool, name string) bool {
	for ; name != "." && name != "/"; name = path.Dir(name) {
		if set[name] {
			return true
		}
	}
	return false
}

// Empty reports whether the worktree's files are as they were checked out.
func (h *Holdings) Empty() bool { return h.own != nil && len(h.own) == 0 }

func (h *Holdings) installed(file string) bool {
	return slices.ContainsFunc(h.Installed, func(name string) bool { return file == filepath.Join(h.tree.Dir, name) })
}

// Action names all that Remove destroys. Git's folder for the worktree comes with it, so its
// index, submodules and any rebase under way are restored too.
func (h *Holdings) Action(about kept.About) kept.Action {
	about.Folder = h.tree.Workspace
	a := kept.Action{About: about, Paths: []string{h.tree.Dir}, Skip: h.installed, Repos: []kept.Repo{{Dir: h.common, Refs: []string{h.ref()}}}}
	if h.admin != "" {
		a.Paths = append(a.Paths, h.admin)
	}
	a.Plain = func(file string) bool {
		name, err := filepath.Rel(h.tree.Dir, file)
		name = filepath.ToSlash(name)
		return err != nil || !filepath.IsLocal(name) || h.own != nil && !covers(h.own, name) || slices.Contains(strings.Split(name, "/"), ".git")
	}
	return a
}

// Remove removes the worktree and its branch. It is the change of an Action, and may be repeated.
func (h *Holdings) Remove(ctx context.Context) error {
	// The sandbox keeps git from removing a worktree's files, so that is done here.
	if err := kept.RemoveAll(h.Action(kept.About{}).Paths...); err != nil || h.spare {
		return err
	}
	_, err := h.repo.writing(h.repo.workspace).run(ctx, "", "update-ref", "-d", h.ref())
	return err
}
