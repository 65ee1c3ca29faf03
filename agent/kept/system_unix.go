//go:build unix

package kept

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// noWait keeps the opening of a pipe from blocking.
const noWait = syscall.O_NONBLOCK

// ownerOf returns nil for the user that this process runs as.
func ownerOf(info fs.FileInfo) *owner {
	if stat := info.Sys().(*syscall.Stat_t); int(stat.Uid) != os.Geteuid() {
		return &owner{int(stat.Uid), int(stat.Gid)}
	}
	return nil
}

// syncFolder makes the names in a folder durable.
func syncFolder(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
