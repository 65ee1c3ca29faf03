// Package mirror keeps a copy of a workspace as it was last seen, and reports
// what has changed since. All conversations and processes share it, so each
// change is reported once.
//
// It is two files that only grow: a pack of contents, each stored once, and a
// manifest of what each path holds. A first copy of a large tree is thus two
// sequential writes. When most of the pack is outdated it is thrown away whole.
package mirror

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// keepLoaded is how long an unused manifest stays in memory.
const keepLoaded = time.Minute

// Mirror is the copy of one workspace. Its other methods are for use within Do.
type Mirror struct {
	// Dir is the mirror's folder. Callers may keep files there that are valid only
	// as long as the copies are.
	Dir       string
	workspace string
	room      int64
	turn      chan struct{}
	unload    *time.Timer

	manifest *manifest
	pack     *pack
	grown    int64
	scans    int
	gaveUp   time.Time
}

// New returns the mirror of workspace in dir, whose scans copy up to room bytes.
func New(dir, workspace string, room int64) *Mirror {
	return &Mirror{Dir: dir, workspace: workspace, room: room, turn: make(chan struct{}, 1)}
}

// Do runs work while no other goroutine or process uses the mirror. It returns
// how many bytes the mirror grew by.
func (m *Mirror) Do(ctx context.Context, work func() error) (grown int64, err error) {
	select {
	case m.turn <- struct{}{}:
		defer func() { <-m.turn }()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	if err := os.MkdirAll(filepath.Dir(m.Dir), 0o700); err != nil {
		return 0, err
	}
	lock := lockFor(m.Dir)
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return 0, err
	}
	defer lock.Unlock()
	m.grown = 0
	if err = m.open(); err == nil {
		err = work()
	}
	if failed := m.close(); failed != nil {
		m.manifest = nil // It may name copies that never reached the pack.
		err = errors.Join(err, failed)
	}
	m.unloadLater()
	return m.grown, err
}

func lockFor(dir string) *flock.Flock { return flock.New(dir + ".lock") }

func (m *Mirror) open() (err error) {
	if err := os.MkdirAll(m.Dir, 0o700); err != nil {
		return err
	}
	if m.pack, err = openPack(filepath.Join(m.Dir, "pack")); err != nil {
		return err
	}
	m.manifest, err = catchUp(m.manifest, filepath.Join(m.Dir, "manifest"), m.pack.size)
	return err
}

func (m *Mirror) close() error {
	if m.pack == nil {
		return nil
	}
	m.grown += m.pack.size - m.pack.start
	err := m.pack.close()
	m.pack = nil
	return err
}

func (m *Mirror) unloadLater() {
	if m.unload != nil {
		m.unload.Reset(keepLoaded)
		return
	}
	m.unload = time.AfterFunc(keepLoaded, func() {
		m.turn <- struct{}{}
		m.manifest = nil
		<-m.turn
	})
}

// Content returns the copy that a state from this mirror names.
func (m *Mirror) Content(state State) ([]byte, error) {
	if err := m.pack.writer.Flush(); err != nil {
		return nil, err
	}
	data, err := ReadCopy(m.pack.file, state)
	if errors.Is(err, ErrDamaged) {
		m.manifest.damaged = true
	}
	return data, err
}

// Wasteful reports whether the mirror is better thrown away and taken afresh.
func (m *Mirror) Wasteful() bool {
	var live int64
	for _, known := range m.manifest.entries {
		if known.HasContent() {
			live += known.Size
		}
	}
	waste := m.pack.size - live
	return m.manifest.damaged || waste > min(m.room/4, live+16<<20) || m.manifest.records > 3*len(m.manifest.entries)+10_000
}

// Discard removes the mirror's folder. It must be the last step of Do.
func (m *Mirror) Discard() error {
	m.manifest = nil
	return errors.Join(m.close(), os.RemoveAll(m.Dir))
}

// Evict removes the mirror in dir, unless it is being used or spare says so.
func Evict(dir string, spare func() bool) bool {
	lock := lockFor(dir)
	if locked, _ := lock.TryLock(); !locked {
		return false
	}
	defer lock.Unlock()
	return !spare() && os.RemoveAll(dir) == nil
}
