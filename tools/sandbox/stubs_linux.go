package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

// A mount needs something to stand on, so a protected path that does not exist
// gets an empty stub while commands run. Stubs are known by their time of change:
// any process can then clear up after one that was killed, and a stub that
// somebody has put to use is a stub no longer.
var stubTime = time.Unix(1, 0)

func isStub(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.ModTime().Equal(stubTime) && (info.IsDir() || info.Size() == 0 && info.Mode().IsRegular())
}

// placeStubs stands in for protected paths and writable folders that are missing.
// A writable file gets one only from a command that names it, because an empty
// source file breaks a build.
func (c *Cmd) placeStubs() error {
	l := c.layout
	for _, r := range l.rules {
		wanted := r.access == protected || r.access == writable && (r.folder || c.names(r.path))
		if !wanted || disk.Exists(r.path) && !isStub(r.path) {
			continue
		}
		switch err := c.placeStub(r); {
		case err == nil || r.access != protected:
		case errors.Is(err, syscall.EROFS) || errors.Is(err, fs.ErrPermission):
			// A command cannot create it either, unless it first changes a mode.
			l.fixed = append(l.fixed, fixture{path: r.path})
		default:
			return named(r.path, err)
		}
	}
	return nil
}

func (c *Cmd) names(path string) bool {
	return slices.ContainsFunc(c.argv, func(arg string) bool { return strings.Contains(arg, filepath.Base(path)) })
}

func (c *Cmd) placeStub(r rule) error {
	chain := []string{r.path}
	for dir := filepath.Dir(r.path); dir != "/" && (!disk.Exists(dir) || isStub(dir)); dir = filepath.Dir(dir) {
		chain = append(chain, dir)
	}
	// Removing a stub would lift the mount on it in every sandbox, so each holds
	// a shared lock on the folder above and the last to end clears up.
	lock, err := openExact(filepath.Dir(chain[len(chain)-1]))
	if err != nil {
		return err
	}
	c.atEnd(func() {
		if syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
			removeStubs(chain)
		}
		lock.Close()
	})
	for tries := 0; syscall.Flock(int(lock.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) == syscall.EWOULDBLOCK; tries++ {
		if tries == 1000 {
			return phrase.Errorf("another process keeps its folder locked")
		}
		time.Sleep(time.Millisecond)
	}
	return makeStubs(chain, r.folder)
}

// makeStubs creates chain[0] and its missing parents, which are the rest.
func makeStubs(chain []string, folder bool) error {
	for i, path := range slices.Backward(chain) {
		parent, err := openFolder(filepath.Dir(path))
		if err != nil {
			return err
		}
		defer parent.Close()
		name := filepath.Base(path)
		if i > 0 || folder {
			err = parent.Mkdir(name, 0o777)
		} else if f, createErr := parent.OpenFile(name, os.O_CREATE|os.O_EXCL, 0o666); createErr == nil {
			err = f.Close()
		} else {
			err = createErr
		}
		if err == nil {
			defer parent.Chtimes(name, stubTime, stubTime) // last, since making a child changes it
		} else if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func removeStubs(chain []string) {
	for _, path := range slices.DeleteFunc(chain, func(path string) bool { return !isStub(path) }) {
		if parent, err := openFolder(filepath.Dir(path)); err == nil {
			parent.Remove(filepath.Base(path))
			parent.Close()
		}
	}
}
