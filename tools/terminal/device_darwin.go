package terminal

import "golang.org/x/sys/unix"

const getModes = unix.TIOCGETA

func flushInput(fd int) { unix.IoctlSetPointerInt(fd, unix.TIOCFLUSH, unix.TCIFLUSH) }
