package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/tools/disk"
)

// fixture is an entry that must stay as it is although no mount can cover it: a
// link to the given target or, without one, nothing at all.
type fixture struct {
	path, target string
	// lapsed, if set, reports that the user now has a use for the entry.
	lapsed func() bool
}

// steersGit reports whether a path, by its name alone, is one from which git
// learns what programs to run. It covers repositories that addGit never finds.
func steersGit(path string) bool {
	_, parts := splitRoot(strings.ToLower(path))
	i := slices.Index(parts, ".git")
	if i < 0 {
		return false
	}
	parts = parts[i+1:]
	if len(parts) == 0 {
		return true
	}
	if parts[0] != "modules" && parts[0] != "worktrees" {
		parts = parts[:1]
	}
	return slices.ContainsFunc(parts, func(part string) bool {
		return slices.Contains([]string{"hooks", "config", "config.worktree", "commondir", "gitdir"}, part)
	})
}

// addGit lets git work in the workspace, and protects the repositories that
// commands can write to.
func (l *layout) addGit() {
	var repos []repository
	if repo, ok := enclosingRepository(l.workspace); ok {
		l.admit(repo)
		repos = append(repos, repo)
	}
	for _, path := range l.of.Writable {
		if repo, ok := openRepository(realPath(path)); ok && !slices.Contains(repos, repo) {
			repos = append(repos, repo)
		}
	}
	user := userGit()
	for _, file := range user.files {
		l.protect(file, false)
	}
	l.userHooks = user.hooksPaths
	for _, repo := range repos {
		l.protectRepository(repo)
	}
}

// admit opens up the workspace's repository where it lies outside the workspace.
func (l *layout) admit(repo repository) {
	if within(repo.common, l.workspace) || !repo.claimsTree() {
		return
	}
	for _, path := range []string{repo.tree, repo.common} {
		if r := l.ruleFor(path); l.privateTmp && r.path == hostTmp && path != hostTmp {
			l.add(rule{path: path})
		}
	}
	if l.ruleFor(l.workspace).access == writable && l.ruleFor(repo.common).access == readable {
		l.add(rule{repo.common, writable, true})
	}
}

func (l *layout) protectRepository(repo repository) {
	if entry := filepath.Join(repo.tree, ".git"); repo.tree != "" && disk.Exists(entry) && !isDir(entry) {
		l.protectEntry(entry)
	}
	var config gitConfig
	config.read(filepath.Join(repo.common, "config"))
	config.read(filepath.Join(repo.common, "config.worktree"))
	config.read(filepath.Join(repo.dir, "config.worktree"))
	for _, file := range config.files {
		l.protectConfig(file, repo.common)
	}
	l.protectHooks(filepath.Join(repo.common, "hooks"))
	for _, path := range slices.Concat(l.userHooks, config.hooksPaths) {
		if dir := relativeTo(repo.tree, path); filepath.IsAbs(dir) && !within(repo.tree, dir) {
			l.protectHooks(dir)
		}
	}
	if l.ruleFor(repo.common).access != writable {
		return
	}
	l.fixed = append(l.fixed, fixture{path: filepath.Join(repo.common, "commondir")})
	for _, dir := range subfolders(filepath.Join(repo.common, "worktrees")) {
		l.protectWorktree(dir)
	}
	l.protectModules(filepath.Join(repo.dir, "modules"))
}

// protectWorktree covers the git folder of a linked worktree.
func (l *layout) protectWorktree(dir string) {
	entry := realPath(relativeTo(dir, readSmall(filepath.Join(dir, "gitdir"))))
	if tree := filepath.Dir(entry); l.ruleFor(tree).access != writable && !within(l.workspace, tree) {
		if !within(entry, hostTmp) || disk.Exists(entry) { // else it is one in the conversation's own /tmp
			l.protect(dir, true)
		}
		return
	}
	for _, name := range []string{"commondir", "gitdir", "config.worktree"} {
		l.protectConfig(filepath.Join(dir, name), filepath.Dir(filepath.Dir(dir)))
	}
	if disk.Exists(entry) {
		l.protectEntry(entry)
	}
}

// protectModules covers the submodules under dir, whose names may hold slashes.
func (l *layout) protectModules(dir string) {
	for _, module := range subfolders(dir) {
		if !disk.Exists(filepath.Join(module, "config")) || isDir(filepath.Join(module, "config")) {
			l.protectModules(module)
			continue
		}
		repo := repository{dir: module, common: module}
		var config gitConfig
		if config.read(filepath.Join(module, "config")); config.worktree != "" {
			repo.tree = realPath(relativeTo(module, config.worktree))
		}
		l.protectRepository(repo)
	}
}

// protectConfig spares the usual repository a stub for config.worktree, which git
// ignores until the repository's config turns it on.
func (l *layout) protectConfig(path, common string) {
	inUse := func() bool { return readsWorktreeConfig(common) }
	if filepath.Base(path) != "config.worktree" || disk.Exists(path) || inUse() {
		l.protect(path, false)
	} else if l.ruleFor(path).access == writable {
		l.fixed = append(l.fixed, fixture{path: path, lapsed: inUse})
	}
}

// protectHooks covers a folder of hooks and the scripts that it links to.
func (l *layout) protectHooks(dir string) {
	l.protect(dir, true)
	if !isDir(realPath(dir)) {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type() == os.ModeSymlink {
			l.protect(filepath.Join(dir, entry.Name()), false)
		}
	}
}

// protectEntry covers a .git that is a file or a link.
func (l *layout) protectEntry(path string) {
	if !l.fixLink(path) {
		l.protect(path, false)
	}
}

// protect makes a path read-only, if it is writable.
func (l *layout) protect(path string, folder bool) {
	l.fixLink(path)
	if real := realPath(path); l.ruleFor(real).access == writable {
		l.add(rule{real, protected, folder})
	}
}

// fixLink reports whether path is a link, and sees that it stays as it is.
func (l *layout) fixLink(path string) bool {
	target, err := os.Readlink(path)
	if err != nil {
		return false
	}
	if link := filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path)); l.ruleFor(link).access == writable {
		l.fixed = append(l.fixed, fixture{path: link, target: target})
	}
	return true
}

func subfolders(dir string) []string {
	if !isDir(dir) {
		return nil
	}
	entries, _ := os.ReadDir(dir)
	var dirs []string
	for _, entry := range entries {
		if entry.IsDir() {
			dirs = append(dirs, filepath.Join(dir, entry.Name()))
		}
	}
	return dirs
}
