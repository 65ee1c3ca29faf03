package kept

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/realpath"
)

var errBlocked = refusal.Conflict.Errorf("is now a link or a file")

// cursor reaches absolute paths one folder at a time, and follows no link: the agent
// may have put one there, even a moment ago. The folders of the last path stay open.
type cursor struct{ open []openFolder }

type openFolder struct {
	path string
	*os.Root
}

// at returns the folder that holds a path, and the path's name in it.
func (c *cursor) at(path rawPath, create bool) (*os.Root, string, error) {
	dir, err := c.enter(filepath.Dir(string(path)), create)
	return dir, filepath.Base(string(path)), err
}

func (c *cursor) enter(path string, create bool) (dir *os.Root, err error) {
	for ; len(c.open) > 0; c.pop() {
		if last := c.open[len(c.open)-1]; last.path == path {
			return last.Root, nil
		} else if realpath.Within(path, last.path) {
			break
		}
	}
	if path == filepath.Dir(path) {
		dir, err = os.OpenRoot(path)
	} else if dir, err = c.enter(filepath.Dir(path), create); err == nil {
		dir, err = step(dir, path, create)
	} else if errors.Is(err, fs.ErrPermission) && realpath.Of(path) == path {
		// A folder such as /home may let us pass but not look.
		dir, err = os.OpenRoot(path)
	}
	if err == nil {
		c.open = append(c.open, openFolder{path, dir})
	}
	return dir, err
}

func step(outer *os.Root, path string, create bool) (*os.Root, error) {
	name := filepath.Base(path)
	seen, err := outer.Lstat(name)
	if create && errors.Is(err, fs.ErrNotExist) {
		// A new folder is as private as the one around it.
		if seen, err = outer.Stat("."); err == nil {
			err = outer.Mkdir(name, seen.Mode().Perm()|0o700)
		}
		if err == nil {
			own(outer, name, ownerOf(seen))
			seen, err = outer.Lstat(name)
		}
	}
	if err != nil {
		return nil, err
	}
	if seen.IsDir() {
		dir, err := outer.OpenRoot(name)
		if err != nil {
			return nil, err
		}
		if opened, err := dir.Stat("."); err == nil && os.SameFile(seen, opened) {
			return dir, nil
		}
		dir.Close()
	}
	return nil, phrase.Errorf("the folder %s %w; move that away first", path, errBlocked)
}

var errReplaced = errors.New("it was replaced just now")

// openSeen opens the very file that was seen, and not a link put in its place.
func openSeen(dir *os.Root, name string, seen fs.FileInfo) (*os.File, error) {
	file, err := dir.OpenFile(name, os.O_RDONLY|noWait, 0)
	if err != nil {
		return nil, err
	}
	if opened, err := file.Stat(); err != nil || !os.SameFile(seen, opened) {
		file.Close()
		return nil, errReplaced
	}
	return file, nil
}

func (c *cursor) pop() {
	c.open[len(c.open)-1].Close()
	c.open = c.open[:len(c.open)-1]
}

func (c *cursor) close() {
	for len(c.open) > 0 {
		c.pop()
	}
}

// absent reports whether an error means that nothing is at a path.
func absent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, errBlocked) }

// own keeps a server that runs as root from taking files from their owner.
func own(dir *os.Root, name string, o *owner) {
	if o != nil && os.Geteuid() == 0 {
		dir.Lchown(name, o.User, o.Group)
	}
}
