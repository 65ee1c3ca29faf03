package observe

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Reaches reports whether this process may look into a child as Watch needs to. That takes
// Linux 5.6, and no ban on tracing.
func Reaches(pid int) bool {
	fd, err := borrow(pid, 0)
	if err == nil {
		unix.Close(fd)
	}
	return err == nil
}

// borrow returns a copy of another process's file descriptor.
func borrow(pid, fd int) (int, error) {
	process, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return -1, err
	}
	defer unix.Close(process)
	return unix.PidfdGetfd(process, fd, 0)
}

func (r *request) proc(name string) string { return "/proc/" + strconv.Itoa(int(r.pid)) + "/" + name }

// process is the id of the calling thread's process.
func (r *request) process() int {
	status, _ := os.ReadFile(r.proc("status"))
	_, rest, _ := strings.Cut(string(status), "\nTgid:\t")
	digits, _, _ := strings.Cut(rest, "\n")
	pid, _ := strconv.Atoi(digits)
	return pid
}

// read copies from the caller's memory, as far as that goes.
func (r *request) read(address uint64, into []byte) int {
	if len(into) == 0 {
		return 0
	}
	local := unix.Iovec{Base: &into[0]}
	local.SetLen(len(into))
	n, _ := unix.ProcessVMReadv(int(r.pid), []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(address), Len: len(into)}}, 0)
	return max(n, 0)
}

// text reads a path from the caller's memory, or returns "".
func (r *request) text(address uint64) string {
	for _, size := range []int{256, unix.PathMax} {
		data := make([]byte, size)
		if text, _, ended := bytes.Cut(data[:r.read(address, data)], []byte{0}); ended {
			return string(text)
		}
	}
	return ""
}

// absolute completes a name that is relative to one of the caller's folders. It is not
// cleaned, because ".." after a link means the parent of the link's target.
func (r *request) absolute(dir int32, name string) string {
	from := "cwd"
	if rest, ok := strings.CutPrefix(name, "/proc/self/fd/"); ok {
		fd, below, _ := strings.Cut(rest, "/")
		from, name = "fd/"+filepath.Base(fd), below
	} else if name == "" || filepath.IsAbs(name) {
		return name
	} else if dir != unix.AT_FDCWD {
		from = "fd/" + strconv.Itoa(int(dir))
	}
	if base, _ := os.Readlink(r.proc(from)); filepath.IsAbs(base) {
		return base + "/" + name
	}
	return ""
}

func (r *request) openRoot() (int, error) {
	return unix.Open(r.proc("root"), unix.O_PATH|unix.O_CLOEXEC, 0)
}

// find opens the place of a file as it is seen from a root.
func find(root int, path string, flags uint64) (int, error) {
	how := unix.OpenHow{Flags: flags | unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_IN_ROOT}
	// A rename anywhere makes the kernel give up a path with ".." in it.
	for tries := 0; ; tries++ {
		if fd, err := unix.Openat2(root, path, &how); err != unix.EAGAIN && err != unix.EINTR || tries == 100 {
			return fd, err
		}
	}
}

func ownName(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

func onReadOnlyMount(fd int) bool {
	var mount unix.Statfs_t
	return unix.Fstatfs(fd, &mount) != nil || mount.Flags&unix.ST_RDONLY != 0
}
