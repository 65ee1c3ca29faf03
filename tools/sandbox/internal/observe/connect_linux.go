package observe

import (
	"bytes"
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// maxAddress is the size of struct sockaddr_storage.
const maxAddress = 128

func (r *request) connect() {
	select {
	case r.busy <- struct{}{}:
	default:
		r.answer(unix.ENOBUFS)
		return
	}
	go func() {
		defer func() { <-r.busy }()
		carry, err := r.connectForCaller()
		if errno, ok := errors.AsType[unix.Errno](err); ok || err == nil {
			r.answer(errno)
		} else {
			r.answer(unix.ECONNREFUSED)
		}
		if carry != nil {
			carry()
		}
	}()
}

// connectForCaller makes the call. What it returns, if anything, carries the connection
// until that ends.
func (r *request) connectForCaller() (carry func(), err error) {
	if uint32(r.args[2]) > maxAddress || uint32(r.args[2]) < 2 {
		return nil, unix.EINVAL
	}
	address := make([]byte, uint32(r.args[2]))
	socket, err := borrow(r.process(), int(int32(r.args[0])))
	if err != nil {
		return nil, err
	}
	defer unix.Close(socket)
	if r.read(r.args[1], address) != len(address) || !r.waits() {
		return nil, unix.EFAULT
	}
	domain, err := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_DOMAIN)
	switch {
	case err != nil:
		return nil, err
	case domain == unix.AF_UNIX && familyOf(address) == unix.AF_UNIX && len(address) > 2 && address[2] != 0:
		name, _, _ := bytes.Cut(address[2:], []byte{0})
		return nil, r.connectByPath(socket, r.absolute(unix.AT_FDCWD, string(name)))
	case domain == unix.AF_INET || domain == unix.AF_INET6:
		if to := destination(address); to.Port() != 0 && isFreshStream(socket) && r.network.Owns(socket) {
			if out, errno := r.judge.Divert(to); errno != 0 {
				return nil, errno
			} else if out != nil {
				near, err := r.relay(socket, to.Addr())
				return func() { out(near) }, err
			}
		}
	case domain != unix.AF_UNIX && domain != unix.AF_NETLINK:
		return nil, unix.EAFNOSUPPORT
	}
	// The socket is of the command's network, wherever the call is made.
	return nil, uninterrupted(func() error {
		if _, _, errno := unix.Syscall(unix.SYS_CONNECT, uintptr(socket), uintptr(unsafe.Pointer(&address[0])), uintptr(len(address))); errno != 0 {
			return errno
		}
		return nil
	})
}

// inKernel has a place for each connect call under way. One that blocks holds a thread,
// perhaps beyond its command's end, and Go dies of too many.
var inKernel = make(chan struct{}, 2048)

// uninterrupted keeps this process's signals from showing in the caller.
func uninterrupted(connect func() error) error {
	select {
	case inKernel <- struct{}{}:
		defer func() { <-inKernel }()
	default:
		return unix.ENOBUFS
	}
	for {
		if err := connect(); err != unix.EINTR {
			return err
		}
	}
}

func familyOf(address []byte) uint16 { return binary.NativeEndian.Uint16(address) }

// destination reads a struct sockaddr_in or sockaddr_in6.
func destination(address []byte) (to netip.AddrPort) {
	switch family := familyOf(address); {
	case family == unix.AF_INET && len(address) >= unix.SizeofSockaddrInet4:
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(address[4:])), binary.BigEndian.Uint16(address[2:]))
	case family == unix.AF_INET6 && len(address) >= 24:
		return netip.AddrPortFrom(netip.AddrFrom16([16]byte(address[8:])), binary.BigEndian.Uint16(address[2:]))
	}
	return to
}

// isFreshStream is false for a socket that is connected already: some programs call again
// to learn how the first call went.
func isFreshStream(socket int) bool {
	kind, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_TYPE)
	_, err := unix.Getpeername(socket)
	return kind == unix.SOCK_STREAM && err != nil
}

// connectByPath connects to the very file that was judged.
func (r *request) connectByPath(socket int, path string) error {
	root, err := r.openRoot()
	if err != nil {
		return err
	}
	defer unix.Close(root)
	fd, err := find(root, path, 0)
	if err != nil {
		r.judge.Socket(path, nil)
		return err
	}
	defer unix.Close(fd)
	var file os.FileInfo
	if real, err := os.Readlink(ownName(fd)); err == nil {
		path = real
	}
	if !onReadOnlyMount(fd) {
		file, _ = os.Stat(ownName(fd))
	}
	if !r.judge.Socket(path, file) {
		return unix.EACCES
	}
	return uninterrupted(func() error { return unix.Connect(socket, &unix.SockaddrUnix{Name: ownName(fd)}) })
}

// relay connects the socket to a port of its own on the private loopback, and returns the other end.
func (r *request) relay(socket int, like netip.Addr) (net.Conn, error) {
	if !r.waits() {
		return nil, unix.EINTR
	}
	loopback := netip.AddrFrom4([4]byte{127, 0, 0, 1})
	if like.Unmap().Is6() {
		loopback = netip.IPv6Loopback()
	}
	listener, err := r.network.Listen(netip.AddrPortFrom(loopback, 0))
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	port := listener.Addr().(*net.TCPAddr).Port
	var target unix.Sockaddr = &unix.SockaddrInet6{Addr: loopback.As16(), Port: port}
	if like.Is4() {
		target = &unix.SockaddrInet4{Addr: loopback.As4(), Port: port}
	}
	if err := uninterrupted(func() error { return unix.Connect(socket, target) }); err != nil && err != unix.EINPROGRESS {
		return nil, err
	}
	listener.(*net.TCPListener).SetDeadline(time.Now().Add(5 * time.Second))
	for {
		near, err := listener.Accept()
		if err != nil || near.RemoteAddr().(*net.TCPAddr).Port == localPort(socket) {
			return near, err
		}
		near.Close() // another process was quicker
	}
}

func localPort(socket int) int {
	switch own, _ := unix.Getsockname(socket); own := own.(type) {
	case *unix.SockaddrInet4:
		return own.Port
	case *unix.SockaddrInet6:
		return own.Port
	}
	return 0
}
