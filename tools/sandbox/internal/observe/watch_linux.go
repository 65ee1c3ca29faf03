package observe

import (
	"net"
	"net/netip"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Judge is told what a command does, from many goroutines. Paths are as the command sees them.
type Judge interface {
	// Changing is called before each change to files, which waits for it.
	Changing()
	// ReadOnly hears of a change that the mounts are about to refuse, made by the program
	// at exe. With entry it is to the folder's list of names, and otherwise to the file.
	ReadOnly(exe, path string, entry bool)
	// Protects reports whether a change to a file is refused here, because its mount can be
	// lifted at any moment.
	Protects(path string) bool
	// Amend is asked about the rename of a file named config.lock, and reports whether it
	// has made the change itself.
	Amend(from, to string) bool
	// Socket reports whether the command may connect to the socket at a path. The file is
	// nil if the command sees none there, or only on a read-only mount.
	Socket(path string, file os.FileInfo) bool
	// Divert returns what carries a TCP connection out of the private network, or nil
	// to leave it inside. It may wait for a person. If no connection comes of it, carry
	// is given nil.
	Divert(to netip.AddrPort) (carry func(net.Conn), err unix.Errno)
}

// Network is the private one that the command starts in.
type Network interface {
	Listen(address netip.AddrPort) (net.Listener, error)
	// Owns reports whether a socket is of this network, and not of one that the command made.
	Owns(socket int) bool
}

// maxConnections bounds the calls that wait and the connections that are carried.
const maxConnections = 512

type watcher struct {
	listener *os.File
	judge    Judge
	network  Network
	busy     chan struct{}

	// These are for the goroutine that runs. Until the command's first call, builders has the
	// processes of the program that sets the sandbox up. From then on, root is the sandbox's.
	builder  string
	builders []uint32
	root     int
}

// notification is struct seccomp_notif.
type notification struct {
	id           uint64
	pid, _       uint32
	number, arch uint32
	_            uint64
	args         [6]uint64
}

// Watch answers the calls that come through a file from Install, which it takes over, until
// stop is called. Those of the builder, by its real path, are passed over.
func Watch(listener int, builder string, judge Judge, network Network) (stop func(), err error) {
	w := &watcher{listener: os.NewFile(uintptr(listener), "seccomp"), judge: judge, network: network, busy: make(chan struct{}, maxConnections), builder: builder, root: -1}
	bell, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
	if err != nil {
		w.listener.Close()
		return nil, err
	}
	// This hands the processor straight from caller to watcher and back, from Linux 6.6 on.
	unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer w.listener.Close()
		if w.run(listener, bell); w.root >= 0 {
			unix.Close(w.root)
		}
	}()
	return func() {
		unix.Write(bell, []byte{1, 0, 0, 0, 0, 0, 0, 0})
		<-done
		unix.Close(bell)
	}, nil
}

var handlers = sync.OnceValue(func() map[[2]uint32]func(*request) {
	byCall := map[[2]uint32]func(*request){}
	for _, a := range abis() {
		for _, c := range a.calls {
			byCall[[2]uint32{a.arch, c.number}] = c.handle
		}
	}
	return byCall
})

func (w *watcher) run(listener, bell int) {
	for {
		ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}, {Fd: int32(bell), Events: unix.POLLIN}}
		if _, err := unix.Poll(ready, -1); err == unix.EINTR {
			continue
		} else if err != nil || ready[1].Revents != 0 || ready[0].Revents&unix.POLLHUP != 0 {
			return
		}
		// This fails for a call that a signal has taken back.
		if r := (&request{watcher: w}); ready[0].Revents&unix.POLLIN != 0 && w.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&r.notification)) {
			handlers()[[2]uint32{r.arch, r.number}](r)
		}
	}
}

// ioctl reports success. It is safe after the listener has been closed.
func (w *watcher) ioctl(operation uintptr, data unsafe.Pointer) bool {
	errno := unix.EBADF
	if raw, err := w.listener.SyscallConn(); err == nil {
		raw.Control(func(fd uintptr) {
			for errno = unix.EINTR; errno == unix.EINTR; {
				_, _, errno = unix.Syscall(unix.SYS_IOCTL, fd, operation, uintptr(data))
			}
		})
	}
	return errno == 0
}

// request is a call that waits for its answer.
type request struct {
	*watcher
	notification
}

// response is struct seccomp_notif_resp.
type response struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

// proceed lets the kernel make the call.
func (r *request) proceed() {
	r.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&response{id: r.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}))
}

// answer ends the call with an error, or with 0 in success.
func (r *request) answer(errno unix.Errno) {
	r.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&response{id: r.id, errno: -int32(errno)}))
}

// waits reports whether the caller is still there, and so whether its process id was its own.
func (r *request) waits() bool {
	return r.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&r.id))
}
