package disk

import (
	"math"

	"golang.org/x/sys/windows"
)

// Free returns the bytes that are left on a folder's disk. Where that is unknown, it is plenty.
func Free(dir string) int64 {
	var free uint64
	if name, err := windows.UTF16PtrFromString(dir); err != nil || windows.GetDiskFreeSpaceEx(name, &free, nil, nil) != nil {
		return math.MaxInt64
	}
	return int64(free)
}
