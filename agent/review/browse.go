package review

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/conversation"
	"reasonix/agent/refusal"
	"reasonix/tools/disk/textfile"
	"reasonix/tools/sandbox"
)

// PageLines is the most lines that File.Page returns.
const PageLines = 2000

const (
	maxEntries   = 2000
	maxPageBytes = 512 << 10
	maxLineBytes = 16 << 10
)

// File is an open file or folder of the workspace. The caller closes it.
type File struct {
	*os.File
	Info fs.FileInfo
	// Path is relative to the workspace, with slashes and without links.
	Path string

	real     string
	conceals func(realPath string) bool
}

// Entry is one name in a folder.
type Entry struct {
	Name   string
	Folder bool
	Size   int64
}

// Browse opens a file or folder for a person to look at. What the model may not
// read is refused just as if it were not there.
func Browse(c *conversation.Conversation, path string) (*File, error) {
	s, err := c.Setup()
	if err != nil {
		return nil, err
	}
	b, conceals := s.Reader(), s.Concealer()
	missing := refusal.NotFound.Errorf("there is no %s in the workspace, or it may not be read", path)
	p, err := b.Resolve(cmp.Or(path, "."))
	if err != nil || !filepath.IsLocal(p.Display) || conceals(p.Real) {
		return nil, missing
	}
	file, err := b.OpenReal(p.Real)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, sandbox.ErrHidden) {
		return nil, missing
	} else if err != nil {
		return nil, refusal.Invalid.Mark(err)
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return nil, err
	}
	return &File{file, info, filepath.ToSlash(p.Display), p.Real, conceals}, nil
}

// Entries lists a folder, folders first, and counts the names that a long list
// leaves out.
func (f *File) Entries() (entries []Entry, more int, err error) {
	found, err := f.ReadDir(-1)
	if err != nil {
		return nil, 0, refusal.Invalid.Mark(err)
	}
	for _, e := range found {
		if e.Name() != ".git" && !f.conceals(filepath.Join(f.real, e.Name())) {
			entries = append(entries, Entry{Name: e.Name(), Folder: e.IsDir()})
		}
	}
	rank := map[bool]int{false: 1}
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(rank[a.Folder]-rank[b.Folder], strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), strings.Compare(a.Name, b.Name))
	})
	entries, more = entries[:min(len(entries), maxEntries)], max(len(entries)-maxEntries, 0)
	for i, e := range entries {
		if info, err := os.Lstat(filepath.Join(f.real, e.Name)); err == nil {
			entries[i].Size = info.Size()
		}
	}
	return entries, more, nil
}

// Page returns the lines of a text file from the number first on, and the number
// of the line after them, or zero at the end. A very long line is cut, and ends in
// an ellipsis. The error for another kind of file is textfile.ErrBinary.
func (f *File) Page(ctx context.Context, first int) (text string, next int, err error) {
	lines := bufio.NewReaderSize(textfile.NewReader(f), maxLineBytes)
	var page []byte
	for n := 1; ctx.Err() == nil; n++ {
		line, err := lines.ReadSlice('\n')
		if len(line) > 0 && (n >= first+PageLines || len(page) > maxPageBytes) {
			return textfile.Clean(page), n, nil
		}
		if n >= first {
			if page = append(page, line...); err == bufio.ErrBufferFull {
				page = append(page, "…\n"...)
			}
		}
		for err == bufio.ErrBufferFull && ctx.Err() == nil {
			_, err = lines.ReadSlice('\n')
		}
		if err == io.EOF {
			return textfile.Clean(page), 0, nil
		} else if err != nil {
			return "", 0, refusal.Invalid.Mark(err)
		}
	}
	return "", 0, ctx.Err()
}
