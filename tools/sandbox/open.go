package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"reasonix/providers/phrase"
)

var (
	errMoved   = phrase.Errorf("it was moved or replaced by a link while being opened; try again")
	errSpecial = phrase.Errorf("not a regular file or a folder")
)

// Open opens a regular file or a folder for reading. The Path is valid whenever
// the name resolved, so also when the error wraps fs.ErrNotExist.
func (b *Boundary) Open(name string) (*os.File, Path, error) {
	p, err := b.Resolve(name)
	if err != nil {
		return nil, p, err
	}
	f, err := openExact(p.Real)
	return f, p, named(p.Display, err)
}

// OpenReal is a cheaper Open for a real path met in the walk of a tree. It fails
// if any part of the path is a link.
func (b *Boundary) OpenReal(realPath string) (*os.File, error) {
	if b.Hides(realPath) {
		return nil, named(realPath, ErrHidden)
	}
	f, err := openExact(realPath)
	return f, named(realPath, err)
}

// OpenParent opens the folder that holds p, creating it if need be, so that no
// link swapped in since Resolve can redirect a write. The caller has authorized
// the write. It should create a new file in the folder and rename that to
// filepath.Base(p.Real), which follows no link either.
func (b *Boundary) OpenParent(p Path) (*os.Root, error) {
	// Making the folders must not bring back a workspace that someone has removed.
	if err := b.checkWorkspace(); err != nil {
		return nil, err
	}
	if p.Protected {
		return nil, named(p.Display, ErrProtected)
	}
	root, err := openFolder(filepath.Dir(p.Real))
	return root, named(p.Display, err)
}

// openExact opens the file at a path that is free of links, and no other.
func openExact(path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|openWithoutWaiting, 0)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		err = errSpecial
	}
	if err == nil {
		err = confirm(f, path)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// openFolder is openExact for a folder, which it creates with its parents.
func openFolder(dir string) (*os.Root, error) {
	// The final dot makes a FIFO in the folder's place fail instead of block.
	root, err := os.OpenRoot(dir + string(filepath.Separator) + ".")
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		root, err = makeFolder(dir)
	}
	if err != nil {
		return nil, err
	}
	f, err := root.Open(".")
	if err == nil {
		err = confirm(f, dir)
		f.Close()
	}
	if err != nil {
		root.Close()
		return nil, err
	}
	return root, nil
}

func makeFolder(dir string) (*os.Root, error) {
	parent, err := openFolder(filepath.Dir(dir))
	if err != nil {
		return nil, err
	}
	defer parent.Close()
	if err := parent.Mkdir(filepath.Base(dir), 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return os.OpenRoot(dir + string(filepath.Separator) + ".")
}

// confirm asks the system where an open file really is.
func confirm(f *os.File, want string) error {
	got, err := pathOf(f)
	if err != nil {
		return err
	}
	// Linux adds this mark to a file that was replaced after it was opened.
	if !samePath(got, want) && got != want+" (deleted)" {
		return errMoved
	}
	return nil
}

// named puts the name that the model knows in place of the host's.
func named(name string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}
