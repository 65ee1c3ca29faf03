package mirror

import (
	"encoding/binary"
	"io/fs"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"reasonix/agent/workspace/internal/confined"
)

// handle is an open folder. Going through package os would double the time of a large scan.
type handle int

const folderFlags = unix.O_RDONLY | unix.O_DIRECTORY | unix.O_NOFOLLOW | unix.O_CLOEXEC

func handleOf(root *os.Root) (handle, error) {
	file, err := root.Open(".")
	if err != nil {
		return -1, err
	}
	defer file.Close()
	return handle(file.Fd()).enter(".")
}

func (h handle) enter(name string) (handle, error) {
	fd, err := unix.Openat(int(h), name, folderFlags, 0)
	for err == unix.EINTR {
		fd, err = unix.Openat(int(h), name, folderFlags, 0)
	}
	return handle(fd), err
}

func (h handle) close() { unix.Close(int(h)) }

var buffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// list describes all that the folder holds, in no order.
func (h handle) list() (entries []entry, err error) {
	buffer := buffers.Get().(*[32 << 10]byte)
	defer buffers.Put(buffer)
	var names []string
	for n := 1; n != 0; {
		if n, err = unix.Getdents(int(h), buffer[:]); err == nil {
			names = appendNames(names, buffer[:n])
		} else if err != unix.EINTR {
			return nil, err
		}
	}
	entries = make([]entry, 0, len(names))
	var stat unix.Stat_t
	for i := 0; i < len(names); i++ {
		switch err := unix.Fstatat(int(h), names[i], &stat, unix.AT_SYMLINK_NOFOLLOW); err {
		case nil:
			entries = append(entries, describe(names[i], infoOf(&stat)))
		case unix.EINTR:
			i--
		case unix.ENOENT:
		default:
			return nil, err
		}
	}
	return entries, nil
}

// appendNames reads the records of getdents64, with one allocation for all their names.
func appendNames(names []string, records []byte) []string {
	const lengthAt, nameAt = 16, 19
	for text := string(records); len(records) > 0; {
		length, end := int(binary.NativeEndian.Uint16(records[lengthAt:])), nameAt
		for records[end] != 0 {
			end++
		}
		if name := text[nameAt:end]; name != "." && name != ".." {
			names = append(names, name)
		}
		records, text = records[length:], text[length:]
	}
	return names
}

// infoOf says what confined.Describe would.
func infoOf(stat *unix.Stat_t) confined.Info {
	mode := fs.FileMode(stat.Mode & 0o777)
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	for i, bit := range [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if stat.Mode&(0o1000<<i) != 0 {
			mode |= bit
		}
	}
	return confined.Info{Mode: mode, Size: stat.Size, Linked: stat.Nlink > 1 && !mode.IsDir(), Stamp: confined.Stamp{Modified: stat.Mtim.Nano(), Changed: stat.Ctim.Nano(), Inode: stat.Ino}}
}
