//go:build unix

package terminal

import (
	"cmp"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"sync"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"reasonix/providers/phrase"
	"reasonix/tools/sandbox"
)

func startShell(dir string, env []string, size Size) (*exec.Cmd, *keyboard, error) {
	program, err := exec.LookPath(os.Getenv("SHELL"))
	if err != nil {
		if program, err = sandbox.Shell(); err != nil {
			return nil, nil, err
		}
	}
	shell, locale := exec.Command(program), "C.UTF-8"
	if runtime.GOOS == "darwin" {
		// There, only a login shell has the person's PATH.
		shell.Args, locale = append(shell.Args, "-l"), "en_US.UTF-8"
	}
	shell.Dir = dir
	shell.Env = append(env, "TERM=xterm-256color", "COLORTERM=truecolor", "PWD="+dir, "LANG="+cmp.Or(os.Getenv("LANG"), locale))
	device, far, err := openDevice()
	if err != nil {
		return nil, nil, phrase.Errorf("open a pseudo-terminal: %w", err)
	}
	defer far.Close()
	resize(device, size)
	shell.Stdin, shell.Stdout, shell.Stderr = far, far, far
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := startHearingHangUps(shell); err != nil {
		device.Close()
		return nil, nil, phrase.Errorf("start %s in %s: %w", program, dir, err)
	}
	return shell, &keyboard{device: device, far: far.Name()}, nil
}

// hangUps guards what this process does on SIGHUP.
var hangUps sync.Mutex

// startHearingHangUps keeps a server under nohup from passing that on, which would leave the
// programs of a closed terminal running. A child inherits an ignored signal, but not a caught one.
func startHearingHangUps(shell *exec.Cmd) error {
	hangUps.Lock()
	defer hangUps.Unlock()
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
		defer signal.Ignore(syscall.SIGHUP)
	}
	return shell.Start()
}

// openDevice returns our end as a file that does not block, since closing one that does would
// neither end a read nor hang up.
func openDevice() (device, far *os.File, err error) {
	near, far, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer near.Close()
	fd, err := unix.FcntlInt(near.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		far.Close()
		return nil, nil, err
	}
	unix.SetNonblock(fd, true) // fails only on a bad descriptor
	return os.NewFile(uintptr(fd), near.Name()), far, nil
}

// resize does nothing to a device that is closed.
func resize(device *os.File, size Size) {
	if raw, err := device.SyscallConn(); err == nil {
		raw.Control(func(fd uintptr) {
			unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &unix.Winsize{Row: uint16(size.Rows), Col: uint16(size.Cols)})
		})
	}
}

// signals reports whether a key would now interrupt, quit or suspend the program.
func signals(device *os.File, key byte) (yes bool) {
	if raw, err := device.SyscallConn(); err == nil {
		raw.Control(func(fd uintptr) {
			modes, err := unix.IoctlGetTermios(int(fd), getModes)
			// Keys that are turned off are 0 or 255.
			yes = err == nil && modes.Lflag&unix.ISIG != 0 && key != 0 && key != 255 &&
				(key == modes.Cc[unix.VINTR] || key == modes.Cc[unix.VQUIT] || key == modes.Cc[unix.VSUSP])
		})
	}
	return yes
}

// dropInput throws away what the program has not read, which can only be done at its end.
func dropInput(far string) {
	if fd, err := unix.Open(far, unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0); err == nil {
		flushInput(fd)
		unix.Close(fd)
	}
}
