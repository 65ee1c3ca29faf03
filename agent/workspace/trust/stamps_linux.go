package trust

import "golang.org/x/sys/unix"

func stampsOf(path string) stamps {
	var x unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BASIC_STATS|unix.STATX_BTIME, &x) == nil {
		nano := func(t unix.StatxTimestamp) int64 { return t.Sec*1e9 + int64(t.Nsec) }
		return stamps{nano(x.Btime), nano(x.Ctime), nano(x.Mtime)}
	}
	var s unix.Stat_t // some containers refuse statx
	unix.Lstat(path, &s)
	return stamps{0, s.Ctim.Nano(), s.Mtim.Nano()}
}

// fileClock reads the clock that stamps files, which lags behind time.Now.
func fileClock() int64 {
	var now unix.Timespec
	unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &now)
	return now.Nano()
}
