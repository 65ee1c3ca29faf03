package files

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"reasonix/tools/sandbox"
)

// ErrChanged is the error of a write that someone else's came before.
var ErrChanged = errors.New("was changed by someone else in the meantime")

// swapping makes the last check and the swap one step for all conversations.
var swapping sync.Mutex

// save puts the new content in place by renaming, so that a reader or a crash
// finds all of the old file or all of the new. The note is for the model.
func (r request) save(c change) (note string, err error) {
	return c.swap(r.Boundary, func() bool { return r.stillApplies(c) })
}

func (c change) swap(b *sandbox.Boundary, stillApplies func() bool) (note string, err error) {
	dir, err := b.OpenParent(c.path)
	if err != nil {
		return "", err
	}
	defer dir.Close()
	name, draft := filepath.Base(c.path.Real), ".reasonix-"+rand.Text()[:12]
	defer dir.Remove(draft)
	err = c.writeDraft(dir, draft, name)

	swapping.Lock()
	defer swapping.Unlock()
	if !stillApplies() {
		return "", ErrChanged
	}
	if err == nil {
		err = dir.Rename(draft, name)
	}
	// Some files can be written but not replaced: another user's, one in a folder
	// that is not writable, or one mounted into a container.
	if c.old != nil && (errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EBUSY)) {
		return "", c.overwrite(dir, name)
	}
	// Writing through a hard link would reach files elsewhere, such as a package
	// manager's shared store, that nobody agreed to change.
	if c.old != nil && hardLinked(c.old.info) {
		note = " It was hard-linked; its other names keep the old content."
	}
	return note, err
}

func (c change) writeDraft(dir *os.Root, draft, name string) error {
	mode := fs.FileMode(0o666)
	if c.old != nil {
		mode = 0o600
	}
	file, err := dir.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err = file.Write(c.raw); err == nil && c.old != nil {
		err = copyAttributes(file, c.old.info, filepath.Join(dir.Name(), name))
	}
	return finish(file, err)
}

// stillApplies reports whether the file is as it was when the change was worked
// out, which may have been long before a person approved it.
func (r request) stillApplies(c change) bool {
	now, err := r.load(c.path, c.encoding)
	if c.old == nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	return err == nil && now.hash == c.old.hash && now.info.Mode() == c.old.info.Mode()
}

// overwrite writes in place. What the file gains goes first, so that a full disk
// is met before any old byte is lost.
func (c change) overwrite(dir *os.Root, name string) error {
	file, err := dir.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if info, err := file.Stat(); err != nil || !os.SameFile(info, c.old.info) {
		return finish(file, ErrChanged)
	}
	shared, size := min(len(c.old.raw), len(c.raw)), len(c.old.raw)
	if _, err = file.WriteAt(c.raw[shared:], int64(shared)); err == nil {
		_, err = file.WriteAt(c.raw[:shared], 0)
		size = len(c.raw)
	}
	return finish(file, cmp.Or(err, file.Truncate(int64(size))))
}

func finish(file *os.File, err error) error {
	if err == nil {
		err = file.Sync()
	}
	return cmp.Or(err, file.Close())
}
