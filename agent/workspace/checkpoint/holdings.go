package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"reasonix/agent/kept"
	"reasonix/agent/workspace/checkpoint/internal/ledger"
	"reasonix/agent/workspace/checkpoint/internal/mirror"
	"reasonix/agent/workspace/checkpoint/internal/vault"
	"reasonix/tools/disk"
)

// Worth is what would be lost with something on the disk.
type Worth int

// The worths, least first.
const (
	// Waste is of no use to anyone.
	Waste Worth = iota
	// Cache can be made again.
	Cache
	// Scratch is what commands left in a /tmp.
	Scratch
	// Old is the undo of a turn that is past its 30 days.
	Old
	// Draft is the undo of a turn that overwrote nothing but the agent's own earlier work.
	Draft
	// Work is a person's, or in use, and stays.
	Work
)

// Holding is something on the disk that goes as a whole.
type Holding struct {
	Worth Worth
	Size  int64
	Used  time.Time
	// Evict hands its paths to discard unless it has come into use, and reports whether it did.
	Evict func(discard func(path string) error) bool
}

// Holdings lists all that the store has at a moment. Listed reports whether a conversation exists.
func (s *Store) Holdings(ctx context.Context, now time.Time, listed func(conversation string) bool) ([]Holding, error) {
	if !disk.Exists(filepath.Join(s.dir, "format")) {
		return nil, nil
	}
	if err := s.check(); err != nil {
		return nil, err
	}
	v := survey{s, ctx, now}
	var all []Holding
	for _, dir := range v.folders(turnsDir) {
		all = append(all, v.turns(dir, listed(ledger.Conversation(filepath.Base(dir))))...)
	}
	for _, dir := range v.folders(mirrorsDir) {
		all = append(all, v.mirror(dir))
	}
	for _, dir := range v.folders(objectsDir) {
		all = append(all, v.vault(dir)...)
	}
	return all, ctx.Err()
}

type survey struct {
	*Store
	ctx context.Context
	now time.Time
}

func (v survey) folders(name ...string) (dirs []string) {
	parent := filepath.Join(v.dir, filepath.Join(name...))
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if entry.IsDir() {
			dirs = append(dirs, filepath.Join(parent, entry.Name()))
		}
	}
	return dirs
}

func (v survey) expired(at time.Time) bool { return v.now.Sub(at) > kept.Lifetime }

func (v survey) measure(path string, worth Worth) Holding {
	h := Holding{Worth: worth, Evict: func(discard func(string) error) bool { return discard(path) == nil }}
	h.Size, h.Used = disk.Measure(path, v.ctx.Err)
	return h
}

// turns judges a conversation's records. Those of one that is deleted stay for as long as it
// can be restored.
func (v survey) turns(dir string, listed bool) (all []Holding) {
	if !listed {
		h := v.measure(dir, Work)
		if v.expired(h.Used) {
			h.Worth = Waste
		}
		return []Holding{h}
	}
	own := map[mirror.Sum]bool{}
	for _, name := range recordsIn(dir) {
		path := filepath.Join(dir, name)
		h := v.measure(path, Old)
		// An empty record tells an evicted turn from one that changed nothing.
		h.Evict = func(discard func(string) error) bool {
			return discard(path) == nil && os.WriteFile(path, nil, 0o600) == nil
		}
		if h.Size == 0 {
			continue
		}
		if !v.expired(h.Used) {
			h.Worth = Work
			if r, err := readRecord(path); err == nil && r.onlyOwn(own) {
				h.Worth = Draft
			}
		}
		all = append(all, h)
	}
	// The last turn can be undone whatever the cap.
	if last := len(all) - 1; last >= 0 && all[last].Worth == Draft {
		all[last].Worth = Work
	}
	return all
}

// onlyOwn reports whether all that a record holds is surely the agent's work, and adds that to own.
func (r *record) onlyOwn(own map[mirror.Sum]bool) bool {
	only := len(r.GitNames) == 0
	for _, s := range r.Steps {
		only = only && (!s.Before.HasContent() || own[s.Before.Sum]) && (!s.After.HasContent() || s.Sure)
		own[s.After.Sum] = own[s.After.Sum] || s.Sure
	}
	return only
}

// open reports whether a mirror has a turn that has not ended, and that may still be.
func (v survey) open(dir string) bool {
	l := ledger.In(dir)
	_, modified := disk.Measure(string(l), v.ctx.Err)
	return len(l.Names("")) > 0 && !v.expired(modified)
}

// idle runs work if it can have some mirrors to itself, and none has an open turn.
func (v survey) idle(mirrors []string, work func() error) bool {
	for _, dir := range mirrors {
		lock := mirror.Lock(dir)
		defer lock.Close()
		if free, _ := lock.TryLock(); !free || v.open(dir) {
			return false
		}
	}
	return work() == nil
}

func (v survey) mirror(dir string) Holding {
	h := v.measure(dir, Cache)
	h.Evict = func(discard func(string) error) bool {
		return v.idle([]string{dir}, func() error { return discard(dir) })
	}
	if v.open(dir) {
		h.Worth = Work
	} else if v.expired(h.Used) || gone(filepath.Join(dir, mirror.Source)) {
		h.Worth = Waste
	}
	return h
}

// gone reports whether the folder that a file names is.
func gone(source string) bool {
	path, err := os.ReadFile(source)
	_, missing := os.Lstat(string(path))
	return err == nil && errors.Is(missing, fs.ErrNotExist)
}

func (v survey) vault(dir string) (all []Holding) {
	for _, loss := range v.folders(objectsDir, filepath.Base(dir), vault.Lost) {
		h := v.measure(loss, Work)
		if at, _ := strconv.ParseInt(filepath.Base(loss), 10, 64); v.expired(time.Unix(0, at)) {
			h.Worth = Waste
		}
		all = append(all, h)
	}
	live, source := filepath.Join(dir, vault.Live), filepath.Join(dir, vault.Source)
	if !disk.Exists(live) {
		return all
	}
	users := slices.DeleteFunc(v.folders(mirrorsDir), func(mirror string) bool {
		return !disk.Exists(filepath.Join(mirror, "git", filepath.Base(dir)+".state"))
	})
	h := v.measure(live, Cache)
	h.Evict = func(discard func(string) error) bool {
		return v.idle(users, func() error {
			return locked(vault.Lock(dir), func() error { return errors.Join(discard(live), touch(source)) })
		})
	}
	if slices.ContainsFunc(users, v.open) {
		h.Worth = Work
	} else if len(users) == 0 && v.expired(h.Used) {
		h.Worth = Waste
	}
	return append(all, h)
}

func locked(lock *flock.Flock, work func() error) error {
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return work()
}

func touch(path string) error { return os.Chtimes(path, time.Now(), time.Now()) }
