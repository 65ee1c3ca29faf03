package mirror

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"

	"reasonix/agent/workspace/internal/confined"
)

// Gap is why the mirror holds no copy of something.
type Gap uint8

// The gaps. Their numbers are stored.
const (
	Generated  Gap = iota + 1 // a folder of dependencies or build products
	Repository                // .git and its like
	Huge                      // over MaxFile
	Postponed                 // there was no room
	Unreadable                // or neither file, folder nor link
	hidden                    // not even named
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

// entry is what the manifest holds for a name in a folder.
type entry struct {
	name string
	State
	stamp confined.Stamp
	// racy marks a file read so soon after a change that another could have followed
	// under the same stamp.
	racy, linked bool
	// lent is set while the Lender has the only copy: it is the length of an id in Sum.
	lent uint8
}

// describe returns an entry as far as it is known without reading the file.
func describe(name string, info confined.Info) entry {
	e := entry{name: name, State: State{Exists: true, Mode: info.Mode}, stamp: info.Stamp, linked: info.Linked}
	switch {
	case info.Mode.IsDir():
		return e
	case !info.Mode.IsRegular() && info.Mode&fs.ModeSymlink == 0:
		e.Mode, e.Gap = fs.ModeIrregular, Unreadable
	case info.Size > MaxFile:
		e.Gap = Huge
	default:
		e.Gap = Postponed
	}
	e.Size = info.Size
	return e
}

// matches reports whether a fresh description shows no sign of change.
func (e *entry) matches(fresh *entry) bool {
	if e.Exists != fresh.Exists || e.Mode != fresh.Mode || (e.Gap == hidden) != (fresh.Gap == hidden) {
		return false
	}
	if e.Mode.IsDir() {
		return e.Gap == fresh.Gap && (e.Gap != Generated || e.stamp == fresh.stamp)
	}
	return e.stamp == fresh.stamp && e.Size == fresh.Size
}

// current reports whether an entry needs no work, given a fresh description.
func (e *entry) current(fresh *entry) bool {
	return e.matches(fresh) && !e.racy && e.Gap != Postponed
}
