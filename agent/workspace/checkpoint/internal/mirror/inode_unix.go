//go:build linux || darwin

package mirror

import (
	"io/fs"
	"syscall"
)

// noWait keeps the opening of a pipe from blocking.
const noWait = syscall.O_NONBLOCK

func inode(info fs.FileInfo) (changed int64, number uint64) {
	stat := info.Sys().(*syscall.Stat_t)
	return changeTime(stat), stat.Ino
}

// Owner returns a file's user and group, or -1 where there are none.
func Owner(info fs.FileInfo) (uid, gid int) {
	stat := info.Sys().(*syscall.Stat_t)
	return int(stat.Uid), int(stat.Gid)
}
