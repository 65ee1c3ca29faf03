package trust

import (
	"time"

	"golang.org/x/sys/unix"
)

func stampsOf(path string) stamps {
	var s unix.Stat_t
	unix.Lstat(path, &s) // a file that is not there has no times
	return stamps{s.Btim.Nano(), s.Ctim.Nano(), s.Mtim.Nano()}
}

// fileClock returns a moment no later than the stamp of the next file written.
func fileClock() int64 { return time.Now().Add(-time.Millisecond).UnixNano() }
