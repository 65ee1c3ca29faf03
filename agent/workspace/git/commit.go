package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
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
	picked := among(paths)
	return r.commit(ctx, message, changes, func(c change) bool { return !picked(c) })
}

func (r *Repo) commit(ctx context.Context, message string, changes []change, leave func(change) bool) (Commit, error) {
	if strings.TrimSpace(message) == "" {
		return Commit{}, refusal.Conflict.Errorf("a commit needs a message")
	}
	if disk.Exists(filepath.Join(r.admin(), "CHERRY_PICK_HEAD")) {
		return Commit{}, refusal.Conflict.Errorf("a cherry-pick is under way; finish it or abort it in a terminal")
	}
	if r.merging() || slices.ContainsFunc(changes, func(c change) bool { return c.unmerged }) {
		return Commit{}, refusal.Conflict.Errorf("a merge is under way; resolve its conflicts, and finish it from the branch's actions or with git commit")
	}
	changes = slices.DeleteFunc(changes, func(c change) bool { return leave(c) || c.before == 0 && c.after == 0 })
	if len(changes) == 0 {
		return Commit{}, errNothing
	}
	w := r.writing(r.workspace)
	head, err := r.head(ctx)
	if err != nil {
		return Commit{}, err
	}
	apart, discard, err := w.draft(head)
	if err != nil {
		return Commit{}, disk.Explain(err)
	}
	defer discard()
	if err := w.stage(ctx, apart, head, changes); err != nil {
		return Commit{}, err
	}
	before := r.contents(changes)
	if err := apart.record(ctx, "--message="+message); err != nil {
		if r.contents(changes) != before {
			err = phrase.Errorf("a hook changed some of the files and stopped the commit; look at them, and commit again. %w", err)
		}
		return Commit{}, err
	}
	// The real index now catches up, also with any other file that a hook has staged.
	steady := context.WithoutCancel(ctx)
	names, err := w.run(steady, "", "diff-tree", "-r", "--root", "--no-commit-id", "--name-only", "-z", "HEAD")
	specs := pathspecs(changes)
	for _, name := range splitNul(names) {
		specs += ":(top,literal)" + name + "\x00"
	}
	if _, failure := w.run(steady, specs, append([]string{"reset", "--quiet"}, fromStdin...)...); cmp.Or(err, failure) != nil {
		return Commit{}, phrase.Errorf("the commit was made, but git's index still has the files as they were; run git reset in a terminal: %w", cmp.Or(err, failure))
	}
	return r.latest(steady)
}

// stage fills the index of apart with HEAD and some changes. With git commit --only, a file that
// is gone only from the index would come back from the disk, with whatever it holds by now.
func (r *Repo) stage(ctx context.Context, apart *Repo, head string, changes []change) error {
	// Starting from the real index spares git from reading every file.
	start := []string{"--reset", head}
	if head == "" {
		start = []string{"--empty"}
	}
	if _, err := r.run(ctx, "", append([]string{"read-tree", "--index-output=" + apart.index}, start...)...); err != nil {
		return err
	}
	var gone, present strings.Builder
	for _, c := range changes {
		if c.from != "" {
			gone.WriteString(c.from + "\x00")
		}
		if c.after == 0 {
			gone.WriteString(c.path + "\x00")
		} else {
			present.WriteString(c.path + "\x00")
		}
	}
	if _, err := apart.run(ctx, gone.String(), "update-index", "--force-remove", "-z", "--stdin"); err != nil {
		return err
	}
	_, err := apart.run(ctx, present.String(), "update-index", "--add", "--replace", "-z", "--stdin")
	return err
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
