package holder

import (
	"cmp"
	"encoding/json"
	"errors"
	"net"
	"os"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"reasonix/tools/sandbox/internal/observe"
)

// The holding process gets the control socket as its input and its own binary as
// descriptor 3, which still leads there after an update has replaced the file.
const (
	ownBinary = "/proc/self/fd/3"
	role      = "reasonix-network"
)

func init() {
	if len(os.Args) == 2 && os.Args[0] == ownBinary && os.Args[1] == role {
		serve()
		syscall.Exit(0) // os.Exit would wait a second under the race detector
	}
}

// groups has the commands that run. Its lock is held from a start until that is listed.
var groups struct {
	sync.Mutex
	leaders map[int]bool
}

// serve returns when the server has closed the control socket or died.
func serve() {
	unix.Close(3)
	os.WriteFile("/proc/self/comm", []byte("reasonix-net"), 0)
	groups.leaders = map[int]bool{}
	conn, err := net.FileConn(os.Stdin)
	for err == nil {
		var request reply
		if request, err = receive(conn.(*net.UnixConn)); len(request.files) > 0 {
			go answer(request.files[0], request.files[1:])
		}
	}
	groups.Lock()
	for leader := range groups.leaders {
		unix.Kill(-leader, unix.SIGKILL)
	}
}

func answer(stream int, files []int) {
	conn, err := adopt[*net.UnixConn](stream)
	var o order
	if err == nil {
		defer conn.Close()
		err = json.NewDecoder(conn).Decode(&o)
	}
	give := func(fd int, err error) {
		if err != nil {
			failure(err).send(conn)
			return
		}
		reply{files: []int{fd}}.send(conn)
		unix.Close(fd)
	}
	// The thread ends with this goroutine, and any filter with it. Until then it is the
	// parent that bubblewrap's --die-with-parent goes by.
	switch {
	case err != nil:
		closeAll(files)
	case o.Socket != nil:
		give(unix.Socket(o.Socket[0], o.Socket[1]|unix.SOCK_CLOEXEC, o.Socket[2]))
	case o.Spawn != nil:
		runtime.LockOSThread()
		run(conn, o.Spawn, files)
	default:
		runtime.LockOSThread()
		give(observe.Install())
	}
}

// run replies once with the process id and once with the wait status.
func run(conn *net.UnixConn, p *program, files []int) {
	started, err := start(p, files)
	closeAll(files)
	if err != nil {
		closeAll(started.files)
		failure(err).send(conn)
		return
	}
	started.send(conn)
	closeAll(started.files)
	var status unix.WaitStatus
	for err = unix.EINTR; err == unix.EINTR; {
		_, err = unix.Wait4(int(started.value), &status, 0, nil)
	}
	groups.Lock()
	delete(groups.leaders, int(started.value))
	unix.Kill(-int(started.value), unix.SIGKILL)
	groups.Unlock()
	reply{value: uint32(status)}.send(conn)
}

func start(p *program, files []int) (started reply, err error) {
	if p.Observed {
		listener, err := observe.Install()
		if err != nil {
			return started, err
		}
		started.files = []int{listener}
	}
	attributes := &syscall.ProcAttr{Dir: string(p.Dir), Env: convert[string](p.Env), Sys: &syscall.SysProcAttr{Setsid: true}}
	for _, fd := range files {
		attributes.Files = append(attributes.Files, uintptr(fd))
	}
	groups.Lock()
	defer groups.Unlock()
	pid, err := syscall.ForkExec(string(p.Path), convert[string](p.Args), attributes)
	if err == nil {
		groups.leaders[pid], started.value = true, uint32(pid)
	}
	return started, err
}

func failure(err error) reply {
	errno, _ := errors.AsType[unix.Errno](err)
	return reply{errno: cmp.Or(errno, unix.ENOSYS)}
}

func closeAll(files []int) {
	for _, fd := range files {
		unix.Close(fd)
	}
}
