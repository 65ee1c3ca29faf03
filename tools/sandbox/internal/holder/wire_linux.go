// Package holder keeps a network namespace that has only a loopback. One small process of
// this binary lives in it, since neither bubblewrap nor a Go program can join one. That
// process starts commands there and hands out its sockets; all else happens in the server.
//
// Importing the package makes any binary, a test's too, able to be that process.
package holder

import (
	"encoding/binary"
	"io"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// Each request is a packet on the control socket that carries files. The first of them
// is a stream, on which the order follows as JSON and the replies come back.

// order has one of its parts. With none, it asks whether commands can be observed.
type order struct {
	Socket *[3]int
	Spawn  *program
}

// program is given the request's other files, from descriptor 0 on.
type program struct {
	Path, Dir []byte // JSON would mend a string that is not UTF-8
	Args, Env [][]byte
	Observed  bool
}

// reply is a process id, a wait status or nothing, and perhaps a file.
type reply struct {
	errno unix.Errno
	value uint32
	files []int
}

// maxFiles is what the kernel lets one packet carry.
const maxFiles = 253

func (r reply) send(conn *net.UnixConn) error {
	var rights []byte
	if len(r.files) > 0 {
		rights = unix.UnixRights(r.files...)
	}
	_, _, err := conn.WriteMsgUnix(binary.NativeEndian.AppendUint32(binary.NativeEndian.AppendUint32(nil, uint32(r.errno)), r.value), rights, nil)
	return err
}

// receive returns the errno of a reply as its error.
func receive(conn *net.UnixConn) (r reply, err error) {
	data, control := make([]byte, 8), make([]byte, unix.CmsgSpace(4*maxFiles))
	n, controlSize, _, _, err := conn.ReadMsgUnix(data, control)
	if err != nil || n != len(data) {
		return r, io.ErrUnexpectedEOF
	}
	if messages, _ := unix.ParseSocketControlMessage(control[:controlSize]); len(messages) > 0 {
		r.files, _ = unix.ParseUnixRights(&messages[0])
	}
	if r.errno, r.value = unix.Errno(binary.NativeEndian.Uint32(data)), binary.NativeEndian.Uint32(data[4:]); r.errno != 0 {
		return r, r.errno
	}
	return r, nil
}

// adopt takes over a descriptor as a connection.
func adopt[Conn net.Conn](fd int) (conn Conn, err error) {
	file := os.NewFile(uintptr(fd), "socket")
	defer file.Close()
	made, err := net.FileConn(file)
	if err != nil {
		return conn, err
	}
	return made.(Conn), nil
}

// pair returns this process's end of a new socket, and the other.
func pair(kind int) (*net.UnixConn, *os.File, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, kind|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	near, err := adopt[*net.UnixConn](ends[0])
	if err != nil {
		unix.Close(ends[1])
		return nil, nil, err
	}
	return near, os.NewFile(uintptr(ends[1]), "socket"), nil
}

func convert[To, From string | []byte](list []From) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = To(item)
	}
	return converted
}
