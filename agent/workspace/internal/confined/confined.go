// Package confined opens what lies in a folder that commands can write to. They may
// have put a link, a pipe or a device at any name, and Reasonix runs outside the sandbox.
package confined

import (
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"reasonix/providers/phrase"
)

// ErrBlocked says that a file or a link stands where a path needs a folder.
var ErrBlocked = phrase.Errorf("a part of its path is not a folder")

// Folder opens the folder rel, making it if asked to. It follows no link, not even one
// within root: that could lead into .git or a hidden folder.
func Folder(root *os.Root, rel string, create bool) (*os.Root, error) {
	dir, err := root.OpenRoot(".")
	for name := range strings.SplitSeq(rel, "/") {
		if err != nil || rel == "." {
			break
		}
		outer := dir
		if create && outer.Mkdir(name, 0o777) == nil { // Entering it tells whether a failure mattered.
			adopt(outer, name, ".")
		}
		dir, err = Enter(outer, name)
		outer.Close()
	}
	return dir, err
}

// Enter is Folder for one name.
func Enter(outer *os.Root, name string) (*os.Root, error) {
	named, err := outer.Lstat(name)
	if err != nil {
		return nil, err
	}
	if !named.IsDir() {
		return nil, ErrBlocked
	}
	dir, err := outer.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	if opened, err := dir.Stat("."); err != nil || !os.SameFile(named, opened) {
		dir.Close()
		return nil, ErrBlocked
	}
	return dir, nil
}

// Open opens a regular file, and returns what is known of it.
func Open(root *os.Root, name string) (*os.File, fs.FileInfo, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|noWait, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	return file, info, nil
}

// Read returns a regular file of up to limit bytes.
func Read(root *os.Root, name string, limit int64) (string, error) {
	file, info, err := Open(root, name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info.Size() > limit {
		return "", &fs.PathError{Op: "read", Path: name, Err: fs.ErrInvalid}
	}
	var text strings.Builder
	text.Grow(int(info.Size()))
	_, err = io.CopyBuffer(&text, io.LimitReader(file, limit), make([]byte, min(info.Size()+1, 256<<10)))
	return text.String(), err
}

// Names lists a folder, in no order.
func Names(root *os.Root, rel string) ([]string, error) {
	folder, err := root.OpenFile(rel, os.O_RDONLY|noWait, 0)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Readdirnames(-1)
}

// Info is what the system says of a name, without following a link.
type Info struct {
	Mode  fs.FileMode
	Size  int64
	Stamp Stamp
	// Linked says that the file has other names.
	Linked bool
}

// Stamp tells, without reading a file, whether it is as it was. Programs can set the
// time of modification, but not that of the inode's last change.
type Stamp struct {
	Modified, Changed int64
	Inode             uint64
}

// Racy reports whether the file system's clock may not have ticked since the stamp, so
// that a change after now could leave it as it is.
func (s Stamp) Racy(now time.Time) bool {
	tick := 50 * time.Millisecond
	if s.Changed%int64(time.Millisecond) == 0 {
		tick = 2 * time.Second // FAT, HFS+ and some network file systems
	}
	return now.Sub(time.Unix(0, s.Changed)) < tick
}

const modeBits = fs.ModeType | fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// Describe restates the result of a stat.
func Describe(info fs.FileInfo) Info {
	described := Info{Mode: info.Mode() & modeBits, Size: info.Size(), Stamp: Stamp{Modified: info.ModTime().UnixNano()}}
	described.addInode(info)
	return described
}

// List describes what a folder holds, in no order. It is empty at any failure.
func List(dir *os.Root) []fs.FileInfo {
	file, err := dir.Open(".")
	if err != nil {
		return nil
	}
	defer file.Close()
	infos, _ := file.Readdir(-1)
	return infos
}
