package mirror

import (
	"cmp"
	"encoding/binary"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// watcher asks inotify which folders have changed. The kernel queues an event before the
// call that caused it returns, so reading the queue to its end misses nothing. Libraries
// deliver from a goroutine, which gives no such moment. A nil watcher has heard nothing.
type watcher struct {
	fd, room int

	mu     sync.Mutex
	broken bool
	// device is the last that was found to be local.
	device uint64
	paths  map[int32]string
	byPath map[string]watch
}

type watch struct {
	id    int32
	inode uint64
}

const events = unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CLOSE_WRITE | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_EXCL_UNLINK

// watches counts those of the whole process.
var watches atomic.Int64

// maxWatches leaves half of the user's watches to their editor and their build tools.
func maxWatches() int {
	text, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
	limit, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return limit / 2
}

func newWatcher(room int) *watcher {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	return &watcher{fd: fd, room: cmp.Or(room, maxWatches()), paths: map[int32]string{}, byPath: map[string]watch{}}
}

// local reports whether every change to a file system passes through this kernel.
func local(fd int) bool {
	const zfs = 0x2fc12fc1
	var fs unix.Statfs_t
	return unix.Fstatfs(fd, &fs) == nil && slices.Contains([]uint32{unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC,
		unix.TMPFS_MAGIC, unix.F2FS_SUPER_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, unix.BCACHEFS_SUPER_MAGIC, zfs}, uint32(fs.Type))
}

// add watches an open folder, and must come before it is listed.
func (w *watcher) add(folder handle, dir string) {
	if w == nil || w.failed() {
		return
	}
	var stat unix.Stat_t
	err := unix.Fstat(int(folder), &stat)
	id, refused := unix.InotifyAddWatch(w.fd, "/proc/self/fd/"+strconv.Itoa(int(folder)), events)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.broken = w.broken || err != nil || refused != nil || int(watches.Load()) >= w.room || uint64(stat.Dev) != w.device && !local(int(folder)); w.broken {
		return
	}
	w.device = uint64(stat.Dev)
	if w.byPath[dir].id != int32(id) {
		w.drop(dir)
	}
	// A folder that was moved keeps its watch.
	if old, moved := w.paths[int32(id)]; moved {
		delete(w.byPath, old)
	} else {
		watches.Add(1)
	}
	w.paths[int32(id)], w.byPath[dir] = dir, watch{int32(id), stat.Ino}
}

func (w *watcher) drop(dir string) {
	if old, ok := w.byPath[dir]; ok {
		unix.InotifyRmWatch(w.fd, uint32(old.id))
		watches.Add(-1)
		delete(w.paths, old.id)
		delete(w.byPath, dir)
	}
}

func (w *watcher) forget(dir string) {
	if w != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.drop(dir)
	}
}

// covers reports whether the folder that is now at a path is the one being watched.
func (w *watcher) covers(dir string, inode uint64) bool {
	if w == nil {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	known, ok := w.byPath[dir]
	return ok && known.inode == inode
}

// failed reports whether some folder could not be watched.
func (w *watcher) failed() bool {
	if w == nil {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.broken
}

// drain returns the folders in which something has happened, and whether that is all of them.
func (w *watcher) drain() (dirs []string, all bool) {
	if w == nil {
		return nil, false
	}
	dirty, buffer := map[string]bool{}, make([]byte, 16<<10)
	all = !w.broken
	// A program that never stops writing must not keep the look from beginning.
	for range 1000 {
		n, err := unix.Read(w.fd, buffer)
		if err != nil && err != unix.EINTR {
			return slices.Collect(maps.Keys(dirty)), all && err == unix.EAGAIN
		}
		for rest := buffer[:max(n, 0)]; len(rest) > 0; rest = rest[unix.SizeofInotifyEvent+binary.NativeEndian.Uint32(rest[12:]):] {
			id, mask := int32(binary.NativeEndian.Uint32(rest)), binary.NativeEndian.Uint32(rest[4:])
			all = all && mask&(unix.IN_Q_OVERFLOW|unix.IN_UNMOUNT) == 0
			if dir, ok := w.paths[id]; ok && mask&unix.IN_IGNORED != 0 {
				w.drop(dir)
			} else if ok {
				dirty[dir] = true
			}
		}
	}
	return nil, false
}

func (w *watcher) close() {
	if w != nil {
		watches.Add(-int64(len(w.paths)))
		go unix.Close(w.fd) // The kernel takes its time over this.
	}
}
