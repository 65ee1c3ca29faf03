package kept

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
)

// MaxShown is the size of the largest content that a Side holds.
const MaxShown = 2 << 20

// Type is what a path holds. It is empty for nothing.
type Type string

// The types. Their values are stored.
const (
	File   Type = "file"
	Link   Type = "link"
	Folder Type = "folder"
	// other is a socket, pipe or device, which holds nothing to keep.
	other Type = "other"
)

// Side is what a path holds at one time.
type Side struct {
	Type Type
	Mode fs.FileMode
	Size int64
	// Content is a file's, or a link's target. It is nil if that is too large or cannot be read.
	Content []byte
}

// Comparison is a path as it is now, and as a restore would leave it.
type Comparison struct {
	Path      string
	Now, Kept Side
	// Same says that a restore would not change it.
	Same bool
	// Twin is the workspace's side, for a path of a worktree that is gone.
	Twin *Side
}

// Compare shows the first of an entry's files, links and empty folders, but not git's
// own, and counts the rest.
func (s *Store) Compare(ctx context.Context, id string, most int, show func(Comparison)) (rest int, err error) {
	r, err := s.load(entriesDir, id, true)
	if err != nil {
		return 0, err
	}
	filled := map[string]bool{}
	for _, n := range r.Nodes {
		filled[filepath.Dir(string(n.Path))] = true
	}
	nodes := slices.DeleteFunc(r.Nodes, func(n node) bool {
		return n.Left || n.Plain || r.inRepo(string(n.Path)) || n.Sum == "" && filled[string(n.Path)]
	})
	gone := r.Folder != "" && peek(rawPath(r.Folder)).Type == ""
	for _, n := range nodes[:min(most, len(nodes))] {
		if ctx.Err() != nil {
			break
		}
		c := s.compare(n)
		if name := r.Name(c.Path); gone && name != c.Path {
			c.Twin = new(peek(rawPath(filepath.Join(r.Workspace, name))))
		}
		show(c)
	}
	return max(len(nodes)-most, 0), ctx.Err()
}

func (s *Store) compare(n node) Comparison {
	c := Comparison{Path: string(n.Path), Now: peek(n.Path), Kept: Side{Type: n.Type, Mode: n.Mode, Size: n.Size}}
	if text, merged := s.byLine(n); merged {
		c.Kept = Side{File, c.Now.Mode, int64(len(text)), []byte(text)}
	} else if n.Sum != "" && n.Size <= MaxShown {
		c.Kept.Content, _ = s.read(n.Sum) // A restore says what is wrong with it.
	}
	if n.After != nil && c.Kept.Type == c.Now.Type {
		c.Kept.Mode = c.Now.Mode
	}
	c.Same = c.Now.Type == c.Kept.Type && c.Now.Mode == c.Kept.Mode && bytes.Equal(c.Now.Content, c.Kept.Content) && (n.Type != File || c.Now.Content != nil)
	return c
}

// peek reads a path without following any link.
func peek(path rawPath) Side {
	var c cursor
	defer c.close()
	dir, name, err := c.at(path, false)
	if err != nil {
		return Side{}
	}
	info, err := dir.Lstat(name)
	switch {
	case err != nil:
		return Side{}
	case info.IsDir():
		return Side{Type: Folder, Mode: info.Mode() & modeBits}
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := dir.Readlink(name)
		return Side{Type: Link, Content: []byte(target)}
	}
	side := Side{Type: File, Mode: info.Mode() & modeBits, Size: info.Size()}
	if file, err := openSeen(dir, name, info); err == nil {
		if info.Mode().IsRegular() && side.Size <= MaxShown {
			side.Content, _ = io.ReadAll(io.LimitReader(file, MaxShown))
		}
		file.Close()
	}
	return side
}
