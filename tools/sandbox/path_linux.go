package sandbox

import (
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"reasonix/providers/phrase"
)

const openWithoutWaiting = syscall.O_NONBLOCK | syscall.O_NOCTTY | syscall.O_NOFOLLOW

// pathOf returns the real path of an open file.
func pathOf(f *os.File) (string, error) {
	path, err := os.Readlink("/proc/self/fd/" + strconv.Itoa(int(f.Fd())))
	if err != nil {
		return "", phrase.Errorf("the sandbox needs /proc to be mounted: %v", err)
	}
	return path, nil
}

// spelling returns the one name of a path that is free of links.
func spelling(path string) string { return path }

// birth returns when a file was made, if its file system records that.
func birth(path string) (time.Time, bool) {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &stat)
	return time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec)), err == nil && stat.Mask&unix.STATX_BTIME != 0
}
