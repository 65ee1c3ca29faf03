package mirror

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"runtime/debug"
	"slices"
	"time"

	"reasonix/agent/workspace/internal/confined"
	"reasonix/tools/walk"
)

// Options adjusts a Look or a Sync.
type Options struct {
	// Hides picks, by real path, what must never be copied. Hiding differs whenever its
	// answers may.
	Hides  func(path string) bool
	Hiding string
	// Room is what the mirror may grow to by files that it has not copied before.
	Room   int64
	Lender Lender
	// Report gets the changes, before the mirror forgets the earlier states. It may be nil.
	Report func([]Change) error
	// Durable waits for the disk to have what was copied.
	Durable bool
}

// Lender has the content of some files already, as git has of those that it tracks.
type Lender interface {
	// Lend returns what gives the id under which it has exactly the bytes of a file in a
	// folder, or "". Listed says whether the folder has a name. It is called from many goroutines.
	Lend(dir string, listed func(name string) bool) func(name string, file confined.Info) (id string)
	// Fetch returns what was lent, and whether that has the size that the file had.
	Fetch(id string, size int64) (data []byte, exact bool, err error)
}

// Change is a path that no longer holds what it did.
type Change struct {
	Path          string
	Before, After State
	// At is when it last changed, in Unix nanoseconds, or 0 if that is not known.
	At int64
	// Converted says that Before is as git stores it, which is not how the file was.
	Converted bool
}

// Look brings the whole mirror up to date.
func (m *Mirror) Look(ctx context.Context, opts Options) error {
	root, err := os.OpenRoot(m.workspace)
	if err != nil {
		return err
	}
	defer root.Close()
	dirty, heard := m.watcher.drain()
	whole := !heard || m.inStep == nil || *m.inStep != opts.Hiding || !m.watcher.covers(".", inodeOf(root))
	m.inStep = nil // Should this look fail, what the watcher said is lost.
	s := m.scanner(ctx, root, opts)
	if !whole {
		s.revisit(append(dirty, m.with(restless)...))
		// A file that has gained a name may have changed under one that was not listed.
		whole = s.relinked.Load()
	}
	for whole {
		if m.large && m.watcher == nil && !m.unwatchable {
			m.watcher = newWatcher(m.MaxWatches)
			m.unwatchable = m.watcher == nil
		}
		s = m.scanner(ctx, root, opts)
		s.whole = true
		s.revisit([]string{"."})
		whole = !m.large && s.count.Load() > smallTree
		m.large = s.count.Load() > smallTree
	}
	if m.watcher.failed() {
		m.watcher.close()
		m.watcher, m.unwatchable = nil, true
	}
	for _, dir := range m.with(partial) {
		s.peek(dir, nil)
	}
	if s.count.Load() > 20*smallTree {
		time.AfterFunc(2*time.Second, debug.FreeOSMemory)
	}
	if err = cmp.Or(s.absorb(), ctx.Err()); err == nil {
		m.inStep = &opts.Hiding
	}
	return err
}

func inodeOf(dir *os.Root) uint64 {
	info, err := dir.Stat(".")
	if err != nil {
		return 0
	}
	return confined.Describe(info).Stamp.Inode
}

// Sync brings some paths up to date, also in a folder that is not copied, and returns their
// states. The folders of each must be among them.
func (m *Mirror) Sync(paths []string, opts Options) (map[string]State, error) {
	names := byFolder(paths)
	if err := m.sync(names, opts); err != nil {
		return nil, err
	}
	states := map[string]State{}
	for dir, names := range names {
		entries, err := m.manifest.listing(dir)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			e := find(entries, name)
			if e.Mode.IsDir() {
				e.State = State{Exists: true, Mode: e.Mode}
			}
			states[path.Join(dir, name)] = e.State
		}
	}
	return states, nil
}

// Recall takes copies of those of some files that the Lender may not have much longer.
func (m *Mirror) Recall(paths []string, opts Options) error {
	names := byFolder(paths)
	for dir := range names {
		entries, err := m.manifest.listing(dir)
		if err != nil {
			return err
		}
		if names[dir] = slices.DeleteFunc(names[dir], func(name string) bool { return find(entries, name).lent == 0 }); len(names[dir]) == 0 {
			delete(names, dir)
		}
	}
	return m.sync(names, opts)
}

func byFolder(paths []string) map[string][]string {
	names := map[string][]string{}
	for _, p := range paths {
		names[path.Dir(p)] = append(names[path.Dir(p)], path.Base(p))
	}
	return names
}

func (m *Mirror) sync(names map[string][]string, opts Options) error {
	if len(names) == 0 {
		return nil
	}
	root, err := os.OpenRoot(m.workspace)
	if err != nil {
		return err
	}
	defer root.Close()
	s := m.scanner(context.Background(), root, opts)
	s.exact = true
	for _, dir := range slices.SortedFunc(maps.Keys(names), outerFirst) {
		s.peek(dir, names[dir])
	}
	return s.absorb()
}

func outerFirst(a, b string) int {
	if a == "." || b == "." {
		return int(when[uint8](b == ".", 1)) - int(when[uint8](a == ".", 1))
	}
	return walk.Compare(a, b)
}
