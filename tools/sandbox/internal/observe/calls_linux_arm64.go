package observe

import "golang.org/x/sys/unix"

func abis() []abi {
	const socket32, connect32, keyctl32 = 281, 283, 311
	return []abi{
		{unix.AUDIT_ARCH_AARCH64, portable()},
		{unix.AUDIT_ARCH_ARM, []call{{number: connect32, handle: (*request).connect}, noVsock(socket32), noKeyring(keyctl32), ioURing}},
	}
}
