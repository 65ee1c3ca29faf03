package mirror

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"reasonix/agent/workspace/internal/confined"
	"reasonix/agent/workspace/internal/gitfile"
	"reasonix/tools/disk"
)

// sighting is a suspect with its folder.
type sighting struct {
	*entry
	old *entry
	dir string
}

func (s sighting) path() string { return path.Join(s.dir, s.name) }

func (s *scanner) sightings(yield func(sighting) bool) {
	for _, f := range s.folders {
		for _, suspect := range f.suspects {
			if !yield(sighting{&f.entries[suspect.at], suspect.old, f.path}) {
				return
			}
		}
	}
}

// absorb copies the suspects, reports those that changed and records them all.
func (s *scanner) absorb() error {
	if err := cmp.Or(s.err, s.ctx.Err()); err != nil || len(s.folders) == 0 {
		return err
	}
	start := s.pack.size
	s.borrowAll()
	s.copyAll()
	var changes []Change
	if s.Report != nil {
		changes = s.compare()
	}
	err := s.pack.writer.Flush()
	if durable := s.Durable && s.pack.size > start; err == nil && durable {
		err = s.pack.file.Sync()
	}
	if err == nil && len(changes) > 0 {
		err = s.Report(changes)
	}
	if err != nil {
		return err
	}
	for _, f := range s.folders {
		if !slices.IsSortedFunc(f.entries, byName) {
			slices.SortFunc(f.entries, byName)
		}
	}
	if err = s.manifest.record(s.folders...); err != nil {
		s.manifest.id = [16]byte{} // It is read afresh.
	} else if s.Durable && s.pack.size > start && s.count.Load() <= smallTree {
		err = s.manifest.file.Sync()
	}
	return err
}

func inParallel(n int, worker func(next func() (int, bool))) {
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0), 8) {
		workers.Go(func() {
			worker(func() (int, bool) {
				i := int(taken.Add(1)) - 1
				return i, i < n
			})
		})
	}
	workers.Wait()
}

func (e *entry) uncopied() bool { return e.Gap == Postponed || e.Gap == Huge }

// borrowAll spares the copies that the Lender has, if they would take long.
func (s *scanner) borrowAll() {
	var files, size int64
	for seen := range s.sightings {
		if seen.uncopied() {
			files, size = files+1, size+seen.Size
		}
	}
	if s.exact || files <= smallTree && size <= MaxFile {
		return
	}
	inParallel(len(s.folders), func(next func() (int, bool)) {
		for i, ok := next(); ok; i, ok = next() {
			s.borrow(s.folders[i])
		}
	})
}

// borrow reports whether it has left nothing in a folder to be copied.
func (s *scanner) borrow(f *folder) (all bool) {
	if len(f.suspects) == 0 || f.peeked {
		return !f.peeked
	}
	lend, all := s.Lender.Lend(f.path, func(name string) bool { return find(f.entries, name).Exists }), true
	for _, suspect := range f.suspects {
		if e := &f.entries[suspect.at]; !e.uncopied() || e.Size > gitfile.MaxObject {
		} else if id := lend(e.name, confined.Info{Mode: e.Mode, Size: e.Size, Stamp: e.stamp}); id != "" {
			e.Gap, e.lent = 0, uint8(copy(e.Sum[:], id))
		} else {
			all = false
		}
	}
	return all
}

// copyAll copies, once the context has ended, only what has had a copy before.
func (s *scanner) copyAll() {
	var due []sighting
	for seen := range s.sightings {
		if seen.Gap == Postponed {
			due = append(due, seen)
		}
	}
	// If room runs out, source files should be in and archives out.
	slices.SortStableFunc(due, func(a, b sighting) int { return cmp.Compare(a.Size>>16, b.Size>>16) })
	var room atomic.Int64
	room.Store(min(s.Room-s.manifest.live, disk.Free(s.Dir)/2))
	inParallel(len(due), func(next func() (int, bool)) {
		var buffer bytes.Buffer
		for i, ok := next(); ok; i, ok = next() {
			seen := due[i]
			old := cmp.Or(seen.old, &entry{})
			// A new source file must not go without because archives have filled the room.
			saved := seen.old != nil && !old.Exists && seen.Size <= 64<<10
			if s.exact || old.HasContent() || s.ctx.Err() == nil && (room.Add(-seen.Size) >= 0 || saved) {
				s.copy(seen, old, &buffer)
			}
		}
	})
}

func (s *scanner) copy(seen sighting, old *entry, buffer *bytes.Buffer) {
	s.Handled.Add(1)
	buffer.Reset()
	started := time.Now()
	switch err := s.read(seen, buffer); {
	case errors.Is(err, fs.ErrNotExist):
		*seen.entry = entry{name: seen.name}
	case errors.Is(err, errReplaced) && old.HasContent():
		// The next look has it, and until then the old copy is the best there is.
		*seen.entry = *old
	case err != nil:
		seen.Gap = Unreadable
	case int64(buffer.Len()) > max(MaxFile, seen.Size):
		seen.Gap = Huge
	default:
		s.pack.put(seen.entry, buffer.Bytes(), old)
		seen.racy = seen.stamp.Racy(started)
	}
}

var errReplaced = errors.New("replaced while being read")

func (s *scanner) read(seen sighting, buffer *bytes.Buffer) error {
	if seen.Mode&fs.ModeSymlink != 0 {
		target, err := s.root.Readlink(seen.path())
		buffer.WriteString(target)
		return err
	}
	file, info, err := confined.Open(s.root, seen.path())
	if err != nil {
		return err
	}
	defer file.Close()
	// The name may by now be a link to a hidden file.
	if confined.Describe(info).Stamp.Inode != seen.stamp.Inode {
		return errReplaced
	}
	_, err = buffer.ReadFrom(io.LimitReader(file, max(MaxFile, seen.Size)+1))
	return err
}

// identity is what a file or folder keeps when it is renamed.
type identity struct {
	inode          uint64
	modified, size int64
}

func (e *entry) identity() identity { return identity{e.stamp.Inode, e.stamp.Modified, e.Size} }

// unsaid reports whether what happens to an entry is none of the mirror's business.
func (e *entry) unsaid() bool { return e.Gap == hidden || e.Gap == Repository && e.name == ".git" }

// compare returns the real changes among the suspects.
//
// A path that is new need not be: it may be something uncopied under another name.
// Undoing its "creation" would leave neither, so its earlier state is given as a gap.
func (s *scanner) compare() (changes []Change) {
	vanished, renamed := map[identity]Gap{}, map[string]Gap{}
	for seen := range s.sightings {
		if old := seen.old; old != nil && old.Gap != 0 && !old.unsaid() && old.stamp.Inode != seen.stamp.Inode {
			vanished[old.identity()] = old.Gap
		}
	}
	for seen := range s.sightings {
		if gap := vanished[seen.identity()]; gap != 0 && seen.Exists {
			renamed[seen.path()] = gap
		}
	}
	for seen := range s.sightings {
		old := seen.old
		if old == nil || old.unsaid() || seen.unsaid() || (old.Gap != 0 || seen.Gap != 0 || old.lent != 0) && old.matches(seen.entry) {
			continue
		}
		before, exact := s.own(*old)
		after, _ := s.own(*seen.entry)
		if before.Mode.IsDir() && after.Mode.IsDir() && after.Gap != Unreadable {
			before.Gap, after.Gap = 0, 0
		}
		if before.Gap == 0 && before.Same(after) {
			continue
		}
		for p := seen.path(); len(renamed) > 0 && p != "."; p = path.Dir(p) {
			before.Gap = cmp.Or(before.Gap, renamed[p])
		}
		changes = append(changes, Change{seen.path(), before, after, seen.stamp.Changed, !exact})
	}
	return changes
}

// own returns an entry's state with a copy in the pack.
func (s *scanner) own(e entry) (_ State, exact bool) {
	if e.lent == 0 {
		return e.State, true
	}
	s.Handled.Add(1)
	data, exact, err := s.Lender.Fetch(string(e.Sum[:e.lent]), e.Size)
	if err != nil {
		return State{Exists: true, Mode: e.Mode, Gap: Unreadable}, true
	}
	s.pack.put(&e, data, &entry{})
	return e.State, exact
}
