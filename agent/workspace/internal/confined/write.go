package confined

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// Draft is where Place begins. The name is fixed so that what a kill leaves can be cleared up.
const Draft = ".reasonix-draft"

// Place puts a file, a link or an empty folder at a name in one step. A link's content
// is its target.
func Place(dir *os.Root, name string, mode fs.FileMode, content io.Reader) error {
	dir.Remove(Draft)
	err := create(dir, Draft, mode, content)
	if err == nil {
		if !adopt(dir, Draft, name) {
			adopt(dir, Draft, ".")
		}
		err = dir.Rename(Draft, name)
	}
	if err != nil {
		dir.Remove(Draft)
	}
	return err
}

func create(dir *os.Root, name string, mode fs.FileMode, content io.Reader) error {
	switch {
	case mode.IsDir():
		return dir.Mkdir(name, 0o700)
	case mode&fs.ModeSymlink != 0:
		target, err := io.ReadAll(content)
		return errors.Join(err, dir.Symlink(string(target), name))
	}
	file, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Chmod(mode), file.Close())
}

// adopt gives name to the owner of like, and reports whether like exists. A server that runs
// as root must not take files from their owner.
func adopt(dir *os.Root, name, like string) bool {
	info, err := dir.Lstat(like)
	if err != nil {
		return false
	}
	if uid, gid := owner(info); os.Geteuid() == 0 && uid > 0 {
		dir.Lchown(name, uid, gid)
	}
	return true
}
