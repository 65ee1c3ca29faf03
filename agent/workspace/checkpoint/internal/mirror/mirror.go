// Package mirror keeps a copy of a workspace as it was last seen, and reports what has
// changed since. All conversations and processes share it, so each change is reported once.
//
// It is two files that only grow until they are compacted: a pack of contents, and a
// manifest of what each folder holds. In a large tree it copies no file that git has,
// and after one scan it lists only the folders that the system says have changed.
package mirror

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
)

// keepLoaded is how long an unused mirror keeps its memory and its watches.
const keepLoaded = 30 * time.Minute

// Source is the file in a mirror's folder that has the workspace's path.
const Source = "source"

// Mirror is the copy of one workspace. Its other methods are for use within Do.
type Mirror struct {
	// Dir is the mirror's folder. Callers may keep files there that are valid only
	// as long as the copies are.
	Dir string
	// Handled counts the files that were looked at or copied. It may be read at any time.
	Handled atomic.Int64
	// MaxWatches, unless it is zero, replaces the limit that the system suggests.
	MaxWatches int
	// Unloaded is called when the mirror gives back its memory, with no Do under way.
	Unloaded func()

	workspace string
	turn      chan struct{}
	unload    *time.Timer

	manifest *manifest
	pack     *pack
	damaged  bool

	watcher *watcher
	// large is set once a scan has met many files, and unwatchable if they cannot be watched.
	large, unwatchable bool
	// inStep is the Options.Hiding of the last look, if the watcher knows all that followed.
	inStep *string
}

// New returns the mirror of workspace in dir.
func New(dir, workspace string) *Mirror {
	return &Mirror{Dir: dir, Unloaded: func() {}, workspace: workspace, turn: make(chan struct{}, 1)}
}

// Do runs work while no other goroutine or process uses the mirror.
func (m *Mirror) Do(ctx context.Context, work func() error) (err error) {
	select {
	case m.turn <- struct{}{}:
		defer func() { <-m.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := os.MkdirAll(filepath.Dir(m.Dir), 0o700); err != nil {
		return err
	}
	lock := Lock(m.Dir)
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return err
	}
	defer lock.Unlock()
	defer m.unloadLater()
	if err = m.open(); err == nil {
		err = work()
	}
	return errors.Join(err, m.close())
}

// Lock returns the lock of the mirror in a folder.
func Lock(dir string) *flock.Flock { return flock.New(dir + ".lock") }

func (m *Mirror) packPath(of *manifest) string {
	return filepath.Join(m.Dir, fmt.Sprintf("%x.pack", of.id))
}

func (m *Mirror) open() (err error) {
	if err := os.MkdirAll(m.Dir, 0o700); err != nil {
		return err
	}
	last := m.manifest
	if m.manifest, err = catchUp(last, filepath.Join(m.Dir, "manifest")); err != nil {
		return err
	}
	if m.manifest != last {
		m.inStep = nil
		if err := os.WriteFile(filepath.Join(m.Dir, Source), []byte(m.workspace), 0o600); err != nil {
			return err
		}
	}
	m.pack, err = openPack(m.packPath(m.manifest))
	return err
}

func (m *Mirror) close() (err error) {
	if m.manifest != nil {
		m.manifest.file.Close()
	}
	if m.pack != nil {
		err = m.pack.close()
	}
	if m.pack = nil; err != nil || m.manifest != nil && m.manifest.id == [16]byte{} {
		m.manifest = nil
	}
	return err
}

func (m *Mirror) unloadLater() {
	if m.unload == nil {
		m.unload = time.AfterFunc(keepLoaded, m.Unload)
	}
	m.unload.Reset(keepLoaded)
}

// Unload gives back the memory and the watches until the next Do, outside of which it is called.
func (m *Mirror) Unload() {
	m.turn <- struct{}{}
	defer func() { <-m.turn }()
	m.watcher.close()
	m.manifest, m.watcher, m.unwatchable = nil, nil, false
	m.Unloaded()
}

// Slow reports whether each look has to list a large tree.
func (m *Mirror) Slow() bool { return m.large && m.watcher == nil }

// Content returns the copy that a state from this mirror names.
func (m *Mirror) Content(state State) ([]byte, error) {
	if err := m.pack.writer.Flush(); err != nil {
		return nil, err
	}
	data, err := ReadCopy(m.pack.file, state)
	m.damaged = m.damaged || errors.Is(err, ErrDamaged)
	return data, err
}

func (m *Mirror) with(mark marks) (dirs []string) {
	for dir, marks := range m.manifest.marked {
		if marks&mark != 0 {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	return dirs
}

// Checkouts lists the folders that have a .git.
func (m *Mirror) Checkouts() []string { return m.with(checkout) }

// Lacking lists the first files that are too large to be copied, or did not fit.
func (m *Mirror) Lacking() (paths []string) {
	dirs := m.with(lacking)
	for _, dir := range dirs[:min(len(dirs), 50)] {
		entries, _ := m.manifest.listing(dir)
		for _, e := range entries {
			if e.Gap == Huge || e.Gap == Postponed {
				paths = append(paths, path.Join(dir, e.name))
			}
		}
	}
	return paths
}

// Wasteful reports whether Compact would be worth its time.
func (m *Mirror) Wasteful(room int64) bool {
	return m.damaged || m.pack.size+m.manifest.size-m.manifest.live > min(room/2, m.manifest.live+16<<20)
}

// Compact drops what is outdated, and damaged copies so that they are taken again. No
// State from before it names a copy any more. It must be the last step of Do.
func (m *Mirror) Compact(ctx context.Context) error {
	draft := filepath.Join(m.Dir, "manifest.new")
	os.Remove(draft)
	next, err := catchUp(nil, draft)
	if err != nil {
		return err
	}
	copies, err := openPack(m.packPath(next))
	if err == nil {
		err = errors.Join(m.copyLive(ctx, next, copies), copies.writer.Flush(), copies.file.Sync(), copies.close(), next.file.Sync())
	}
	if err = errors.Join(err, next.file.Close(), m.close()); err == nil {
		err = os.Rename(draft, filepath.Join(m.Dir, "manifest"))
	}
	if err != nil {
		os.Remove(m.packPath(next))
		return err
	}
	if m.manifest = next; m.damaged {
		m.inStep, m.damaged = nil, false
	}
	packs, _ := filepath.Glob(filepath.Join(m.Dir, "*.pack"))
	for _, pack := range slices.DeleteFunc(packs, func(pack string) bool { return pack == m.packPath(next) }) {
		os.Remove(pack)
	}
	return nil
}

func (m *Mirror) copyLive(ctx context.Context, next *manifest, copies *pack) error {
	for _, dir := range slices.Sorted(maps.Keys(m.manifest.folders)) {
		entries, err := m.manifest.listing(dir)
		for i := range entries {
			if e := &entries[i]; !e.HasContent() || e.lent != 0 {
			} else if data, err := m.Content(e.State); err != nil {
				e.Gap, m.damaged = Postponed, true
			} else {
				copies.put(e, data, &entry{})
			}
		}
		if err := errors.Join(err, ctx.Err(), next.record(&folder{path: dir, marks: m.manifest.marked[dir] & partial, entries: entries})); err != nil {
			return err
		}
	}
	return nil
}
