package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
)

// Commit is a commit that was made.
type Commit struct {
	// Hash is abbreviated.
	Hash    string `json:"hash"`
	Author  string `json:"author"`
	Subject string `json:"subject"`
}

var fromStdin = []string{"--pathspec-from-file=-", "--pathspec-file-nul"}

// Commit records what Review shows for the same paths, and nothing else that is
// staged. The repository's hooks run, in the sandbox.
func (r *Repo) Commit(ctx context.Context, message string, paths ...string) (Commit, error) {
	changes, err := r.status(ctx)
	if err != nil {
		return Commit{}, err
	}
	return r.commit(ctx, message, changes, func(c change) bool { return len(paths) > 0 && !slices.Contains(paths, c.path) })
}

func (r *Repo) commit(ctx context.Context, message string, changes []change, leave func(change) bool) (Commit, error) {
	if strings.TrimSpace(message) == "" {
		return Commit{}, refusal.Conflict.Errorf("a commit needs a message")
	}
	if r.merging() || slices.ContainsFunc(changes, func(c change) bool { return c.unmerged }) {
		return Commit{}, refusal.Conflict.Errorf("a merge is under way; resolve its conflicts, and finish it from the branch's actions or with git commit")
	}
	changes = slices.DeleteFunc(changes, func(c change) bool { return leave(c) || c.before == 0 && c.after == 0 })
	if len(changes) == 0 {
		return Commit{}, errNothing
	}
	w := r.writing(r.workspace)
	untracked := pathspecs(slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return !c.untracked }))
	if untracked != "" {
		if _, err := w.run(ctx, untracked, append([]string{"add"}, fromStdin...)...); err != nil {
			return Commit{}, err
		}
	}
	before := r.contents(changes)
	if err := w.record(ctx, pathspecs(changes), append([]string{"--only", "--message=" + message}, fromStdin...)...); err != nil {
		if untracked != "" {
			w.run(context.WithoutCancel(ctx), untracked, append([]string{"rm", "--cached", "--force", "--quiet"}, fromStdin...)...) // At worst they stay staged.
		}
		if r.contents(changes) != before {
			err = phrase.Errorf("a hook changed some of the files and stopped the commit; look at them, and commit again. %w", err)
		}
		return Commit{}, err
	}
	// A hook that reformats and stages a file does so in an index that git then throws away,
	// and the real one would keep the file as it was.
	steady := context.WithoutCancel(ctx)
	if names, err := w.run(steady, "", "diff-tree", "-r", "--root", "--no-commit-id", "--name-only", "-z", "HEAD"); err == nil {
		specs := pathspecs(changes)
		for _, name := range splitNul(names) {
			specs += ":(top,literal)" + name + "\x00"
		}
		w.run(steady, specs, append([]string{"reset", "--quiet"}, fromStdin...)...) // At worst git status is confusing.
	}
	return r.latest(steady)
}

// contents changes whenever one of some files does.
func (r *Repo) contents(changes []change) string {
	var stamps strings.Builder
	for _, c := range changes {
		if info, err := os.Lstat(filepath.Join(r.workspace, c.path)); err == nil {
			fmt.Fprintln(&stamps, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamps.String()
}

func (r *Repo) latest(ctx context.Context) (Commit, error) {
	out, err := r.line(ctx, "log", "--max-count=1", "--format=%h%n%an <%ae>%n%s")
	hash, rest, _ := strings.Cut(out, "\n")
	author, subject, _ := strings.Cut(rest, "\n")
	return Commit{hash, author, subject}, err
}

// identity returns settings that name an author, if the user has told git of none.
func (r *Repo) identity(ctx context.Context) []string {
	if _, err := r.line(ctx, "var", "GIT_COMMITTER_IDENT"); err == nil {
		return nil
	}
	return []string{"-c", "user.name=Reasonix", "-c", "user.email=reasonix@localhost"}
}
