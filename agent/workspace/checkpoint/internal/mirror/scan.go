package mirror

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"reasonix/agent/workspace/internal/confined"
	"reasonix/agent/workspace/internal/gitfile"
	"reasonix/tools/walk"
)

// smallTree is the most files that are listed at every look, and copied without asking
// the Lender. Neither takes long, and neither rests on anything but the files.
const smallTree = 2000

// folder is a listing that differs from the manifest's.
type folder struct {
	path    string
	marks   marks
	entries []entry
	// record, if set, is the folder encoded, and stands in for the entries.
	record []byte
	// peeked says that only some names were looked at.
	peeked bool
	// suspects are the entries that do not look as they did.
	suspects []suspect
}

type suspect struct {
	at int
	// old is nil if nothing was known of the name.
	old *entry
}

// scanner gathers the folders that do not look as the manifest says.
type scanner struct {
	*Mirror
	Options
	ctx  context.Context
	root *os.Root
	// whole enters every folder. Exact, for a few named files, wants a copy of each in the pack.
	whole, exact bool

	count    atomic.Int64
	relinked atomic.Bool
	slots    chan struct{}
	running  sync.WaitGroup

	mu      sync.Mutex
	visited map[string]bool
	folders []*folder
	err     error
}

func (m *Mirror) scanner(ctx context.Context, root *os.Root, opts Options) *scanner {
	// Spare workers keep the cores busy while others wait on the disk.
	return &scanner{Mirror: m, Options: opts, ctx: ctx, root: root, visited: map[string]bool{}, slots: make(chan struct{}, 2*runtime.GOMAXPROCS(0))}
}

// visit returns what the manifest has of a folder, unless the scan has been there.
func (s *scanner) visit(dir string) (old []entry, first bool) {
	old, err := s.manifest.listing(dir)
	s.mu.Lock()
	defer s.mu.Unlock()
	first, s.visited[dir], s.err = !s.visited[dir] && err == nil, true, cmp.Or(s.err, err)
	return old, first
}

func (s *scanner) found(f *folder) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.folders = append(s.folders, f)
}

// revisit lists some folders, and those in them that are not being watched.
func (s *scanner) revisit(dirs []string) {
	slices.SortFunc(dirs, outerFirst)
	for _, dir := range dirs {
		if s.visited[dir] || dir != "." && !s.manifest.complete(dir) {
			continue
		}
		// Of a folder that has just gone, the one around it will tell.
		if root, h, err := s.open(dir); err == nil {
			root.Close()
			s.list(h, dir, s.whole, false)
			s.running.Wait()
		}
	}
}

func (s *scanner) open(dir string) (root *os.Root, h handle, err error) {
	if root, err = confined.Folder(s.root, dir, false); err != nil {
		return nil, h, err
	}
	if h, err = handleOf(root); err != nil {
		root.Close()
		return nil, h, err
	}
	return root, h, nil
}

// list takes a folder's handle over. Created says that all in it is new.
func (s *scanner) list(h handle, dir string, deep, created bool) {
	defer h.close()
	// A tree that turns out to be large is scanned again, this time with a watcher.
	if s.ctx.Err() != nil || s.whole && !s.large && s.count.Load() > smallTree {
		return
	}
	old, first := s.visit(dir)
	if !first {
		return
	}
	s.watcher.add(h, dir)
	fresh, err := h.list()
	if err != nil {
		return
	}
	s.count.Add(int64(len(fresh)))
	s.Handled.Add(int64(len(fresh)))
	slices.SortFunc(fresh, byName)
	if was, is := find(old, ".gitignore"), find(fresh, ".gitignore"); !was.matches(&is) {
		deep = true // It decides which folders are build products.
	}
	f, known := &folder{path: dir}, created || s.manifest.complete(dir)
	if len(old) == 0 {
		f.entries = fresh[:0] // Each is then written where it was read.
	}
	s.merge(f, h, old, fresh, deep, known)
	// The first scan of a large tree would otherwise hold all of it in memory.
	if s.large && !known && len(old) == 0 && s.borrow(f) {
		f.record, f.entries, f.suspects = f.encode(make([]byte, 0, 100*len(f.entries))), nil, nil
	}
	if len(f.suspects) > 0 || !s.manifest.complete(dir) {
		s.found(f)
	}
}

// peek is list for some names alone, or for those that are known.
func (s *scanner) peek(dir string, names []string) {
	old, first := s.visit(dir)
	if !first {
		return
	}
	if names == nil {
		for _, e := range old {
			names = append(names, e.name)
		}
	}
	root, h, err := s.open(dir)
	if err == nil {
		defer root.Close()
		defer h.close()
	}
	slices.Sort(names)
	var fresh []entry
	for _, name := range slices.Compact(names) {
		var info fs.FileInfo
		if root != nil {
			info, err = root.Lstat(name)
		}
		e := entry{name: name}
		if err == nil {
			e = describe(name, confined.Describe(info))
		} else if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, confined.ErrBlocked) {
			e.State = State{Exists: true, Gap: Unreadable}
		}
		fresh = append(fresh, e)
	}
	s.Handled.Add(int64(len(fresh)))
	f := &folder{path: dir, peeked: true, marks: when(!s.manifest.complete(dir), partial)}
	var asked, others []entry
	for _, e := range old {
		if _, is := slices.BinarySearchFunc(fresh, e, byName); is {
			asked = append(asked, e)
		} else {
			others = append(others, e)
		}
	}
	f.entries = others
	s.merge(f, h, asked, fresh, false, f.marks == 0)
	if s.running.Wait(); len(f.suspects) > 0 {
		s.found(f)
	}
}

func byName(a, b entry) int { return strings.Compare(a.name, b.name) }

// merge adds the entries of two sorted lists to f. Known says that what old lacks was absent.
func (s *scanner) merge(f *folder, h handle, old, fresh []entry, deep, known bool) {
	prefix := filepath.Join(s.workspace, f.path) + string(filepath.Separator)
	f.entries = slices.Grow(f.entries, len(fresh))
	for len(old)+len(fresh) > 0 {
		var was *entry
		var is entry
		switch {
		case len(fresh) == 0 || len(old) > 0 && old[0].name < fresh[0].name:
			was, is.name, old = &old[0], old[0].name, old[1:]
		case len(old) > 0 && old[0].name == fresh[0].name:
			was, is, old, fresh = &old[0], fresh[0], old[1:], fresh[1:]
		default:
			if is, fresh = fresh[0], fresh[1:]; known {
				was = &entry{}
			}
		}
		if is.Exists && s.Hides(prefix+is.name) {
			is = entry{name: is.name, State: State{Exists: true, Gap: hidden}}
		}
		if is.Mode.IsDir() {
			is.Gap = s.descend(f, h, is, was, deep)
		} else if was != nil && was.Mode.IsDir() {
			s.vanish(path.Join(f.path, is.name), is.Gap == hidden)
		}
		if s.exact && is.Gap == Huge && is.Size <= gitfile.MaxObject {
			is.Gap = Postponed
		}
		if was != nil && was.current(&is) && (!s.exact || was.lent == 0 && was.Gap != Huge) {
			f.entries = append(f.entries, *was)
			continue
		}
		if is.linked && (was == nil || !was.linked) {
			s.relinked.Store(true)
		}
		f.entries, f.suspects = append(f.entries, is), append(f.suspects, suspect{len(f.entries), was})
	}
}

// descend enters a folder if that is needed, and returns why it is not copied.
func (s *scanner) descend(f *folder, outer handle, is entry, was *entry, deep bool) Gap {
	dir := path.Join(f.path, is.name)
	switch is.name {
	case ".git", ".hg", ".svn", ".jj":
		return Repository
	}
	// Once a folder is copied it stays so, or ignoring it would be a way to lose it.
	if !s.manifest.complete(dir) && walk.Generated(s.workspace, filepath.Join(s.workspace, dir)) {
		return Generated
	}
	created := was != nil && !was.Mode.IsDir() && was.Gap != hidden
	switch {
	case created:
	case f.peeked && was == nil:
		return 0
	case f.peeked:
		return was.Gap
	case !deep && was != nil && was.Gap == 0 && was.Mode == is.Mode && s.manifest.complete(dir) && s.watcher.covers(dir, is.stamp.Inode):
		return 0
	}
	h, err := outer.enter(is.name)
	if errors.Is(err, fs.ErrPermission) {
		return Unreadable
	} else if err != nil {
		return 0
	}
	// Work goes to an idle worker if there is one, so no queue builds up.
	select {
	case s.slots <- struct{}{}:
		s.running.Go(func() {
			defer func() { <-s.slots }()
			s.list(h, dir, true, created)
		})
	default:
		s.list(h, dir, true, created)
	}
	return 0
}

// vanish forgets a folder with all that was in it.
func (s *scanner) vanish(dir string, silently bool) {
	old, first := s.visit(dir)
	if s.watcher.forget(dir); !first {
		return
	}
	f := &folder{path: dir, marks: removed}
	for i, e := range old {
		if e.Mode.IsDir() {
			s.vanish(path.Join(dir, e.name), silently)
		}
		if !silently {
			f.entries, f.suspects = append(f.entries, entry{name: e.name}), append(f.suspects, suspect{i, &old[i]})
		}
	}
	s.found(f)
}
