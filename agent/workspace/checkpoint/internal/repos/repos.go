// Package repos follows the state of the git repositories that a workspace holds or lies
// in: refs, stashes, the index, a merge or rebase under way, and the objects behind them.
// It reports what has changed since it last looked, and plans the way back.
//
// It works on git's files and never runs git, which would obey the repository's config.
package repos

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"reasonix/agent/workspace/checkpoint/internal/vault"
	"reasonix/agent/workspace/internal/confined"
	"reasonix/tools/disk/document"
	"reasonix/tools/disk/realpath"
)

// Vaults is the folder with a vault for each repository, which its worktrees share.
type Vaults struct {
	Dir string
	// Spawn runs work in the background, unless Reasonix is closing.
	Spawn func(func(context.Context)) bool

	mu   sync.Mutex
	open map[string]*vault.Vault
}

// Name is a short file name that stands for a path.
func Name(path string) string {
	sum := sha256.Sum256([]byte(path))
	return hex.EncodeToString(sum[:10])
}

func (vs *Vaults) of(workspace, repo string) *vault.Vault {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	if vs.open == nil {
		vs.open = map[string]*vault.Vault{}
	}
	if vs.open[repo] == nil {
		open := func(rel string) (*os.Root, error) { return openIn(workspace, repo, rel, false) }
		vs.open[repo] = vault.New(filepath.Join(vs.Dir, Name(repo)), repo, open, vs.Spawn)
	}
	return vs.open[repo]
}

// openIn opens a folder of a repository, and follows no link that a command can have made.
func openIn(workspace, repo, rel string, create bool) (*os.Root, error) {
	base := workspace
	if !realpath.Within(repo, workspace) {
		base = filepath.Dir(repo)
	}
	root, err := os.OpenRoot(base)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	inner, _ := filepath.Rel(base, filepath.Join(repo, rel))
	return confined.Folder(root, filepath.ToSlash(inner), create)
}

// Set is the repositories of one workspace. It is used under the lock of the workspace's
// mirror, but for Vaults.
type Set struct {
	dir, workspace string
	vaults         *Vaults
	snapshots      map[string]*snapshot

	mu    sync.Mutex
	inUse []*vault.Vault
}

// New returns the set that keeps what it has seen in dir.
func New(dir, workspace string, vaults *Vaults) *Set {
	return &Set{dir: dir, workspace: workspace, vaults: vaults}
}

// Unload gives back the memory of the snapshots.
func (s *Set) Unload() { s.snapshots = nil }

// Vaults returns those of the repositories that the last look found.
func (s *Set) Vaults() []*vault.Vault {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.inUse
}

// checkout is a working tree and the place of its state.
type checkout struct {
	tree, repo string
	// admin is "" or, for a linked worktree, its folder in repo with a slash.
	admin string
}

// checkoutAt follows a folder's .git. A command can write one that points anywhere, so a
// repository outside the workspace counts only if it names the tree in return.
func (s *Set) checkoutAt(tree string) (c checkout, ok bool) {
	entry := filepath.Join(tree, ".git")
	info, err := os.Lstat(entry)
	if err != nil || info.IsDir() {
		return checkout{tree: tree, repo: entry}, err == nil
	}
	target := pointee(tree, strings.TrimPrefix(read(entry), "gitdir:"))
	c = checkout{tree: tree, repo: target}
	if read(filepath.Join(target, "HEAD")) == "" {
		return c, false
	}
	if filepath.Base(filepath.Dir(target)) == "worktrees" {
		c.repo, c.admin = filepath.Dir(filepath.Dir(target)), "worktrees/"+filepath.Base(target)+"/"
		ok = pointee(target, read(filepath.Join(target, "gitdir"))) == entry
	} else if _, setting, found := strings.Cut(read(filepath.Join(target, "config")), "worktree ="); found {
		line, _, _ := strings.Cut(setting, "\n")
		ok = pointee(target, line) == tree
	}
	if rel, _ := filepath.Rel(s.workspace, c.repo); filepath.IsLocal(rel) {
		// Under another name, it is ordinary files to the mirror.
		ok = slices.Contains(strings.Split(filepath.ToSlash(rel), "/"), ".git")
	}
	return c, ok
}

// enclosing finds the checkout that the workspace itself is part of.
func (s *Set) enclosing() (checkout, bool) {
	for dir := s.workspace; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			return s.checkoutAt(dir)
		}
	}
}

// modules adds the repositories of submodules, checked out or not, whose names may hold slashes.
func modules(dir string, found []checkout) []checkout {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return found
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if inner := filepath.Join(dir, entry.Name()); !entry.IsDir() {
		} else if read(filepath.Join(inner, "HEAD"))+read(filepath.Join(inner, "config")) != "" {
			found = modules(filepath.Join(inner, "modules"), append(found, checkout{repo: inner}))
		} else {
			found = modules(inner, found)
		}
	}
	return found
}

func read(path string) string {
	text, _ := document.Opener(nil).Read(path)
	return text
}

func pointee(from, text string) string {
	if text = strings.TrimSpace(text); !filepath.IsAbs(text) {
		text = filepath.Join(from, text)
	}
	return realpath.Of(text)
}
