package veil

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"reasonix/tools/disk"
)

// lockTries is how often, at 50 ms apart, the index is tried while another git has it.
const lockTries = 10

// entry is a file in the index.
type entry struct {
	path, blob string
	// plain is false for one that is marked already, or in conflict.
	plain bool
}

func (r *repository) index(ctx context.Context, specs ...string) (entries []entry, err error) {
	out, err := r.tree.Run(ctx, "", append([]string{"ls-files", "-z", "-t", "--stage", "--"}, specs...)...)
	for _, record := range records(out) {
		about, path, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(about); len(fields) == 4 {
			e := entry{path: path, plain: fields[0] == "H" && fields[3] == "0"}
			if isFile(fields[1]) {
				e.blob = fields[2]
			}
			entries = append(entries, e)
		}
	}
	return entries, err
}

func isFile(mode string) bool { return strings.HasPrefix(mode, "100") }

func (r *repository) isHidden(path string) bool { return r.hides(filepath.Join(r.top, path)) }

// tracked lists the hidden files of the index.
func (r *repository) tracked(ctx context.Context) ([]entry, error) {
	entries, err := r.index(ctx, r.specs...)
	return slices.DeleteFunc(entries, func(e entry) bool { return !r.isHidden(e.path) }), err
}

// marked is the file that lists the marks.
func (r *repository) marked() string { return r.own + ".marked" }

// mark has git skip some files until release is called. Each command that needs the marks
// shares a lock, and the last to end takes them off. They are listed in a file first, so
// that it also takes off those of a process that was killed, and none of the user's own.
func (r *repository) mark(ctx context.Context, tracked []entry) (release func(), err error) {
	listed, _ := os.ReadFile(r.marked())
	if len(tracked) == 0 && len(listed) == 0 {
		return nil, nil
	}
	if err := os.MkdirAll(filepath.Dir(r.own), 0o700); err != nil {
		return nil, disk.Explain(err)
	}
	lock := flock.New(r.own + ".lock")
	if _, err := lock.TryRLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, err
	}
	release = func() {
		r.Lock()
		defer r.Unlock()
		lock.Unlock()
		if last, _ := lock.TryLock(); last {
			r.unmark(context.WithoutCancel(ctx))
			lock.Unlock()
		}
	}
	listed, _ = os.ReadFile(r.marked())
	var paths strings.Builder
	for _, e := range tracked {
		if e.plain {
			paths.WriteString(e.path + "\x00")
		}
	}
	if paths.Len() == 0 {
		return release, nil
	}
	if err := os.WriteFile(r.marked(), append(listed, paths.String()...), 0o600); err != nil {
		return release, disk.Explain(err)
	}
	return release, r.update(ctx, "--skip-worktree", paths.String())
}

// unmark leaves the list in place if it fails, for the next command to try again.
func (r *repository) unmark(ctx context.Context) {
	listed, _ := os.ReadFile(r.marked())
	if len(listed) == 0 {
		return
	}
	err := r.update(ctx, "--no-skip-worktree", string(listed))
	if err != nil {
		// Git refuses the whole list over one path that has left the index.
		var entries []entry
		if entries, err = r.index(ctx); err != nil {
			return
		}
		var rest strings.Builder
		for _, e := range entries {
			if !e.plain && strings.Contains("\x00"+string(listed), "\x00"+e.path+"\x00") {
				rest.WriteString(e.path + "\x00")
			}
		}
		err = r.update(ctx, "--no-skip-worktree", rest.String())
	}
	if err == nil {
		os.Remove(r.marked())
	}
}

func (r *repository) update(ctx context.Context, flag, paths string) error {
	for tries := 1; ; tries++ {
		_, err := r.tree.Run(ctx, paths, "update-index", flag, "-z", "--stdin")
		if err == nil || tries == lockTries || !strings.Contains(err.Error(), "index.lock") {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
}
