package disk

import (
	"io/fs"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Use keeps Unused, in any process, from running on a folder until done is called. Where
// no lock can be made beside the folder, nothing can be removed either.
func Use(dir string) (done func()) {
	lock := flock.New(dir + ".lock")
	lock.RLock()
	return func() { lock.Close() }
}

// Unused runs a short piece of work unless the folder is in Use, and reports whether it did.
func Unused(dir string, work func() error) bool {
	lock := flock.New(dir + ".lock")
	defer lock.Close()
	free, _ := lock.TryLock()
	return free && work() == nil
}

// Measure returns the bytes in a tree, and when anything in it was last modified. It passes
// over what is removed meanwhile, and stops early once stop returns an error.
func Measure(dir string, stop func() error) (size int64, modified time.Time) {
	filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			if info.ModTime().After(modified) {
				modified = info.ModTime()
			}
			if !entry.IsDir() {
				size += info.Size()
			}
		}
		return stop()
	})
	return size, modified
}
