package holder

import (
	"net"
	"net/netip"
	"os"

	"golang.org/x/sys/unix"
)

// Socket returns a new socket of the namespace. It stays one of it in any process.
func (h *Holder) Socket(domain, kind, protocol int) (int, error) {
	return h.file(order{Socket: &[3]int{domain, kind, protocol}})
}

// Owns reports whether a socket is of the namespace. Before Linux 5.14 any is taken to be.
func (h *Holder) Owns(socket int) bool { return cookieOf(socket) == h.cookie }

func cookieOf(socket int) uint64 {
	cookie, _ := unix.GetsockoptUint64(socket, unix.SOL_SOCKET, unix.SO_NETNS_COOKIE)
	return cookie
}

// prepared returns a socket for an address, once prepare has bound or connected it.
func (h *Holder) prepared(address netip.AddrPort, kind int, prepare func(fd int, at unix.Sockaddr) error) (*os.File, error) {
	domain, at := unix.AF_INET6, unix.Sockaddr(&unix.SockaddrInet6{Addr: address.Addr().As16(), Port: int(address.Port())})
	if address.Addr().Is4() {
		domain, at = unix.AF_INET, &unix.SockaddrInet4{Addr: address.Addr().As4(), Port: int(address.Port())}
	}
	fd, err := h.Socket(domain, kind, 0)
	if err != nil {
		return nil, err
	}
	if err := prepare(fd, at); err != nil {
		unix.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), address.String()), nil
}

// Listen opens a TCP port. It may be a low one, since this process owns the namespace.
func (h *Holder) Listen(address netip.AddrPort) (net.Listener, error) {
	file, err := h.prepared(address, unix.SOCK_STREAM, func(fd int, at unix.Sockaddr) error {
		unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1)
		if err := unix.Bind(fd, at); err != nil {
			return err
		}
		return unix.Listen(fd, unix.SOMAXCONN)
	})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return net.FileListener(file)
}

// ListenPacket opens a UDP port.
func (h *Holder) ListenPacket(address netip.AddrPort) (net.PacketConn, error) {
	file, err := h.prepared(address, unix.SOCK_DGRAM, unix.Bind)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return net.FilePacketConn(file)
}

// Dial connects to a TCP port. On a loopback that takes no time, unless the server has
// stopped accepting; then it fails after a few seconds.
func (h *Holder) Dial(address netip.AddrPort) (net.Conn, error) {
	file, err := h.prepared(address, unix.SOCK_STREAM, func(fd int, at unix.Sockaddr) (err error) {
		unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_SYNCNT, 2)
		for err = unix.EINTR; err == unix.EINTR; {
			err = unix.Connect(fd, at)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return net.FileConn(file)
}
