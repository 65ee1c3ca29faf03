package kept

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

// Do keeps what an action names, and then runs change. If that fails, or the process
// dies before Do returns, what it had changed is put back. The entry holds only what
// did change. An *UnkeptError means that change has not run.
func (s *Store) Do(ctx context.Context, a Action, change func() error) (Entry, error) {
	r := newRecord(a.About)
	for _, path := range a.Paths {
		r.Targets = append(r.Targets, target{Path: rawPath(filepath.Clean(path))})
	}
	for _, path := range a.Alone {
		r.Targets = append(r.Targets, target{rawPath(filepath.Clean(path)), true})
	}
	return s.do(ctx, r, a, change, s.rollBack)
}

// Remove is Do for a change that removes the action's paths, with all that lies in them.
func (s *Store) Remove(ctx context.Context, a Action) (Entry, error) {
	return s.Do(ctx, a, func() error { return RemoveAll(a.Paths...) })
}

type untouched struct{ error }

func (u untouched) Unwrap() error { return u.error }

// Untouched marks the failure of a change that has left nothing behind. Whatever differs is
// then someone else's work, and is not taken back.
func Untouched(err error) error {
	if err == nil {
		return nil
	}
	return untouched{err}
}

// Copy copies some names from one folder to another, where they are free, less what skip
// picks and what could not be kept. It follows no link at either end.
func (s *Store) Copy(ctx context.Context, from, to string, names []string, skip func(path string) bool) error {
	lock, err := s.share(ctx)
	if err != nil {
		return err
	}
	defer s.sweepIfFree()
	defer lock.Close()
	var targets []target
	for _, name := range names {
		targets = append(targets, target{Path: rawPath(filepath.Join(from, name))})
	}
	nodes, err := (&scan{digest: s.put, skip: skip, maxFile: MaxFile}).run(ctx, targets)
	nodes = slices.DeleteFunc(nodes, func(n node) bool { return n.Left || n.Type == other })
	for i, n := range nodes {
		nodes[i].Path = rawPath(to) + n.Path[len(from):]
	}
	if err == nil {
		err = (&writer{store: s}).write(nodes)
	}
	return disk.Explain(err)
}

// Hold keeps versions of files that an action is about to put out of reach, and that
// are not the ones on disk.
func (s *Store) Hold(ctx context.Context, about About, versions ...Version) (Entry, error) {
	lock, err := s.share(ctx)
	if err != nil || len(versions) == 0 {
		return Entry{}, errors.Join(err, release(lock))
	}
	defer lock.Close()
	r := newRecord(about)
	for _, v := range versions {
		n := node{Path: rawPath(filepath.Clean(v.Path)), state: state{Type: File, Mode: v.Mode & modeBits}, Size: int64(len(v.Content))}
		if v.Mode&fs.ModeSymlink != 0 {
			n.state = state{Type: Link}
		}
		if n.Sum, err = s.put(bytes.NewReader(v.Content)); err != nil {
			return Entry{}, disk.Explain(err)
		}
		r.Nodes = append(r.Nodes, n)
	}
	slices.SortFunc(r.Nodes, func(a, b node) int { return cmp.Compare(a.Path, b.Path) })
	if err = syncFolder(s.path(objectsDir)); err == nil {
		err = s.save(entriesDir, r)
	}
	if err != nil {
		return Entry{}, err
	}
	s.announce(ctx, r.Entry)
	return r.Entry, nil
}

// do takes the targets from the record, and the rest from the action. It gives a change
// that failed to mend.
func (s *Store) do(ctx context.Context, r *record, a Action, change func() error, mend func(context.Context, *record) error) (Entry, error) {
	defer s.tidy(r)
	lock, err := s.share(ctx)
	defer release(lock)
	var in *intent
	if err == nil {
		in, err = s.begin(ctx, r, a)
	}
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		var lost []Lost
		for _, t := range r.Targets {
			if found := peek(t.Path); found.Type != "" && !(t.Alone && found.Type == Folder) {
				lost = append(lost, Lost{string(t.Path), phrase.New("does not fit on the disk")})
			}
		}
		if len(lost) > 0 {
			if err = allow(ctx, lost); err == nil {
				// The change may need the room that the attempt has taken.
				release(lock)
				s.sweepIfFree()
				err = change()
			}
			return Entry{}, err
		}
	}
	if err != nil {
		return Entry{}, disk.Explain(err)
	}
	defer in.close()
	// From here on, stopping would leave things half done.
	ctx = context.WithoutCancel(ctx)
	failure := change()
	if refused, ok := failure.(untouched); ok {
		return Entry{}, errors.Join(refused.error, in.drop())
	} else if failure != nil {
		if err = mend(ctx, r); err == nil {
			return Entry{}, errors.Join(failure, in.drop())
		}
		r.Cut, failure = true, phrase.Errorf("%w; what it had changed was not put back (%v), and is kept as %s", failure, err, r.ID)
		a = Action{}
	}
	entry, err := s.commit(ctx, r, a, in)
	s.announce(ctx, entry)
	return entry, cmp.Or(failure, err)
}

// begin keeps all that the action may change, and writes the intent.
func (s *Store) begin(ctx context.Context, r *record, a Action) (_ *intent, err error) {
	for _, repo := range a.Repos {
		h, err := s.keepHistory(ctx, repo, a.Passing)
		if err != nil {
			return nil, err
		}
		r.Repos = append(r.Repos, h)
	}
	// A tree takes a while to copy, so a second look catches what was saved meanwhile.
	var files *scan
	for range 2 {
		files = &scan{digest: s.put, skip: a.Skip, maxFile: MaxFile, earlier: files}
		if r.Nodes, err = files.run(ctx, r.Targets); err != nil {
			return nil, err
		}
		if err := allow(ctx, files.lost); err != nil {
			return nil, err
		}
	}
	if err := syncFolder(s.path(objectsDir)); err != nil {
		return nil, err
	}
	return s.intend(r)
}

// commit turns an intent into an entry.
func (s *Store) commit(ctx context.Context, r *record, a Action, in *intent) (Entry, error) {
	if narrowed, _, err := s.narrow(ctx, r); err == nil {
		if s.finish(a, narrowed); !narrowed.holdsWork() && !(a.Always && len(narrowed.Nodes) > 0) {
			return Entry{}, in.drop()
		}
		if r.listed = s.save(entriesDir, narrowed) == nil; r.listed {
			return narrowed.Entry, in.drop()
		}
	}
	// The intent holds more than it need, but moving it takes no room.
	r.listed = true
	return r.Entry, os.Rename(s.path(pendingDir, r.ID), s.path(entriesDir, r.ID))
}

// finish applies what an action says about its entry.
func (s *Store) finish(a Action, r *record) {
	if a.Passing != nil {
		r.Nodes = slices.DeleteFunc(r.Nodes, func(n node) bool { return a.Passing(string(n.Path)) })
		for i, h := range r.Repos {
			r.Repos[i].Refs = slices.DeleteFunc(h.Refs, func(r ref) bool { return a.Passing(r.Name) })
		}
	}
	for i, n := range r.Nodes {
		r.Nodes[i].Plain = a.Plain != nil && a.Plain(string(n.Path))
	}
	if a.ByLine && !s.noteLines(r.Nodes) {
		r.Nodes = nil
	}
}

// RemoveAll removes paths with all that lies in them, and follows no link. It is for the
// change of an action that names them.
func RemoveAll(paths ...string) error {
	var c cursor
	defer c.close()
	for _, path := range paths {
		dir, name, err := c.at(rawPath(filepath.Clean(path)), false)
		if err == nil && dir.RemoveAll(name) != nil {
			// Tools leave read-only folders, as Go's module cache does.
			fs.WalkDir(dir.FS(), name, func(inner string, d fs.DirEntry, _ error) error {
				if d != nil && d.IsDir() {
					dir.Chmod(inner, 0o700)
				}
				return nil
			})
			err = dir.RemoveAll(name)
		}
		if err != nil && !absent(err) {
			return phrase.Errorf("%s cannot be removed: %w", path, err)
		}
	}
	return nil
}
