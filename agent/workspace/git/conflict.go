package git

import (
	"bufio"
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/kept"
	"reasonix/agent/refusal"
	"reasonix/tools/disk"
)

// ErrNoMerge is for what only a merge that is under way allows.
var ErrNoMerge = refusal.Conflict.Errorf("no merge is under way")

// admin is git's folder for the checkout.
func (r *Repo) admin() string {
	entry := filepath.Join(r.top, ".git")
	return cmp.Or(pointee(entry), entry)
}

func (r *Repo) merging() bool { return disk.Exists(filepath.Join(r.admin(), "MERGE_HEAD")) }

// conflicts names the unmerged files, from the top.
func (r *Repo) conflicts(ctx context.Context) ([]string, error) {
	out, err := r.run(ctx, "", "ls-files", "--unmerged", "--full-name", "-z", "--", ":/")
	names := []string{}
	for _, entry := range splitNul(out) {
		_, name, _ := strings.Cut(entry, "\t")
		names = append(names, name)
	}
	return slices.Compact(names), err
}

// Marked reports whether a file, named from the top, still has git's conflict markers.
func (r *Repo) Marked(name string) bool {
	file, _, err := r.boundary.Open(filepath.Join(r.top, name))
	if err != nil {
		return false
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	for lines.Buffer(nil, maxOutput); lines.Scan(); {
		if line := lines.Text(); strings.HasPrefix(line, "<<<<<<< ") || strings.HasPrefix(line, ">>>>>>> ") {
			return true
		}
	}
	return false
}

// FinishMerge commits the merge, with each file that conflicted as it now is.
func (r *Repo) FinishMerge(ctx context.Context) (_ Commit, err error) {
	if r, err = r.whole(); err != nil {
		return Commit{}, err
	} else if !r.merging() {
		return Commit{}, ErrNoMerge
	}
	conflicts, err := r.conflicts(ctx)
	if err = cmp.Or(err, r.checkUnbarred(conflicts)); err != nil {
		return Commit{}, err
	}
	// The agent may have staged a file without resolving it.
	out, err := r.run(ctx, "", "diff", "--name-only", "--no-renames", "-z", "-G^(<<<<<<<|>>>>>>>) ", "MERGE_HEAD", "--")
	if err != nil {
		return Commit{}, err
	}
	ours, err := r.run(ctx, "", "diff", "--name-only", "--no-renames", "-z", "-G^(<<<<<<<|>>>>>>>) ", "HEAD", "--")
	if err != nil {
		return Commit{}, err
	}
	marked := slices.DeleteFunc(splitNul(out), func(name string) bool { return !slices.Contains(splitNul(ours), name) || !r.Marked(name) })
	if len(marked) > 0 {
		return Commit{}, refusal.Conflict.Errorf("these files still have conflict markers: %s", few(marked))
	}
	if len(conflicts) > 0 {
		if _, err := r.run(ctx, ":(literal)"+strings.Join(conflicts, "\x00:(literal)"), append([]string{"add", "--all"}, fromStdin...)...); err != nil {
			return Commit{}, err
		}
	}
	if err := r.record(ctx, "--no-edit", "--cleanup=strip"); err != nil {
		return Commit{}, err
	}
	return r.latest(ctx)
}

// AbortMerge prepares the way back to where the merge began. The door keeps the files as
// they are, with whatever has been resolved.
func (r *Repo) AbortMerge(ctx context.Context, door *kept.Store, about kept.About) (m Move, err error) {
	if r, err = r.whole(); err != nil {
		return m, err
	} else if !r.merging() {
		return m, ErrNoMerge
	}
	staged, err := r.run(ctx, "", "diff-index", "--cached", "--name-only", "-z", "HEAD", "--")
	if err = cmp.Or(err, r.checkUnbarred(splitNul(staged))); err != nil {
		return m, err
	}
	changes, err := r.status(ctx)
	for _, c := range changes {
		for _, name := range []string{c.path, c.from} {
			if name != "" && !c.untracked {
				m.Files = append(m.Files, filepath.Join(r.top, name))
			}
		}
	}
	m.Do = func(ctx context.Context) error {
		_, err := door.Do(ctx, kept.Action{About: about, Paths: m.Files}, func() error {
			steady := context.WithoutCancel(ctx)
			// Git will not go back over a file that has been edited since it was staged.
			if edited := pathspecs(slices.DeleteFunc(changes, func(c change) bool { return c.staged == "" })); edited != "" {
				if _, err := r.run(steady, edited, append([]string{"add", "--all"}, fromStdin...)...); err != nil {
					return err
				}
			}
			_, err := r.run(steady, "", "merge", "--abort")
			return err
		})
		return err
	}
	return m, err
}
