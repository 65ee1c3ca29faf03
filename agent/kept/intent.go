package kept

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"reasonix/providers/phrase"
)

// pulse is how often an action shows that it is still at work. What was modified more than
// a few pulses after the last is the work of someone who carried on from there.
const pulse = 250 * time.Millisecond

// intent is a record in the pending folder, whose lock file this process holds.
type intent struct {
	path  string
	lock  *flock.Flock
	ended chan struct{}
}

func (s *Store) claim(id string) (in *intent, taken bool, err error) {
	in = &intent{s.path(pendingDir, id), flock.New(s.path(pendingDir, id+".lock")), make(chan struct{})}
	taken, err = in.lock.TryLock()
	return in, taken, err
}

func (s *Store) intend(r *record) (*intent, error) {
	in, _, err := s.claim(r.ID)
	if err == nil {
		err = s.save(pendingDir, r)
	}
	if err != nil {
		in.close()
		return nil, err
	}
	go in.beat()
	return in, nil
}

func (in *intent) beat() {
	for beats := time.Tick(pulse); ; {
		select {
		case now := <-beats:
			os.Chtimes(in.path, now, now)
		case <-in.ended:
			return
		}
	}
}

// drop is durable, for an intent that came back would take back a finished action.
func (in *intent) drop() error {
	if err := os.Remove(in.path); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(in.path))
}

func (in *intent) close() {
	close(in.ended)
	in.lock.Close()
	os.Remove(in.lock.Path())
}

func release(lock *flock.Flock) error {
	if lock == nil {
		return nil
	}
	return lock.Close()
}

// narrow returns a record with only what is no longer as it was, and when the files
// were last modified.
func (s *Store) narrow(ctx context.Context, r *record) (narrowed *record, touched time.Time, err error) {
	narrowed = &record{Entry: r.Entry}
	if narrowed.Nodes, touched, err = r.changed(ctx); err != nil {
		return nil, touched, err
	}
	for _, h := range r.Repos {
		if h.Refs, err = s.moved(ctx, h); err != nil {
			return nil, touched, err
		} else if len(h.Refs) > 0 || h.holdsAny(narrowed.Nodes) {
			narrowed.Repos = append(narrowed.Repos, h)
		}
	}
	return narrowed, touched, nil
}

// rollBack undoes what an action has changed so far.
func (s *Store) rollBack(ctx context.Context, r *record) error {
	narrowed, _, err := s.narrow(ctx, r)
	if err == nil {
		// The record is about to go, so what comes back must be on the disk.
		_, err = s.restore(ctx, narrowed, phrase.New("Left half done: %s", r.Why), true)
	}
	return err
}

// Recover takes back the actions whose process died, and returns them. Where someone has
// worked on those files since, it changes nothing, and lists the action as Cut.
func (s *Store) Recover(ctx context.Context) (cut []Entry, err error) {
	ids, err := s.ids(pendingDir)
	if len(ids) == 0 {
		return nil, err
	}
	lock, err := s.share(ctx)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	for _, id := range ids {
		entry, failed := s.recover(ctx, id)
		if err = errors.Join(err, failed); entry.ID != "" {
			cut = append(cut, entry)
		}
	}
	return cut, err
}

func (s *Store) recover(ctx context.Context, id string) (Entry, error) {
	in, taken, err := s.claim(id)
	if !taken {
		return Entry{}, err
	}
	defer in.close()
	lastPulse, err := os.Stat(in.path)
	if err != nil {
		return Entry{}, nil // It has just ended.
	}
	if _, err := os.Stat(s.path(entriesDir, id)); err == nil {
		return Entry{}, in.drop()
	}
	r, err := s.load(pendingDir, id, true)
	if err != nil {
		return Entry{}, err
	}
	if r.Rollback {
		_, err := s.commit(ctx, r, Action{}, in)
		return Entry{}, err
	}
	if _, touched, err := s.narrow(ctx, r); err == nil && touched.Sub(lastPulse.ModTime()) < 8*pulse {
		go in.beat()
		if s.rollBack(ctx, r) == nil {
			return r.Entry, in.drop()
		}
	}
	r.Cut = true
	entry, err := s.commit(ctx, r, Action{}, in)
	s.announce(ctx, entry)
	return entry, err
}
