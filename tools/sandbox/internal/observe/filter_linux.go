// Package observe follows the system calls with which a sandboxed command writes and
// connects, through seccomp's notifications. Writes are watched, and refusing them rests on
// the mounts. Connections are made here, on the command's socket, since a check followed by the
// command's own call would leave it time to change the address.
package observe

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// abi is one numbering of system calls that the kernel takes.
type abi struct {
	arch  uint32
	calls []call
}

// call is a system call that the filter stops.
type call struct {
	number uint32
	// The call is stopped only if the argument with this index has any of the bits, or
	// equals the value. Without either it always is.
	arg          int
	bits, equals uint32
	// A call with an errno fails at once. Any other is given to handle.
	errno  unix.Errno
	handle func(*request)
}

// ioURing is io_uring_setup in every ABI. A ring would connect without a system call,
// and programs do without one, as they must in a container.
var ioURing = call{number: 425, errno: unix.ENOSYS}

// noVsock refuses the sockets that lead to a virtual machine's host, past any namespace.
func noVsock(socket uint32) call {
	return call{number: socket, equals: unix.AF_VSOCK, errno: unix.EAFNOSUPPORT}
}

// noKeyring refuses keyctl, since the kernel's keyrings hold Kerberos tickets and disk keys.
func noKeyring(keyctl uint32) call { return call{number: keyctl, errno: unix.ENOSYS} }

// x32 is the bit that marks the calls of that ABI, which are refused.
const x32 = 0x40000000

func program() (code []unix.SockFilter) {
	const numberAt, archAt, argsAt = 0, 4, 16
	load := func(offset int) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: uint32(offset)}
	}
	give := func(action uint32) []unix.SockFilter { return []unix.SockFilter{{Code: unix.BPF_RET, K: action}} }
	when := func(test uint16, value uint32, then []unix.SockFilter) []unix.SockFilter {
		return append([]unix.SockFilter{{Code: unix.BPF_JMP | test, K: value, Jf: uint8(len(then))}}, then...)
	}
	allow, unknown := give(unix.SECCOMP_RET_ALLOW), give(unix.SECCOMP_RET_ERRNO|uint32(unix.ENOSYS))
	code = append(code, load(archAt))
	for _, a := range abis() {
		body := append([]unix.SockFilter{load(numberAt)}, when(unix.BPF_JSET, x32, unknown)...)
		for _, c := range a.calls {
			action := give(unix.SECCOMP_RET_USER_NOTIF)
			if c.errno != 0 {
				action = give(unix.SECCOMP_RET_ERRNO | uint32(c.errno))
			}
			if test := uint16(unix.BPF_JEQ); c.bits|c.equals != 0 {
				if c.bits != 0 {
					test = unix.BPF_JSET
				}
				action = append(append([]unix.SockFilter{load(argsAt + 8*c.arg)}, when(test, c.bits|c.equals, action)...), allow...)
			}
			body = append(body, when(unix.BPF_JEQ, c.number, action)...)
		}
		code = append(code, when(unix.BPF_JEQ, a.arch, append(body, allow...))...)
	}
	return append(code, unknown...)
}

// Install puts the filter on the calling thread and on all that it starts, for good. The
// caller has locked the thread and lets it end. The result is the file to give to Watch.
func Install() (int, error) {
	if abis() == nil {
		return -1, errors.ErrUnsupported
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return -1, err
	}
	code := program()
	filter := unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	install := func(flags uintptr) (uintptr, unix.Errno) {
		flags |= unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
		fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&filter)))
		return fd, errno
	}
	// From Linux 5.19 on, a signal need not interrupt a call that is being looked at.
	fd, errno := install(unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if errno == unix.EINVAL {
		fd, errno = install(0)
	}
	if errno != 0 {
		return -1, errno
	}
	return int(fd), nil
}
