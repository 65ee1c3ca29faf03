package mirror

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"reasonix/providers/phrase"
)

// Change is a path that no longer holds what it did.
type Change struct {
	Path          string
	Before, After State
	// At is when it last changed, in Unix nanoseconds, or 0 if that is not known.
	At int64
}

// absorb copies the suspects, reports those that changed and records them all.
// Once ctx ends, it copies only what is to be reported.
func (m *Mirror) absorb(ctx context.Context, root *os.Root, suspects []sighting, room int64, report func([]Change) error) error {
	if len(suspects) == 0 {
		return nil
	}
	// If room or time runs out, source files should be in and archives out.
	slices.SortFunc(suspects, func(a, b sighting) int { return cmp.Compare(a.Size, b.Size) })
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(len(suspects), runtime.GOMAXPROCS(0), 4) {
		workers.Go(func() {
			var buffer bytes.Buffer
			for i := next.Add(1) - 1; i < int64(len(suspects)); i = next.Add(1) - 1 {
				s := &suspects[i]
				old := m.manifest.get(s.path)
				wanted := ctx.Err() == nil || report != nil && (old.HasContent() || !old.matches(s.entry))
				if s.Gap == Postponed && wanted && (old.HasContent() || m.pack.fits(s.Size, room)) {
					m.copy(root, s, &buffer, room)
				}
			}
		})
	}
	workers.Wait()
	if err := m.pack.flush(); err != nil {
		return err
	}
	if report != nil {
		if err := report(m.compare(suspects)); err != nil {
			return err
		}
	}
	grown, err := m.manifest.record(suspects)
	m.grown += grown
	return err
}

func (m *Mirror) copy(root *os.Root, s *sighting, buffer *bytes.Buffer, room int64) {
	buffer.Reset()
	started := time.Now()
	switch err := s.read(root, buffer); {
	case errors.Is(err, fs.ErrNotExist):
		s.entry = entry{}
	case err != nil:
		s.Gap = Unreadable
	case buffer.Len() > MaxFile:
		s.Gap = Huge
	default:
		sum := sha256.Sum256(buffer.Bytes())
		if offset, ok := m.pack.put(buffer.Bytes(), sum, m.manifest.offsets, room); ok {
			s.Gap, s.Size, s.Sum, s.Offset = 0, int64(buffer.Len()), sum, offset
			s.Racy = s.Stamp.racy(started)
		}
	}
}

func (s *sighting) read(root *os.Root, buffer *bytes.Buffer) error {
	if s.Mode&fs.ModeSymlink != 0 {
		target, err := root.Readlink(s.path)
		buffer.WriteString(target)
		return err
	}
	file, err := root.OpenFile(s.path, os.O_RDONLY|noWait, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	// The name may by now be a link to a hidden file.
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() || describe(info).Stamp.Inode != s.Stamp.Inode {
		return phrase.Errorf("replaced while being read")
	}
	_, err = buffer.ReadFrom(io.LimitReader(file, MaxFile+1))
	return err
}

// identity is what a file or folder keeps when it is renamed.
type identity struct {
	inode          uint64
	modified, size int64
}

func (e entry) identity() identity { return identity{e.Stamp.Inode, e.Stamp.Modified, e.Size} }

// compare returns the real changes among the suspects.
//
// A path that is new to the mirror need not be new: its folder may have been
// ignored until now, or it may be an uncopied file under another name. Undoing its
// "creation" would destroy the only copy, so its earlier state is given as a gap.
func (m *Mirror) compare(suspects []sighting) []Change {
	vanished, renamed := map[identity]Gap{}, map[string]Gap{}
	for _, s := range suspects {
		if old := m.manifest.get(s.path); old.Gap != 0 && old.Gap != Repository && old.identity() != s.identity() {
			vanished[old.identity()] = old.Gap
		}
	}
	for _, s := range suspects {
		if gap := vanished[s.identity()]; gap != 0 && s.Exists {
			renamed[s.path] = gap
		}
	}
	var changes []Change
	for _, s := range suspects {
		old := m.manifest.get(s.path)
		if old.Gap == 0 && old.Same(s.State) || old.Gap+s.Gap != 0 && old.matches(s.entry) {
			continue
		}
		before := old.State
		before.Gap = cmp.Or(before.Gap, renamed[s.path])
		for dir := path.Dir(s.path); dir != "." && !old.Exists; dir = path.Dir(dir) {
			if outer := m.manifest.get(dir); outer.Mode.IsDir() {
				before.Gap = cmp.Or(before.Gap, outer.Gap)
			}
			before.Gap = cmp.Or(before.Gap, renamed[dir])
		}
		changes = append(changes, Change{s.path, before, s.State, s.Stamp.Changed})
	}
	return changes
}
