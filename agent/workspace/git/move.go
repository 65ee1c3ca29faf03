package git

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/refusal"
	"reasonix/tools/disk"
)

// Move is a change to the whole working tree that is known to lose nothing: git refuses to
// overwrite what is not committed, and the rest has been checked.
type Move struct {
	// Files are the real paths that it may change.
	Files []string
	Do    func(context.Context) error
}

// whole returns the repository with all of its working tree writable.
func (r *Repo) whole() (*Repo, error) {
	all, err := r.at(r.top)
	if err != nil {
		return nil, err
	}
	return all.writing(r.top), nil
}

// Switch prepares the move to a local branch. If from is set, that is first made there.
func (r *Repo) Switch(ctx context.Context, name, from string) (m Move, err error) {
	if r, err = r.whole(); err != nil {
		return m, err
	}
	if _, err := r.run(ctx, "", "check-ref-format", "refs/heads/"+name); Failed(err) || name == "HEAD" || name == "@" || strings.HasPrefix(name, "-") {
		return m, refusal.Invalid.Errorf("%q cannot be the name of a branch; leave out spaces and signs such as ~ ^ : ? * [", name)
	}
	args := []string{"switch", "--quiet", "--no-guess", "--no-overwrite-ignore", name}
	if from != "" {
		args = slices.Insert(args, 4, "--no-track", "--create")
	}
	if from != "HEAD" { // which may have no commit
		if m.Files, err = r.leavable(ctx, cmp.Or(from, "refs/heads/"+name)); from != "" {
			args = append(args, from)
		}
	}
	m.Do = func(ctx context.Context) error { return r.hooked(ctx, args...) }
	return m, err
}

// Detach prepares the move to a commit, on no branch.
func (r *Repo) Detach(ctx context.Context, commit string) (m Move, err error) {
	if r, err = r.whole(); err != nil {
		return m, err
	}
	m.Files, err = r.leavable(ctx, commit)
	m.Do = func(ctx context.Context) error {
		return r.hooked(ctx, "switch", "--quiet", "--no-overwrite-ignore", "--detach", commit)
	}
	return m, err
}

// leavable is passable for a switch, which may also leave commits behind.
func (r *Repo) leavable(ctx context.Context, to string) ([]string, error) {
	if lone, _ := r.line(ctx, "rev-list", "--count", "HEAD", "--not", "--glob=refs/*", to, "--"); lone != "" && lone != "0" {
		return nil, refusal.Conflict.Errorf("nothing was changed, since that would leave commits that are on no branch (%s); create a branch here first", lone)
	}
	return r.passable(ctx, "..", to)
}

// Way is how a branch takes in another.
type Way int

// The ways. All but AlwaysByMerge only move the branch on, unless the two have diverged.
const (
	ByMerge Way = iota
	AlwaysByMerge
	ByRebase
	ByRebaseWithMerges
	NotAtAll
)

// ErrDiverged is wrapped by the error of a Join that only a merge could do.
var ErrDiverged = refusal.Conflict.Errorf("both sides have new commits; use Merge to join them")

// Join prepares to bring the work of a ref into the current branch. A merge that conflicts
// is left under way, which is no error.
func (r *Repo) Join(ctx context.Context, ref string, way Way) (m Move, err error) {
	if r, err = r.whole(); err != nil {
		return m, err
	} else if r.merging() {
		return m, refusal.Conflict.Errorf("a merge is under way; finish it or abort it first")
	}
	head, err := r.head(ctx)
	if err != nil {
		return m, err
	}
	counts := "0\t1"
	if head != "" {
		if counts, err = r.line(ctx, "rev-list", "--left-right", "--count", "HEAD..."+ref, "--"); err != nil {
			return m, err
		}
	}
	if m.Files, err = r.passable(ctx, "...", ref); err != nil {
		return m, err
	}
	merge := append(r.identity(ctx), "merge", "--quiet", "--no-squash", "--no-autostash", "--no-overwrite-ignore")
	switch ours, theirs, _ := strings.Cut(counts, "\t"); {
	case head == "" || theirs == "0" || ours == "0" && way != AlwaysByMerge:
		m.Do = func(ctx context.Context) error { return r.hooked(ctx, append(merge, "--ff-only", ref)...) }
	case way == ByMerge || way == AlwaysByMerge:
		m.Do = func(ctx context.Context) error {
			// The short name is for the message.
			short, _ := r.line(ctx, "rev-parse", "--abbrev-ref=strict", ref)
			err := r.hooked(ctx, append(merge, "--no-ff", "--no-commit", cmp.Or(short, ref))...)
			if Failed(err) && r.merging() {
				return nil
			} else if err != nil {
				return err
			}
			return r.record(ctx, "--no-edit")
		}
	case way != NotAtAll && r.hands.Sign == nil: // Rebased commits would lose their signatures.
		m.Do = func(ctx context.Context) error { return r.rebase(ctx, ref, way) }
	default:
		err = ErrDiverged
	}
	return m, err
}

// rebase is all or nothing, since the page has no way to carry one on.
func (r *Repo) rebase(ctx context.Context, ref string, way Way) error {
	rebasing := func() bool {
		return disk.Exists(filepath.Join(r.admin(), "rebase-merge")) || disk.Exists(filepath.Join(r.admin(), "rebase-apply"))
	}
	if rebasing() {
		return refusal.Conflict.Errorf("a rebase is under way; finish it first")
	}
	args := append(r.identity(ctx), "rebase", "--quiet", "--no-autostash", "--fork-point")
	if way == ByRebaseWithMerges {
		args = append(args, "--rebase-merges")
	}
	err := r.hooked(ctx, append(args, ref)...)
	if err == nil || !rebasing() {
		return err
	}
	if _, err := r.run(context.WithoutCancel(ctx), "", "rebase", "--abort"); err != nil {
		return err
	}
	return refusal.Conflict.Errorf("rebasing would conflict, so nothing was changed: %w", ErrDiverged)
}

// passable returns the files that change from HEAD to a commit, unless git would fail half-way
// through them, or replace an ignored one without a word. The dots are those of git diff.
func (r *Repo) passable(ctx context.Context, dots, to string) (files []string, err error) {
	from, err := r.head(ctx)
	if err == nil && from == "" { // Before the first commit, all is added to the empty tree.
		dots = ".."
		from, err = r.emptyTree(ctx)
	}
	if err != nil {
		return nil, err
	}
	out, err := r.run(ctx, "", "diff", "--name-status", "--no-renames", "--no-relative", "-z", from+dots+to, "--")
	if err != nil {
		return nil, err
	}
	var names, added []string
	for fields := splitNul(out); len(fields) > 1; fields = fields[2:] {
		name := fields[1]
		names, files = append(names, name), append(files, filepath.Join(r.top, name))
		if first := r.reach(name); fields[0] == "A" && disk.Exists(first) {
			added = append(added, filepath.ToSlash(first[len(r.top)+1:]))
		}
	}
	if err := r.checkUnbarred(names); err != nil {
		return nil, err
	}
	if added, err = r.ignored(ctx, added); len(added) > 0 {
		return nil, refusal.Conflict.Errorf("nothing was changed, since that would replace ignored files of yours (%s); move them first", few(added))
	}
	return files, err
}

// checkUnbarred refuses files, named from the top, that git in the sandbox cannot write or does not see as they are.
func (r *Repo) checkUnbarred(names []string) error {
	if barred := r.barredAmong(names); len(barred) > 0 {
		return refusal.Conflict.Errorf("nothing was changed, since that would change git hooks or files that are hidden from tools (%s); review them, and run git in a terminal", few(barred))
	}
	return nil
}

func (r *Repo) barredAmong(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !r.barred(filepath.Join(r.top, name)) })
}

func few(names []string) string { return strings.Join(names[:min(len(names), 20)], ", ") }
