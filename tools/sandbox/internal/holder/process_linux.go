package holder

import (
	"io"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// Process is a program that the holder has started, as the leader of a session.
type Process struct {
	PID int
	// Calls is the file for observe.Watch, if the program is observed.
	Calls int

	replies *net.UnixConn
	drain   time.Duration
	// ours are this side's ends of the pipes, and theirs the program's.
	ours, theirs []*os.File
	reading      sync.WaitGroup
}

// Spawn starts the program that an exec.Cmd describes. Of that, the path, arguments,
// environment, folder, streams, extra files and WaitDelay count.
func (h *Holder) Spawn(cmd *exec.Cmd, observed bool) (_ *Process, err error) {
	p := &Process{drain: cmd.WaitDelay}
	defer func() {
		if closeFiles(p.theirs); err != nil {
			closeFiles(p.ours)
		}
	}()
	streams := make([]*os.File, 3)
	if streams[0], err = p.input(cmd.Stdin); err == nil {
		streams[2], err = p.output(cmd.Stderr)
	}
	if streams[1] = streams[2]; err == nil && cmd.Stdout != cmd.Stderr {
		streams[1], err = p.output(cmd.Stdout)
	}
	if err != nil {
		return nil, err
	}
	described := program{[]byte(cmd.Path), []byte(cmd.Dir), convert[[]byte](cmd.Args), convert[[]byte](cmd.Environ()), observed}
	if p.replies, err = h.ask(order{Spawn: &described}, append(streams, cmd.ExtraFiles...)...); err != nil {
		return nil, err
	}
	started, err := receive(p.replies)
	if err != nil {
		p.replies.Close()
		return nil, &os.PathError{Op: "start", Path: cmd.Path, Err: err}
	}
	if p.PID, p.Calls = int(started.value), -1; len(started.files) > 0 {
		p.Calls = started.files[0]
	}
	return p, nil
}

func (p *Process) input(from io.Reader) (*os.File, error) {
	if file, ok := from.(*os.File); ok {
		return file, nil
	} else if from == nil {
		file, err := os.Open(os.DevNull)
		p.theirs = append(p.theirs, file)
		return file, err
	}
	theirs, ours, err := os.Pipe()
	if err == nil {
		p.ours, p.theirs = append(p.ours, ours), append(p.theirs, theirs)
		go func() {
			io.Copy(ours, from)
			ours.Close()
		}()
	}
	return theirs, err
}

func (p *Process) output(to io.Writer) (*os.File, error) {
	if file, ok := to.(*os.File); ok {
		return file, nil
	} else if to == nil {
		to = io.Discard
	}
	ours, theirs, err := os.Pipe()
	if err == nil {
		p.ours, p.theirs = append(p.ours, ours), append(p.theirs, theirs)
		p.reading.Go(func() {
			io.Copy(to, ours)
			ours.Close()
		})
	}
	return theirs, err
}

// Wait returns how the program ended. If the holder has gone, the program is killed.
func (p *Process) Wait() syscall.WaitStatus {
	ended, err := receive(p.replies)
	if p.replies.Close(); err != nil {
		syscall.Kill(-p.PID, syscall.SIGKILL)
		ended.value = uint32(syscall.SIGKILL)
	}
	defer time.AfterFunc(p.drain, func() { closeFiles(p.ours) }).Stop()
	p.reading.Wait()
	closeFiles(p.ours)
	return syscall.WaitStatus(ended.value)
}

func closeFiles(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}
