package pathglob

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"
	"time"

	"reasonix/providers/phrase"
)

const (
	// settled is how old a change must be before a later one is sure to bear another
	// time, on the coarsest file system.
	settled = 2 * time.Second
	// maxFolders bounds one search, and what a Lister remembers.
	maxFolders = 100_000
)

// Unchanged reports whether what was read at a time, when the file looked as it did
// before, still holds.
func Unchanged(before, now fs.FileInfo, read time.Time) bool {
	return before != nil && os.SameFile(before, now) && before.ModTime().Equal(now.ModTime()) &&
		before.Size() == now.Size() && before.Mode() == now.Mode() && read.Sub(now.ModTime()) > settled
}

// Entry is a name in a folder.
type Entry struct {
	Name string
	Type fs.FileMode
}

// Lister remembers folders. The zero value is ready, and safe for concurrent use.
type Lister struct {
	mu      sync.Mutex
	folders map[string]listing
}

type listing struct {
	info    fs.FileInfo
	read    time.Time
	entries []Entry
}

// List returns a folder's entries in order of name. Callers must not change them.
func (l *Lister) List(dir string) ([]Entry, error) {
	// The final dot fails for a folder that can be listed but not entered.
	info, err := os.Stat(dir + string(filepath.Separator) + ".")
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	known := l.folders[dir]
	l.mu.Unlock()
	if Unchanged(known.info, info, known.read) {
		return known.entries, nil
	}
	known = listing{info: info, read: time.Now()}
	found, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, e := range found {
		known.entries = append(known.entries, Entry{e.Name(), e.Type()})
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.folders == nil || len(l.folders) > maxFolders {
		l.folders = map[string]listing{}
	}
	l.folders[dir] = known
	return known.entries, nil
}

// Expand returns what a pattern matches now, and the folders that could hold a match
// but cannot be looked into. It enters no link and no git folder.
func (l *Lister) Expand(p Pattern) (found []string, err error) {
	queue := []string{""}
	for i := 0; i < len(queue); i++ {
		if i == maxFolders {
			return nil, phrase.Errorf("%s reaches into more than %d folders; name a folder further down", filepath.Join(p.Base, p.Glob), maxFolders)
		}
		dir := filepath.Join(p.Base, queue[i])
		entries, err := l.List(dir)
		if errors.Is(err, fs.ErrPermission) {
			found = append(found, dir)
		}
		for _, e := range entries {
			switch rel := path.Join(queue[i], e.Name); {
			case p.matches(rel):
				found = append(found, filepath.Join(dir, e.Name))
			case e.Type.IsDir() && e.Name != ".git" && p.mayHold(rel):
				queue = append(queue, rel)
			}
		}
	}
	return found, nil
}
