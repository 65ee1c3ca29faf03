package terminal

import "golang.org/x/sys/unix"

const getModes = unix.TCGETS

func flushInput(fd int) { unix.IoctlSetInt(fd, unix.TCFLSH, unix.TCIFLUSH) }
