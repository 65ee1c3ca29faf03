package kept

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"reasonix/providers/phrase"
)

// Erase removes entries for good, with all content that no other entry holds. It waits
// for the actions that are under way.
func (s *Store) Erase(ctx context.Context, ids ...string) error {
	for _, id := range ids {
		// One that is damaged can be erased all the same.
		if _, err := s.Get(id); errors.Is(err, ErrNotFound) {
			return err
		}
	}
	lock, err := s.lock(ctx, (*flock.Flock).TryLockContext)
	if err != nil {
		return err
	}
	defer lock.Close()
	for _, id := range ids {
		if err := os.Remove(s.path(entriesDir, id)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return s.sweep()
}

// Expire erases the entries that are past their Lifetime at a moment.
func (s *Store) Expire(ctx context.Context, now time.Time) error {
	ids, err := s.ids(entriesDir)
	var old []string
	for _, id := range ids {
		if entry, err := s.Get(id); err != nil {
			continue
		} else if now.Sub(entry.At) <= Lifetime {
			break // Ids begin with their time.
		}
		old = append(old, id)
	}
	if len(old) == 0 {
		return err
	}
	return s.Erase(ctx, old...)
}

// tidy gives back the room of an action that came to nothing.
func (s *Store) tidy(r *record) {
	if r.listed || len(r.Repos) == 0 && !slices.ContainsFunc(r.Nodes, func(n node) bool { return n.Type != "" }) {
		return
	}
	s.sweepIfFree()
}

func (s *Store) sweepIfFree() {
	lock := flock.New(s.path("lock"))
	if taken, _ := lock.TryLock(); taken {
		s.sweep() // The next one catches up.
		lock.Close()
	}
}

// sweep removes the objects that no record names, and the drafts of processes that died.
func (s *Store) sweep() error {
	needed := map[string]bool{}
	for _, dir := range []string{entriesDir, pendingDir} {
		files, err := os.ReadDir(s.path(dir))
		if err != nil {
			return err
		}
		for _, file := range files {
			if !isID(file.Name()) {
				os.Remove(s.path(dir, file.Name()))
				continue
			}
			// There is no telling what a record that cannot be read needs.
			r, err := s.load(dir, file.Name(), true)
			if err != nil {
				return phrase.Errorf("the content stays on the disk for now: %w", err)
			}
			for _, h := range r.Repos {
				r.Nodes = append(r.Nodes, h.Files...)
			}
			for _, n := range r.Nodes {
				needed[n.Sum] = true
			}
		}
	}
	objects, err := os.ReadDir(s.path(objectsDir))
	for _, object := range objects {
		if !needed[object.Name()] {
			err = errors.Join(err, os.Remove(s.path(objectsDir, object.Name())))
		}
	}
	return err
}
