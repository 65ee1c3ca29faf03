package holder

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"reasonix/tools/sandbox/internal/observe"
)

// Holder is the server's side of the holding process. It is safe for concurrent use.
type Holder struct {
	// Observes is whether this kernel lets the calls of commands be followed.
	Observes bool

	control *net.UnixConn
	process *exec.Cmd
	ended   chan struct{}
	cookie  uint64
}

// Start makes a namespace and the process that holds it. The text of an error is that of
// the program that failed.
//
// Bubblewrap makes the namespace, because on Ubuntu only it may. The holder then enters
// from outside, because there a descendant of bubblewrap may not run another.
func Start(ctx context.Context, bwrap, nsenter string) (*Holder, error) {
	var said strings.Builder
	maker := exec.CommandContext(ctx, bwrap, "--unshare-net", "--dev-bind", "/", "/", "/bin/sh", "-c", "echo $$; read -r _")
	maker.Env, maker.Dir, maker.Stderr, maker.WaitDelay = []string{}, "/", &said, time.Second
	maker.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	hold, holdErr := maker.StdinPipe()
	out, outErr := maker.StdoutPipe()
	if err := cmp.Or(holdErr, outErr, maker.Start()); err != nil {
		return nil, err
	}
	pid, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		hold.Close()
		return nil, complaint(maker.Wait(), &said)
	}
	defer func() {
		hold.Close()
		go maker.Wait()
	}()
	return enter(nsenter, "/proc/"+strings.TrimSpace(pid)+"/ns/")
}

func enter(nsenter, namespaces string) (*Holder, error) {
	binary, err := os.Open("/proc/self/exe")
	if err != nil {
		return nil, err
	}
	defer binary.Close()
	control, far, err := pair(unix.SOCK_SEQPACKET)
	if err != nil {
		return nil, err
	}
	args := []string{"--net=" + namespaces + "net", "--", ownBinary, role}
	ours, _ := os.Readlink("/proc/self/ns/user")
	if theirs, _ := os.Readlink(namespaces + "user"); theirs != ours {
		args = append([]string{"--user=" + namespaces + "user", "--preserve-credentials"}, args...)
	}
	var said strings.Builder
	h := &Holder{control: control, process: exec.Command(nsenter, args...), ended: make(chan struct{})}
	p := h.process
	p.Env, p.Dir, p.Stdin, p.Stderr, p.ExtraFiles = []string{"GOMAXPROCS=2"}, "/", far, &said, []*os.File{binary}
	p.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err = p.Start()
	if far.Close(); err != nil {
		control.Close()
		return nil, err
	}
	go func() {
		p.Wait()
		close(h.ended)
	}()
	sample, err := h.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		h.Close()
		return nil, complaint(err, &said)
	}
	defer unix.Close(sample)
	h.cookie = cookieOf(sample)
	if listener, err := h.file(order{}); err == nil {
		unix.Close(listener)
		h.Observes = observe.Reaches(p.Process.Pid)
	}
	return h, nil
}

func complaint(err error, said *strings.Builder) error {
	if text := strings.TrimRight(said.String(), ".\n"); text != "" {
		return errors.New(text)
	}
	return cmp.Or(err, io.ErrUnexpectedEOF)
}

// Ended reports whether the process has gone, as when somebody has killed it.
func (h *Holder) Ended() bool {
	select {
	case <-h.ended:
		return true
	default:
		return false
	}
}

// Close ends the process and the commands that it started.
func (h *Holder) Close() {
	h.control.Close()
	<-h.ended
}

// ask sends an order, and returns the stream of its replies.
func (h *Holder) ask(o order, files ...*os.File) (*net.UnixConn, error) {
	stream, far, err := pair(unix.SOCK_STREAM)
	if err != nil {
		return nil, err
	}
	var request reply
	for _, file := range append([]*os.File{far}, files...) {
		request.files = append(request.files, int(file.Fd()))
	}
	err = request.send(h.control)
	if far.Close(); err == nil {
		// With a line's end after it, the last byte might meet a stream that is closed already.
		text, _ := json.Marshal(o)
		_, err = stream.Write(text)
	}
	if err != nil {
		stream.Close()
		return nil, err
	}
	return stream, nil
}

func (h *Holder) file(o order) (int, error) {
	stream, err := h.ask(o)
	if err != nil {
		return -1, err
	}
	defer stream.Close()
	r, err := receive(stream)
	if len(r.files) == 0 {
		return -1, cmp.Or(err, error(unix.EMFILE))
	}
	return r.files[0], nil
}
