package sandbox

import (
	"path/filepath"
	"strings"

	"reasonix/tools/disk"
)

// repository is where git keeps one working tree's data.
type repository struct {
	tree string
	// dir is the tree's own git folder. It differs from common, which holds
	// objects, hooks and config, in a linked worktree.
	dir, common string
}

// openRepository finds the git folders of a tree that has a .git entry.
func openRepository(tree string) (repository, bool) {
	dir := filepath.Join(tree, ".git")
	if !disk.Exists(dir) {
		return repository{}, false
	}
	if target, ok := strings.CutPrefix(readSmall(dir), "gitdir: "); ok {
		dir = relativeTo(tree, target)
	}
	repo := repository{tree: tree, dir: realPath(dir)}
	repo.common = repo.dir
	if common := readSmall(filepath.Join(repo.dir, "commondir")); common != "" && filepath.Base(filepath.Dir(repo.dir)) == "worktrees" {
		repo.common = filepath.Dir(filepath.Dir(repo.dir))
	}
	// HEAD alone will not do: a command could take it away to shed the protection.
	return repo, disk.Exists(filepath.Join(repo.dir, "HEAD")) || disk.Exists(filepath.Join(repo.common, "config"))
}

// enclosingRepository finds the nearest repository at or above a folder.
func enclosingRepository(dir string) (repository, bool) {
	for ; ; dir = filepath.Dir(dir) {
		if repo, ok := openRepository(dir); ok {
			return repo, true
		}
		if dir == filepath.Dir(dir) {
			return repository{}, false
		}
	}
}

// claimsTree reports whether the git folder itself names the tree as its own. A
// .git file proves nothing, since a command can write one that points anywhere.
func (r repository) claimsTree() bool {
	entry := filepath.Join(r.tree, ".git")
	if r.dir != r.common {
		return realPath(relativeTo(r.dir, readSmall(filepath.Join(r.dir, "gitdir")))) == entry
	}
	var config gitConfig
	if r.dir != entry {
		config.read(filepath.Join(r.dir, "config"))
	}
	return r.dir == entry || config.worktree != "" && realPath(relativeTo(r.dir, config.worktree)) == r.tree
}

// readsWorktreeConfig reports whether git would read a config.worktree file.
func readsWorktreeConfig(common string) bool {
	return strings.Contains(strings.ToLower(readSmall(filepath.Join(common, "config"))), "worktreeconfig")
}
