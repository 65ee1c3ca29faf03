//go:build linux || darwin

package confined

import (
	"io/fs"
	"syscall"
)

// noWait keeps the opening of a pipe from blocking.
const noWait = syscall.O_NONBLOCK

func (i *Info) addInode(info fs.FileInfo) {
	stat := info.Sys().(*syscall.Stat_t)
	i.Stamp.Changed, i.Stamp.Inode, i.Linked = changeTime(stat), stat.Ino, stat.Nlink > 1 && !info.IsDir()
}

func owner(info fs.FileInfo) (uid, gid int) {
	stat := info.Sys().(*syscall.Stat_t)
	return int(stat.Uid), int(stat.Gid)
}
