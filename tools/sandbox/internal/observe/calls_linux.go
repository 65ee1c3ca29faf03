//go:build amd64 || arm64

package observe

import "golang.org/x/sys/unix"

const writeFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC

// portable lists the calls that every processor has.
func portable() []call {
	return []call{
		{number: unix.SYS_OPENAT, arg: 2, bits: writeFlags, handle: opens(0, 1, 2)},
		{number: unix.SYS_CONNECT, handle: (*request).connect},
		{number: unix.SYS_MKDIRAT, handle: changes(operand{0, 1, adds})},
		{number: unix.SYS_MKNODAT, handle: changes(operand{0, 1, adds})},
		{number: unix.SYS_UNLINKAT, handle: changes(operand{0, 1, removes})},
		{number: unix.SYS_RENAMEAT, handle: renames(operand{0, 1, removes}, operand{2, 3, replaces})},
		{number: unix.SYS_RENAMEAT2, handle: renames(operand{0, 1, removes}, operand{2, 3, replaces})},
		{number: unix.SYS_LINKAT, handle: changes(operand{2, 3, adds})},
		{number: unix.SYS_SYMLINKAT, handle: changes(operand{1, 2, adds})},
		{number: unix.SYS_FCHMODAT, handle: changes(operand{0, 1, alters})},
		{number: unix.SYS_FCHMODAT2, handle: changes(operand{0, 1, alters})},
		{number: unix.SYS_TRUNCATE, handle: changes(operand{cwd, 0, alters})},
		{number: unix.SYS_FACCESSAT, arg: 2, bits: unix.W_OK, handle: changes(operand{0, 1, probes})},
		{number: unix.SYS_FACCESSAT2, arg: 2, bits: unix.W_OK, handle: changes(operand{0, 1, probes})},
		noVsock(unix.SYS_SOCKET),
		noKeyring(unix.SYS_KEYCTL),
		ioURing,
	}
}
