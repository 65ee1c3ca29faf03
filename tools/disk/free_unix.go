//go:build !windows

package disk

import (
	"math"
	"syscall"
)

// Free returns the bytes that are left on a folder's disk. Where that is unknown, it is plenty.
func Free(dir string) int64 {
	var fs syscall.Statfs_t
	if syscall.Statfs(dir, &fs) != nil || fs.Blocks == 0 {
		return math.MaxInt64
	}
	return int64(fs.Bavail) * int64(fs.Bsize)
}
