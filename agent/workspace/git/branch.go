package git

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/refusal"
	"reasonix/tools/disk"
)

// Standing is how a checkout stands to what its branch tracks, as of the last fetch.
type Standing struct {
	// Branch is "" if HEAD is detached, and Upstream if it tracks nothing, or a branch that is gone.
	Branch   string `json:"branch"`
	Upstream string `json:"upstream"`
	Ahead    int    `json:"ahead"`
	Behind   int    `json:"behind"`
	// Merging is set while a merge waits to be finished, and Conflicts are the files, from the
	// top of the repository, that git could not merge.
	Merging   bool     `json:"merging"`
	Conflicts []string `json:"conflicts"`
}

// Standing reads no file of the working tree, and so is quick in any repository.
func (r *Repo) Standing(ctx context.Context) (s Standing, err error) {
	s = Standing{Merging: r.merging(), Conflicts: []string{}}
	out, err := r.line(ctx, "for-each-ref", "--format=%(if)%(HEAD)%(then)%(refname:lstrip=2) %(upstream:short) %(upstream:track,nobracket)%(end)", "refs/heads")
	if err != nil {
		return s, err
	}
	s.Branch, out, _ = strings.Cut(out, " ")
	s.Upstream, out, _ = strings.Cut(out, " ")
	for part := range strings.SplitSeq(out, ", ") {
		fmt.Sscanf(part, "ahead %d", &s.Ahead)
		fmt.Sscanf(part, "behind %d", &s.Behind)
	}
	if out == "gone" {
		s.Upstream = ""
	}
	if s.Branch == "" { // It may have no commit yet.
		s.Branch, err = r.Branch(ctx)
	}
	if err == nil && s.Merging {
		s.Conflicts, err = r.conflicts(ctx)
	}
	return s, err
}

// Branch is a local one, or a remote's.
type Branch struct {
	// Name has the remote's name before it, if Remote is set.
	Name   string
	Remote bool
}

// Ref is the branch's full name.
func (b Branch) Ref() string {
	if b.Remote {
		return "refs/remotes/" + b.Name
	}
	return "refs/heads/" + b.Name
}

// Branches lists the local ones and then the remotes', each with the latest work first.
func (r *Repo) Branches(ctx context.Context) ([]Branch, error) {
	out, err := r.run(ctx, "", "for-each-ref", "--sort=-committerdate", "--format=%(if)%(symref)%(then)%(else)%(refname)%(end)", "refs/heads", "refs/remotes")
	var local, remote []Branch
	for ref := range strings.FieldsFuncSeq(out, func(c rune) bool { return c == '\n' }) {
		if name, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
			local = append(local, Branch{Name: name})
		} else {
			remote = append(remote, Branch{strings.TrimPrefix(ref, "refs/remotes/"), true})
		}
	}
	return append(local, remote...), err
}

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
		if lone, _ := r.line(ctx, "rev-list", "--count", "HEAD", "--not", "--glob=refs/*", "--"); lone != "" && lone != "0" {
			return m, refusal.Conflict.Errorf("nothing was changed, since that would leave commits that are on no branch (%s); create a branch here first", lone)
		}
		if m.Files, err = r.passable(ctx, "HEAD.."+cmp.Or(from, "refs/heads/"+name)); from != "" {
			args = append(args, from)
		}
	}
	m.Do = func(ctx context.Context) error { return r.hooked(ctx, "", args...) }
	return m, err
}

// Way is how a branch takes in another from which it has diverged.
type Way int

// The ways.
const (
	ByMerge Way = iota
	ByRebase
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
		if m.Files, err = r.passable(ctx, "HEAD..."+ref); err != nil {
			return m, err
		}
	}
	merge := append(r.identity(ctx), "merge", "--quiet", "--no-squash", "--no-autostash", "--no-overwrite-ignore")
	switch ours, theirs, _ := strings.Cut(counts, "\t"); {
	case ours == "0" || theirs == "0":
		m.Do = func(ctx context.Context) error { return r.hooked(ctx, "", append(merge, "--ff-only", ref)...) }
	case way == ByMerge:
		m.Do = func(ctx context.Context) error {
			// The short name is for the message.
			short, _ := r.line(ctx, "rev-parse", "--abbrev-ref=strict", ref)
			err := r.hooked(ctx, "", append(merge, "--no-ff", "--no-commit", cmp.Or(short, ref))...)
			if Failed(err) && r.merging() {
				return nil
			} else if err != nil {
				return err
			}
			return r.record(ctx, "", "--no-edit")
		}
	case way == ByRebase && r.hands.Sign == nil: // Rebased commits would lose their signatures.
		m.Do = func(ctx context.Context) error { return r.rebase(ctx, ref) }
	default:
		err = ErrDiverged
	}
	return m, err
}

// rebase is all or nothing, since the page has no way to carry one on.
func (r *Repo) rebase(ctx context.Context, ref string) error {
	rebasing := func() bool {
		return disk.Exists(filepath.Join(r.admin(), "rebase-merge")) || disk.Exists(filepath.Join(r.admin(), "rebase-apply"))
	}
	if rebasing() {
		return refusal.Conflict.Errorf("a rebase is under way; finish it first")
	}
	err := r.hooked(ctx, "", append(r.identity(ctx), "rebase", "--quiet", "--no-autostash", "--fork-point", ref)...)
	if err == nil || !rebasing() {
		return err
	}
	if _, err := r.run(context.WithoutCancel(ctx), "", "rebase", "--abort"); err != nil {
		return err
	}
	return refusal.Conflict.Errorf("rebasing would conflict, so nothing was changed: %w", ErrDiverged)
}

// passable returns the files that a range of commits changes, unless git would fail half-way
// through them, or replace an ignored one without a word.
func (r *Repo) passable(ctx context.Context, commits string) (files []string, err error) {
	if head, err := r.head(ctx); err != nil || head == "" {
		return nil, err
	}
	out, err := r.run(ctx, "", "diff", "--name-status", "--no-renames", "--no-relative", "-z", commits, "--")
	if err != nil {
		return nil, err
	}
	var barred, added []string
	for fields := splitNul(out); len(fields) > 1; fields = fields[2:] {
		name, real := fields[1], filepath.Join(r.top, fields[1])
		if files = append(files, real); r.barred(real) {
			barred = append(barred, name)
		} else if first := r.reach(name); fields[0] == "A" && disk.Exists(first) {
			added = append(added, filepath.ToSlash(first[len(r.top)+1:]))
		}
	}
	if barred != nil {
		return nil, refusal.Conflict.Errorf("nothing was changed, since that would change git hooks or files that are hidden from tools (%s); review them, and run git in a terminal", few(barred))
	}
	if added, err = r.ignored(ctx, added); len(added) > 0 {
		return nil, refusal.Conflict.Errorf("nothing was changed, since that would replace ignored files of yours (%s); move them first", few(added))
	}
	return files, err
}

func few(names []string) string { return strings.Join(names[:min(len(names), 20)], ", ") }

// Subjects returns those of the commits that HEAD has and a ref lacks, the oldest first.
func (r *Repo) Subjects(ctx context.Context, ref string) ([]string, error) {
	out, err := r.line(ctx, "log", "--reverse", "--no-merges", "--max-count=50", "--format=%s", "--end-of-options", ref+"..HEAD", "--")
	return strings.FieldsFunc(out, func(c rune) bool { return c == '\n' }), err
}
