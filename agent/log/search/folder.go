package search

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// format ends a segment's name. It changes with the layout, and with how text becomes terms.
const format = 2

const (
	// fullSegment bounds the memory for building, and the work of deleting a conversation.
	fullSegment = 4 << 20
	// Once there are more than mostSmall segments below smallSegment, they are merged.
	smallSegment = fullSegment / 4
	mostSmall    = 8
	// abandoned is the age at which an unfinished file's writer must have died.
	abandoned = time.Minute
)

// formatOf returns 0 for a file that is no finished segment.
func formatOf(name string) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(filepath.Ext(name), ".v"))
	return n
}

// open returns the segments. It drops those that are damaged or of an earlier format.
func (x *Index) open() (segments []*segment) {
	for name, data := range x.unsaved {
		if x.save(name, data) != nil {
			break
		}
		delete(x.unsaved, name)
	}
	// One that goes between the listing and the opening was merged into one that is not listed yet.
	for seen, again := map[string]bool{}, true; again; {
		again = false
		entries, _ := os.ReadDir(x.Dir)
		for _, entry := range entries {
			name := entry.Name()
			if seen[name] || x.dropped[name] || formatOf(name) > format {
				continue
			}
			seen[name] = true
			if formatOf(name) < format {
				if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandoned {
					x.drop(name)
				}
				continue
			}
			switch s, err := x.openFile(name); {
			case err == nil:
				segments = append(segments, s)
			case errors.Is(err, errDamaged):
				x.drop(name)
			case errors.Is(err, fs.ErrNotExist):
				again = true
			}
		}
	}
	for name, data := range x.unsaved {
		segments = append(segments, inMemory(name, data))
	}
	return segments
}

func (x *Index) openFile(name string) (s *segment, err error) {
	f, err := os.Open(filepath.Join(x.Dir, name))
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err == nil {
		s, err = openSegment(name, f, info.Size())
	}
	if err != nil {
		f.Close()
	}
	return s, err
}

func inMemory(name string, data []byte) *segment {
	s, _ := openSegment(name, bytes.NewReader(data), int64(len(data))) // it has just been encoded
	return s
}

// publish makes a segment of what a builder has, or returns nil if that is nothing.
func (x *Index) publish(b *builder) *segment {
	if len(b.pieces) == 0 {
		return nil
	}
	name, data := fmt.Sprintf("%016x-%s.v%d", time.Now().UnixNano(), strings.ToLower(rand.Text()[:6]), format), b.encode()
	if x.save(name, data) != nil {
		if x.unsaved == nil {
			x.unsaved = map[string][]byte{}
		}
		x.unsaved[name] = data
	}
	// A process that deleted one of these logs meanwhile may have pruned too early to see the file.
	if slices.ContainsFunc(b.pieces, func(p piece) bool { _, err := os.Stat(x.Log(p.id)); return err != nil }) {
		x.drop(name)
	}
	return inMemory(name, data)
}

func (x *Index) save(name string, data []byte) error {
	path := filepath.Join(x.Dir, name)
	err := errors.Join(os.MkdirAll(x.Dir, 0o700), os.WriteFile(path+".new", data, 0o600))
	if err == nil {
		err = os.Rename(path+".new", path)
	}
	if err != nil {
		os.Remove(path + ".new")
	}
	return err
}

func (x *Index) drop(name string) {
	delete(x.unsaved, name)
	if err := os.Remove(filepath.Join(x.Dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		if x.dropped == nil {
			x.dropped = map[string]bool{}
		}
		x.dropped[name] = true
	}
}

// dropForeign removes the files whose words cannot be taken out: unfinished ones, and those
// of another format. It also tries again those that would not go.
func (x *Index) dropForeign() {
	entries, _ := os.ReadDir(x.Dir)
	for _, entry := range entries {
		if formatOf(entry.Name()) != format || x.dropped[entry.Name()] {
			x.drop(entry.Name())
		}
	}
}

// tidy writes anew the segments that hold dead pieces, merges small ones, and closes the view.
func (x *Index) tidy(v *view) {
	var due, small []*segment
	for _, s := range v.segments {
		if slices.ContainsFunc(s.pieces, func(p *piece) bool { return !p.live }) {
			due = append(due, s)
		} else if s.size < smallSegment {
			small = append(small, s)
		}
	}
	if len(small)+len(due) > mostSmall {
		due = append(due, small...)
	}
	b := &builder{}
	for _, s := range due {
		if b.absorb(s); b.size >= fullSegment-smallSegment {
			x.publish(b)
			b = &builder{}
		}
	}
	x.publish(b)
	// Windows removes no file that is open.
	for _, s := range v.segments {
		s.close()
	}
	for _, s := range due {
		x.drop(s.name)
	}
}
