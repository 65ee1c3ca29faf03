package kept

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/tools/disk/realpath"
)

// Stash is the ref that stands for the whole list of stashes.
const Stash = "refs/stash"

// Repo names refs of a git repository.
type Repo struct {
	// Dir is the real path of the folder with its objects and refs, such as "/work/app/.git".
	Dir string
	// Refs are full names, such as "refs/heads/main". They need not exist.
	Refs []string
}

// history is a repository as it was. Git's files rarely change, so all entries share one
// copy of them, where a bundle for each would hold the whole history again.
type history struct {
	Dir   rawPath `json:"dir"`
	Refs  []ref   `json:"refs"`
	Files []node  `json:"files"`
}

// ref has no Commit if it did not exist.
type ref struct {
	Name   string `json:"name"`
	Commit string `json:"commit,omitempty"`
	// Stashes are a commit, a space and a subject each, newest first.
	Stashes []string `json:"stashes,omitempty"`
}

func (h history) names() (names []string) {
	for _, ref := range h.Refs {
		names = append(names, ref.Name)
	}
	return names
}

func (h history) holds(path string) bool { return realpath.Within(path, string(h.Dir)) }

func (h history) holdsAny(nodes []node) bool {
	return slices.ContainsFunc(nodes, func(n node) bool { return h.holds(string(n.Path)) })
}

func (r *record) inRepo(path string) bool {
	return slices.ContainsFunc(r.Repos, func(h history) bool { return h.holds(path) })
}

func (h history) exists() bool {
	_, err := os.Lstat(filepath.Join(string(h.Dir), "HEAD"))
	return err == nil && realpath.Of(string(h.Dir)) == string(h.Dir)
}

func (s *Store) keepHistory(ctx context.Context, repo Repo, passing func(string) bool) (h history, err error) {
	h.Dir = rawPath(filepath.Clean(repo.Dir))
	// The refs come first, so that the objects which follow include theirs.
	if h.Refs, err = s.readRefs(ctx, h, repo.Refs); err != nil {
		return h, err
	}
	// Git keeps objects for long enough to take back a change that was cut short.
	if passing != nil && len(repo.Refs) > 0 && !slices.ContainsFunc(repo.Refs, func(name string) bool { return !passing(name) }) {
		return h, nil
	}
	files := scan{digest: s.put, skip: func(path string) bool {
		return path == filepath.Join(string(h.Dir), "worktrees") || strings.HasSuffix(path, ".lock")
	}}
	if h.Files, err = files.run(ctx, []target{{Path: h.Dir}}); err != nil {
		return h, err
	}
	h.Files = slices.DeleteFunc(h.Files, func(n node) bool { return n.Left || n.Type == "" || n.Type == other })
	return h, allow(ctx, files.lost)
}

func (s *Store) readRefs(ctx context.Context, h history, names []string) (refs []ref, err error) {
	commits := map[string]string{}
	if len(names) > 0 && h.exists() {
		out, err := s.Git(ctx, string(h.Dir), "", "for-each-ref", "--format=%(refname) %(objectname)")
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(out) {
			name, commit, _ := strings.Cut(strings.TrimSpace(line), " ")
			commits[name] = commit
		}
	}
	for _, name := range names {
		r := ref{Name: name, Commit: commits[name]}
		if name == Stash && r.Commit != "" {
			out, err := s.Git(ctx, string(h.Dir), "", "log", "--walk-reflogs", "--format=%H %gs", Stash, "--")
			if err != nil {
				return nil, err
			}
			r.Stashes = strings.FieldsFunc(out, func(r rune) bool { return r == '\n' })
		}
		refs = append(refs, r)
	}
	return refs, nil
}

// moved returns those of a history's refs that are different now.
func (s *Store) moved(ctx context.Context, h history) (moved []ref, err error) {
	now, err := s.readRefs(ctx, h, h.names())
	for i, r := range now {
		if was := h.Refs[i]; was.Commit != r.Commit || !slices.Equal(was.Stashes, r.Stashes) {
			moved = append(moved, was)
		}
	}
	return moved, err
}

// missing returns the files that a repository lacks: any of them if it is gone, and
// otherwise only objects.
func (h history) missing() []node {
	objects, gone := filepath.Join(string(h.Dir), "objects"), !h.exists()
	return slices.DeleteFunc(slices.Clone(h.Files), func(n node) bool {
		_, err := os.Lstat(string(n.Path))
		name, _ := filepath.Rel(objects, string(n.Path))
		// The rest of the objects folder describes packs that may have been merged since.
		isObject := filepath.IsLocal(name) && !strings.HasPrefix(name, "info") && !strings.Contains(name, "multi-pack-index")
		return err == nil || !gone && !isObject
	})
}

func (s *Store) setRefs(ctx context.Context, h history) error {
	moved, err := s.moved(ctx, h)
	if err != nil || len(moved) == 0 {
		return err
	}
	var orders strings.Builder
	var stashes []string
	for _, r := range moved {
		if r.Commit == "" || len(r.Stashes) > 0 {
			stashes = append(stashes, r.Stashes...)
			fmt.Fprintln(&orders, "delete", r.Name)
		} else {
			fmt.Fprintln(&orders, "update", r.Name, r.Commit)
		}
	}
	if _, err := s.Git(ctx, string(h.Dir), orders.String(), "update-ref", "--no-deref", "-m", "reasonix: restore", "--stdin"); err != nil {
		return err
	}
	for _, stash := range slices.Backward(stashes) {
		commit, subject, _ := strings.Cut(stash, " ")
		if _, err := s.Git(ctx, string(h.Dir), "", "update-ref", "--create-reflog", "-m", subject+" ", Stash, commit); err != nil {
			return err
		}
	}
	return nil
}
