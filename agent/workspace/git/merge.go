package git

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"

	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
)

// MergeError says why a merge left the main checkout as it was.
type MergeError struct {
	Reason phrase.Phrase
	// Paths are the files concerned, from the top of the repository.
	Paths []string
}

func (e *MergeError) Error() string        { return e.Phrase().String() }
func (e *MergeError) Is(target error) bool { return target == refusal.Conflict }

// Phrase makes the error a phrase.Speaker.
func (e *MergeError) Phrase() phrase.Phrase {
	if len(e.Paths) == 0 {
		return phrase.New("nothing was merged: %s", e.Reason)
	}
	return phrase.New("nothing was merged: %s (%s)", e.Reason, strings.Join(e.Paths[:min(len(e.Paths), 20)], ", "))
}

// at returns the whole of a working tree of this repository.
func (r *Repo) at(top string) (*Repo, error) {
	other, err := Open(derive(r.boundary, top))
	if err == nil && other.top != top {
		err = refusal.Conflict.Errorf("%s is no longer a worktree", top)
	}
	return other, err
}

// Merge commits what is uncommitted in a worktree, with message, and merges its
// work into the main checkout's branch, whose new head it returns. The worktree
// stays. After a *MergeError the main checkout is as it was.
func (r *Repo) Merge(ctx context.Context, tree Worktree, message string) (Commit, error) {
	main, err := r.at(r.top)
	if err != nil {
		return Commit{}, err
	}
	side, err := r.at(tree.Dir)
	if err != nil {
		return Commit{}, err
	}
	if err := main.checkSettled(ctx); err != nil {
		return Commit{}, err
	}
	if _, err := side.Commit(ctx, message); err != nil && !errors.Is(err, errNothing) {
		return Commit{}, err
	}
	// The agent may have switched branches, so the worktree's HEAD is what counts.
	head, err := side.head(ctx)
	if err != nil {
		return Commit{}, err
	}
	merged, err := main.writing(main.top).join(ctx, head, tree.Branch)
	if err != nil {
		return Commit{}, err
	}
	return main.writing(main.top).advance(ctx, merged)
}

// checkSettled refuses a checkout in which the user has work under way.
func (r *Repo) checkSettled(ctx context.Context) error {
	if branch, err := r.Branch(ctx); err != nil {
		return err
	} else if branch == "" {
		return &MergeError{Reason: phrase.New("the main checkout is on no branch; switch to one, or finish its rebase")}
	}
	changes, err := r.status(ctx)
	var dirty []string
	for _, c := range changes {
		if !c.untracked || c.before != 0 {
			dirty = append(dirty, c.path)
		}
	}
	if len(dirty) > 0 {
		return &MergeError{phrase.New("the main checkout has uncommitted changes; commit or stash them first"), dirty}
	}
	return err
}

// join returns a commit that descends from HEAD and from side. It touches no file,
// so a conflict leaves nothing to clean up.
func (r *Repo) join(ctx context.Context, side, branch string) (string, error) {
	remedy := phrase.New("ask the agent to merge the main checkout's branch into its own")
	counts, err := r.line(ctx, "rev-list", "--left-right", "--count", "HEAD..."+side, "--")
	switch behind, ahead, _ := strings.Cut(counts, "\t"); {
	case err != nil:
		return "", err
	case ahead == "0":
		return "", phrase.Errorf("%w to merge", errNothing)
	case behind == "0":
		return side, nil
	}
	out, err := r.run(ctx, "", "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", "HEAD", side)
	fields := splitNul(out)
	switch exit, failed := errors.AsType[*exec.ExitError](err); {
	case failed && exit.ExitCode() == 1 && len(fields) > 0:
		return "", &MergeError{phrase.New("the two sides conflict; %s and resolve the conflicts", remedy), fields[1:]}
	case err != nil || len(fields) == 0:
		return "", refusal.Conflict.Errorf("merging branches that have diverged needs git 2.38 or later; otherwise %s: %w", remedy, err)
	}
	return r.line(ctx, append(r.identity(ctx), "commit-tree", "-p", "HEAD", "-p", side, "-m", "Merge branch '"+branch+"'", fields[0])...)
}

// advance moves the branch and its files on to a later commit.
func (r *Repo) advance(ctx context.Context, commit string) (Commit, error) {
	out, err := r.run(ctx, "", "diff-tree", "-r", "--name-only", "-z", "HEAD", commit)
	if err != nil {
		return Commit{}, err
	}
	// Git would find these read-only only after it had written the others.
	var barred []string
	for _, name := range splitNul(out) {
		real := filepath.Join(r.top, name)
		if path, _ := r.boundary.Resolve(real); path.Protected || r.boundary.Hides(real) {
			barred = append(barred, name)
		}
	}
	if len(barred) > 0 {
		return Commit{}, &MergeError{phrase.New("it changes git hooks or files that are hidden from tools; review it, and run git merge %s yourself", commit), barred}
	}
	// Stopping half-way would leave the checkout in neither state.
	ctx = context.WithoutCancel(ctx)
	if _, err := r.run(ctx, "", "merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", commit); err != nil {
		return Commit{}, &MergeError{Reason: phrase.Of(err)}
	}
	return r.latest(ctx)
}

func splitNul(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
