//go:build !linux && !darwin

package mirror

import "io/fs"

const noWait = 0

func inode(info fs.FileInfo) (changed int64, number uint64) { return info.ModTime().UnixNano(), 0 }

// Owner returns a file's user and group, or -1 where there are none.
func Owner(fs.FileInfo) (uid, gid int) { return -1, -1 }
