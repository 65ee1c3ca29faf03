package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/kept"
	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
	"reasonix/tools/disk/realpath"
	"reasonix/tools/sandbox"
	"reasonix/tools/walk"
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
	return phrase.New("nothing was merged: %s (%s)", e.Reason, few(e.Paths))
}

// at returns the whole of a working tree of this repository.
func (r *Repo) at(top string) (*Repo, error) {
	other, err := Open(derive(r.boundary, top))
	if err == nil && other.top != top {
		err = refusal.Conflict.Errorf("%s is no longer a worktree", top)
	}
	if err == nil {
		other.hands = r.hands
	}
	return other, err
}

// Merged is what came of a merge.
type Merged struct {
	// Commit is the new head of the main checkout's branch.
	Commit
	*Holdings
	// Carried are the ignored files and nested repositories that were copied to the main
	// checkout, and Behind those that could not be, and are only kept.
	Carried, Behind []string
}

// Merge commits what is uncommitted in a worktree, with message, merges its work into the
// main checkout's branch, and removes it. The last step is then's. If any fails, or the
// process dies, the door takes back all but that commit.
func (r *Repo) Merge(ctx context.Context, door *kept.Store, about kept.About, tree Worktree, message string, then func(Merged) error) error {
	main, err := r.at(r.top)
	if err != nil {
		return err
	}
	side, err := r.at(tree.Dir)
	if err != nil {
		return err
	}
	if err := main.checkSettled(ctx); err != nil {
		return err
	}
	if err := side.commitAll(ctx, door, about, message); err != nil {
		return err
	}
	// The agent may have switched branches, so the worktree's HEAD is what counts.
	head, err := side.head(ctx)
	if err != nil {
		return err
	}
	main = main.writing(main.top)
	from, err := main.position(ctx)
	if err != nil {
		return err
	}
	to, err := main.join(ctx, head, tree.Branch)
	if err != nil {
		return err
	}
	changing, err := main.changing(ctx, to)
	if err != nil {
		return err
	}
	m := Merged{}
	if m.Holdings, err = r.Survey(ctx, tree); err == nil {
		err = main.sortLeftovers(ctx, &m, to)
	}
	if err != nil {
		return err
	}
	a := m.Action(about)
	lasting := slices.Clone(a.Paths)
	a.Passing = func(name string) bool {
		return name != m.ref() && !slices.ContainsFunc(lasting, func(dir string) bool { return realpath.Within(name, dir) })
	}
	a.Paths, a.Repos[0].Refs = append(a.Paths, from.files()...), append(a.Repos[0].Refs, from.ref)
	for _, name := range slices.Concat(changing, m.Carried) {
		a.Paths = append(a.Paths, main.reach(name))
	}
	// Stopping half-way would leave the checkout in neither state.
	steady := context.WithoutCancel(ctx)
	_, err = door.Do(ctx, a, func() error {
		if err := main.checkStill(steady, from); err != nil {
			return kept.Untouched(err)
		}
		if _, err := main.run(steady, "", "merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", to); err != nil {
			return &MergeError{Reason: phrase.Of(err)}
		}
		if err := door.Copy(steady, tree.Dir, main.top, m.Carried, m.installed); err != nil {
			return err
		}
		if m.Commit, err = main.latest(steady); err == nil {
			err = m.Remove(steady)
		}
		if err != nil {
			return err
		}
		return then(m)
	})
	return err
}

// commitAll commits a worktree's changes, but not the repositories within it, of which git
// would record only a pointer.
func (r *Repo) commitAll(ctx context.Context, door *kept.Store, about kept.About, message string) error {
	changes, err := r.status(ctx)
	if err != nil {
		return err
	}
	at, err := r.position(ctx)
	if err != nil {
		return err
	}
	// The door is only for the locks and the index that a kill would leave behind.
	a := kept.Action{
		About: about, Paths: append(at.files(), at.dir), Repos: []kept.Repo{{Dir: at.common, Refs: []string{at.ref}}},
		Skip: func(path string) bool { return path == filepath.Join(at.dir, "modules") }, Passing: func(string) bool { return true },
	}
	_, err = door.Do(ctx, a, func() error {
		_, err := r.commit(context.WithoutCancel(ctx), message, changes, func(c change) bool { return c.untracked && c.after.IsDir() })
		return kept.Untouched(err)
	})
	if errors.Is(err, errNothing) {
		return nil
	}
	return err
}

// sortLeftovers decides what becomes of all that a merge into a commit does not bring along.
func (r *Repo) sortLeftovers(ctx context.Context, m *Merged, commit string) error {
	for _, name := range slices.Concat(m.Ignored, m.Nested) {
		// The .git of a submodule is a file that points into the worktree's own state.
		pointer := pointee(filepath.Join(m.tree.Dir, name, ".git")) != ""
		// A build's products often name the folder that they were made in.
		built := walk.Generated(m.tree.Dir, filepath.Join(m.tree.Dir, name))
		if real := filepath.Join(r.top, name); pointer || built || disk.Exists(r.reach(name)) || r.barred(real) {
			m.Behind = append(m.Behind, name)
		} else {
			m.Carried = append(m.Carried, name)
		}
	}
	out, err := r.line(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", "--no-merged="+commit, "refs/heads")
	unmerged := strings.Fields(out)
	m.Branches = slices.DeleteFunc(append(m.Branches, m.tree.Branch), func(branch string) bool { return !slices.Contains(unmerged, branch) })
	m.spare = m.spare || slices.Contains(m.Branches, m.tree.Branch)
	return err
}

// reach returns the path of a name from the top, or else of the first folder on the way to
// it that is missing or is no folder, which is where writing it would begin.
func (r *Repo) reach(name string) string {
	at := r.top
	for part := range strings.SplitSeq(name, "/") {
		at = filepath.Join(at, part)
		if info, err := os.Lstat(at); err != nil || !info.IsDir() {
			break
		}
	}
	return at
}

func (r *Repo) barred(real string) bool {
	path, _ := r.boundary.Resolve(real)
	return path.Protected || r.boundary.Hides(real)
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
	remedy := phrase.New("merge the main checkout's branch into this one, from the branch's actions or by asking the agent,")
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
	switch exit, failed := errors.AsType[*sandbox.ExitError](err); {
	case failed && exit.ExitCode() == 1 && len(fields) > 0:
		return "", &MergeError{phrase.New("the two sides conflict; %s and resolve the conflicts", remedy), fields[1:]}
	case err != nil || len(fields) == 0:
		return "", refusal.Conflict.Errorf("merging branches that have diverged needs git 2.38 or later; otherwise %s: %w", remedy, err)
	}
	joined, err := r.line(ctx, append(r.identity(ctx), "commit-tree", "-p", "HEAD", "-p", side, "-m", "Merge branch '"+branch+"'", fields[0])...)
	if err != nil || r.hands.Sign == nil {
		return joined, err
	}
	return r.hands.Sign(ctx, r.Runner(), joined)
}

// changing names the files that moving on to a later commit writes or removes.
func (r *Repo) changing(ctx context.Context, commit string) ([]string, error) {
	out, err := r.run(ctx, "", "diff-tree", "-r", "--name-only", "-z", "HEAD", commit)
	// Git would find these read-only only after it had written the others.
	if barred := r.barredAmong(splitNul(out)); len(barred) > 0 {
		return nil, &MergeError{phrase.New("it changes git hooks or files that are hidden from tools; review it, and run git merge %s yourself", commit), barred}
	}
	return splitNul(out), err
}

func splitNul(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
