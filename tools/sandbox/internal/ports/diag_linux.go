package ports

import (
	"encoding/binary"
	"net/netip"
	"syscall"

	"golang.org/x/sys/unix"
)

// The sizes and offsets of struct inet_diag_req_v2 and inet_diag_msg; see sock_diag(7).
const (
	requestSize       = 56
	portAt, addressAt = 4, 8
	listening         = 1 << 10
)

// Listening asks the network that open makes sockets in. Reading /proc/net/tcp instead would
// walk every connection of the machine, and this runs whenever a command connects.
func Listening(open func(domain, kind, protocol int) (int, error)) (ports []uint16) {
	eachListener(open, func(ip netip.Addr, port uint16, _ []byte) {
		if ip.Unmap().IsLoopback() || ip.Unmap().IsUnspecified() {
			ports = append(ports, port)
		}
	})
	return ports
}

func eachListener(open func(domain, kind, protocol int) (int, error), each func(ip netip.Addr, port uint16, message []byte)) {
	socket, err := open(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return
	}
	defer unix.Close(socket)
	for _, family := range []struct {
		number byte
		size   int
	}{{unix.AF_INET, 4}, {unix.AF_INET6, 16}} {
		dump(socket, family.number, func(found []byte) {
			ip, _ := netip.AddrFromSlice(found[addressAt:][:family.size])
			each(ip, binary.BigEndian.Uint16(found[portAt:]), found)
		})
	}
}

func dump(socket int, family byte, each func(found []byte)) {
	request, _ := binary.Append(nil, binary.NativeEndian, struct {
		unix.NlMsghdr
		Family, Protocol uint8
		_                [2]byte
		States           uint32
		_                [requestSize - 8]byte
	}{
		NlMsghdr: unix.NlMsghdr{Len: unix.SizeofNlMsghdr + requestSize, Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST | unix.NLM_F_DUMP},
		Family:   family, Protocol: unix.IPPROTO_TCP, States: listening,
	})
	if _, err := unix.Write(socket, request); err != nil {
		return
	}
	for data := make([]byte, 8<<10); ; {
		n, err := unix.Read(socket, data)
		if err == unix.EINTR {
			continue
		}
		messages, _ := syscall.ParseNetlinkMessage(data[:max(n, 0)])
		for _, message := range messages {
			if message.Header.Type != unix.SOCK_DIAG_BY_FAMILY {
				return
			}
			each(message.Data)
		}
		if len(messages) == 0 {
			return
		}
	}
}
