//go:build !linux && !darwin

package trust

import (
	"os"
	"time"
)

// stampsOf has only the modification time here. Commands run unconfined on these
// systems, so a time that they cannot set would protect no more.
func stampsOf(path string) stamps {
	info, err := os.Lstat(path)
	if err != nil {
		return stamps{}
	}
	return stamps{changed: info.ModTime().UnixNano(), modified: info.ModTime().UnixNano()}
}

// fileClock returns a moment no later than the stamp of the next file written.
func fileClock() int64 { return time.Now().Add(-20 * time.Millisecond).UnixNano() }
