package mirror

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"time"
)

// Gap is why the mirror holds no copy of something.
type Gap uint8

// The gaps. Their numbers are stored.
const (
	Ignored    Gap = iota + 1 // by .gitignore, or as a dependency
	Repository                // .git and its like
	Huge                      // over MaxFile
	Postponed                 // there was no room or no time
	Unreadable                // or neither file, folder nor link
)

// MaxFile is the size of the largest file that is copied.
const MaxFile = 32 << 20

// State is what a path held at one time. The zero value is nothing.
type State struct {
	Exists bool        `json:"exists,omitzero"`
	Mode   fs.FileMode `json:"mode,omitzero"`
	Gap    Gap         `json:"gap,omitzero"`
	// Size and Sum describe a file's content or a link's target, and Offset is
	// where a pack holds it.
	Size   int64 `json:"size,omitzero"`
	Sum    Sum   `json:"sum,omitzero"`
	Offset int64 `json:"offset,omitzero"`
}

// Same reports whether two states are alike, wherever their copies are.
func (s State) Same(other State) bool {
	s.Offset = other.Offset
	return s == other
}

// HasContent reports whether s is a file or link of which there is a copy.
func (s State) HasContent() bool { return s.Exists && s.Gap == 0 && !s.Mode.IsDir() }

// Sum is a SHA-256 hash.
type Sum [sha256.Size]byte

// MarshalText gives the hash in hexadecimal.
func (s Sum) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, s[:]), nil }

// UnmarshalText reverses MarshalText.
func (s *Sum) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(s)) {
		return errors.New("a hash of the wrong length")
	}
	_, err := hex.Decode(s[:], text)
	return err
}

// stamp tells, without reading a file, whether it is as it was. Programs can set
// the time of modification, but not that of the inode's last change.
type stamp struct {
	Modified, Changed int64
	Inode             uint64
}

// entry is what the manifest holds for a path.
type entry struct {
	State
	Stamp stamp
	// Racy marks a file read so soon after a change that another could have
	// followed under the same stamp.
	Racy bool
}

// describe returns a path's entry as far as it is known without reading it.
func describe(info fs.FileInfo) entry {
	e := entry{State: State{Exists: true, Mode: info.Mode() & (fs.ModeType | fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky)}}
	e.Stamp.Modified = info.ModTime().UnixNano()
	e.Stamp.Changed, e.Stamp.Inode = inode(info)
	switch {
	case info.IsDir():
		return e
	case !info.Mode().IsRegular() && info.Mode()&fs.ModeSymlink == 0:
		e.Gap = Unreadable
	case info.Size() > MaxFile:
		e.Gap = Huge
	default:
		e.Gap = Postponed
	}
	e.Size = info.Size()
	return e
}

// matches reports whether a fresh description shows no sign of change.
func (e entry) matches(fresh entry) bool {
	if e.Exists != fresh.Exists || e.Mode != fresh.Mode {
		return false
	}
	if e.Mode.IsDir() || e.Gap == Repository {
		return e.Gap == fresh.Gap && e.Sum == fresh.Sum
	}
	return e.Stamp == fresh.Stamp && e.Size == fresh.Size
}

// racy reports whether the file system's clock may not have ticked since.
func (s stamp) racy(now time.Time) bool {
	tick := 50 * time.Millisecond
	if s.Changed%int64(time.Millisecond) == 0 {
		tick = 2 * time.Second // FAT, HFS+ and some network file systems
	}
	return now.Sub(time.Unix(0, s.Changed)) < tick
}
