// Package finder finds a project's files by a few letters of their paths. It holds the
// paths in memory while they are being asked for, and reads them again in the background.
package finder

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"reasonix/tools/disk"
	"reasonix/tools/walk"
)

const (
	maxFiles = 1_000_000
	// A tree that can be read within quick is read for every question. A larger one is
	// answered from the last reading, and read for at most one part in idleShare of the time.
	quick     = 40 * time.Millisecond
	idleShare = 5
	// forgetAfter is how long the paths stay in memory when nobody asks.
	forgetAfter = 15 * time.Minute
)

// Finder is safe for concurrent use. The zero value is ready.
type Finder struct {
	mu    sync.Mutex
	trees map[string]*tree
}

// tree is guarded by the finder's mutex.
type tree struct {
	// files is nil before the first reading, and is never changed in place.
	files []file
	read  time.Time
	took  time.Duration
	// reading is closed when the reading under way ends, and nil if there is none.
	reading chan struct{}
	forget  *time.Timer
}

// Find returns the best matches for a query among the files under the real path root, less
// those that are ignored or concealed. An empty query finds none, but gets the tree ready.
func (f *Finder) Find(ctx context.Context, root, query string, most int, conceals func(realPath string) bool) (paths []string) {
	t, reading := f.refresh(root, conceals)
	if query == "" {
		return nil
	}
	if reading != nil {
		select {
		case <-reading:
		case <-ctx.Done():
			return nil
		}
	}
	f.mu.Lock()
	files := t.files
	f.mu.Unlock()
	for path := range ranked(files, query) {
		// The rules and the disk may both have changed since the reading.
		if real := filepath.Join(root, path); !conceals(real) && disk.Exists(real) {
			if paths = append(paths, path); len(paths) >= most {
				break
			}
		}
	}
	return paths
}

// refresh starts a reading if one is due, and returns its end if that is worth waiting for.
func (f *Finder) refresh(root string, conceals func(string) bool) (t *tree, wait <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if t = f.trees[root]; t == nil {
		t = &tree{forget: time.AfterFunc(forgetAfter, func() {
			f.mu.Lock()
			defer f.mu.Unlock()
			delete(f.trees, root)
		})}
		if f.trees == nil {
			f.trees = map[string]*tree{}
		}
		f.trees[root] = t
	}
	t.forget.Reset(forgetAfter)
	if t.reading == nil && (t.took < quick || time.Since(t.read) > idleShare*t.took) {
		t.reading = make(chan struct{})
		go func() {
			began := time.Now()
			files := list(root, conceals)
			f.mu.Lock()
			defer f.mu.Unlock()
			close(t.reading)
			t.files, t.read, t.took, t.reading = files, time.Now(), time.Since(began), nil
		}()
	}
	if t.took < quick {
		return t, t.reading
	}
	return t, nil
}

// list uses one core, and leaves the others to the questions that come meanwhile.
func list(root string, conceals func(string) bool) (files []file) {
	options := walk.Options{Top: root, Skip: func(e walk.Entry) bool { return e.IsDir() && conceals(e.Path) }}
	// What cannot be listed simply has nothing to find.
	walk.Ordered(context.Background(), root, options, func(e walk.Entry) error {
		if !e.IsDir() {
			files = append(files, newFile(e.Rel))
		}
		if len(files) >= maxFiles {
			return fs.SkipAll
		}
		return nil
	})
	return slices.Clip(files)
}
