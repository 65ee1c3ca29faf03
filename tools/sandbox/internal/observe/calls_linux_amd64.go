package observe

import (
	"encoding/binary"

	"golang.org/x/sys/unix"
)

func abis() []abi {
	const socketcall386, socket386, connect386, keyctl386, connectOfSocketcall = 102, 359, 362, 288, 3
	return []abi{
		{unix.AUDIT_ARCH_X86_64, append(portable(),
			call{number: unix.SYS_OPEN, arg: 1, bits: writeFlags, handle: opens(cwd, 0, 1)},
			call{number: unix.SYS_CREAT, handle: changes(operand{cwd, 0, writes})},
			call{number: unix.SYS_MKDIR, handle: changes(operand{cwd, 0, adds})},
			call{number: unix.SYS_RMDIR, handle: changes(operand{cwd, 0, removes})},
			call{number: unix.SYS_UNLINK, handle: changes(operand{cwd, 0, removes})},
			call{number: unix.SYS_RENAME, handle: renames(operand{cwd, 0, removes}, operand{cwd, 1, replaces})},
			call{number: unix.SYS_LINK, handle: changes(operand{cwd, 1, adds})},
			call{number: unix.SYS_SYMLINK, handle: changes(operand{cwd, 1, adds})},
			call{number: unix.SYS_CHMOD, handle: changes(operand{cwd, 0, alters})},
			call{number: unix.SYS_ACCESS, arg: 1, bits: unix.W_OK, handle: changes(operand{cwd, 0, probes})},
		)},
		// Any program can make these calls, so they must not be a way round.
		{unix.AUDIT_ARCH_I386, []call{
			{number: connect386, handle: (*request).connect},
			{number: socketcall386, equals: connectOfSocketcall, handle: connectBySocketcall},
			noVsock(socket386),
			noKeyring(keyctl386),
			ioURing,
		}},
	}
}

// connectBySocketcall fetches the arguments, which that call has in memory.
func connectBySocketcall(r *request) {
	packed := make([]byte, 12)
	if r.read(r.args[1], packed) != len(packed) {
		r.answer(unix.EFAULT)
		return
	}
	for i := range 3 {
		r.args[i] = uint64(binary.NativeEndian.Uint32(packed[4*i:]))
	}
	r.connect()
}
