package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"reasonix/providers/phrase"
	"reasonix/tools/disk"
	"reasonix/tools/egress"
)

// ErrUnavailable is wrapped by the error of a command that was not run because
// the sandbox could not start.
var ErrUnavailable = phrase.Errorf("the sandbox cannot start, so the command was not run")

// ExitError says how a command failed.
type ExitError struct{ syscall.WaitStatus }

// ExitCode is -1 for a command that a signal ended.
func (e *ExitError) ExitCode() int { return e.ExitStatus() }

func (e *ExitError) Error() string {
	if e.Signaled() {
		return "signal: " + e.Signal().String()
	}
	return fmt.Sprint("exit status ", e.ExitStatus())
}

// DeskVariable names the port of a command's Desk, on its loopback.
const DeskVariable = "REASONIX_DESK"

// drainTime is how long Wait reads output that an escaped child still holds open.
const drainTime = 250 * time.Millisecond

// maxRestarts bounds the new tries of a sandbox whose paths vanish as it is set up.
const maxRestarts = 3

// Cmd is a command inside a Boundary, used like exec.Cmd. It ends with all its
// children when its context ends or this process dies, and what it leaves in the
// background ends with it.
type Cmd struct {
	// Dir is a real path. It starts as the workspace.
	Dir string
	// Env starts as this process's environment, cleaned; append to it.
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Lasting marks a command that may run for hours, which can afford a slower start.
	Lasting bool
	// MaxMemory, unless zero, ends a confined command on Linux whose processes hold more bytes than that.
	MaxMemory int64
	// Reverted lists, after Wait, the protected git files that the command made
	// or replaced and that were put back.
	Reverted []string
	// Permit decides about the connections that would leave the boundary's network. If it
	// is nil, only those to the boundary's Hosts pass.
	Permit egress.Permit
	// Desk, if set, answers the connections that ask the server itself for something. The
	// command finds its port in DeskVariable.
	Desk func(context.Context, net.Conn)

	ctx     context.Context
	layout  *layout
	argv    []string
	process *exec.Cmd
	// stderr has the start of the error output, where a backend says why it failed.
	stderr headWriter
	// await waits for the process. Given its result, verify, if set, says whether the
	// backend started.
	await   func() error
	verify  func(error) error
	denials denials
	// overrun is the limit on processes that the command was ended for passing.
	overrun atomic.Int64
	// bloated is set if it was ended for passing MaxMemory.
	bloated atomic.Bool
	// exposed is the path that it was ended for, because that could not be covered again.
	exposed atomic.Pointer[string]
	// mounted has the rules that the backend was last given.
	mounted  []rule
	cleanups []func()
}

// Command prepares a program to run inside b.
func (b *Boundary) Command(ctx context.Context, name string, args ...string) (*Cmd, error) {
	l := b.survey()
	if err := b.checkWorkspace(); err != nil {
		return nil, err
	}
	if l.confines() {
		l.protectNested()
	}
	program, err := exec.LookPath(name)
	if err != nil {
		return nil, err
	}
	argv := append([]string{program}, args...)
	return &Cmd{Dir: l.workspace, Env: l.environ(argv), ctx: ctx, layout: l, argv: argv}, nil
}

func (b *Boundary) checkWorkspace() error {
	if !isDir(b.Workspace) {
		return phrase.Errorf("the workspace %s is gone; restore it, or start a conversation in another folder", b.Workspace)
	}
	return nil
}

// Start starts the command. If it succeeds, Wait must be called.
func (c *Cmd) Start() error {
	err := c.start()
	if err != nil {
		c.cleanUp()
	}
	return err
}

func (c *Cmd) start() error {
	if err := c.ctx.Err(); err != nil {
		return err
	}
	if !c.layout.confines() {
		err := c.startPlain()
		if n := c.layout.of.Net; err == nil && n != nil {
			c.atEnd(n.Adopt(c.process.Process.Pid))
		}
		return err
	}
	if err := c.layout.makeOwnFolders(); err != nil {
		return err
	}
	if err := c.settleSecrets(); err != nil {
		return err
	}
	if c.layout.cache != "" {
		c.atEnd(disk.Use(c.layout.cache))
	}
	c.layout.borrow(c.ctx, c.argv)
	return c.startConfined()
}

// Wait waits for the command. A failure of the command itself is an
// *ExitError; if the context ended it, the error is the context's.
func (c *Cmd) Wait() error {
	defer c.denials.end()
	err := c.wait()
	for tries := 0; tries < maxRestarts && errors.Is(err, ErrUnavailable) && c.lostAPath() && c.rewind(); tries++ {
		if err = c.Start(); err == nil {
			err = c.wait()
		}
	}
	return err
}

// lostAPath reports whether something that the backend was to mount has gone
// since, as the socket of another program does when that ends.
func (c *Cmd) lostAPath() bool {
	return slices.ContainsFunc(c.mounted, func(r rule) bool { return !disk.Exists(r.path) })
}

// rewind reports whether the input can be given again, and if so readies it.
func (c *Cmd) rewind() bool {
	if input, ok := c.Stdin.(io.Seeker); ok {
		_, err := input.Seek(0, io.SeekStart)
		return err == nil
	}
	return c.Stdin == nil
}

func (c *Cmd) wait() error {
	defer c.cleanUp()
	err := c.await()
	if err != nil && c.ctx.Err() != nil {
		err = c.ctx.Err()
	} else if c.verify != nil {
		if failure := c.verify(err); failure != nil {
			return failure
		}
	}
	c.stderr.release()
	return err
}

// Overrun returns, after Wait, the limit on processes and threads that the command was
// ended for passing, or 0.
func (c *Cmd) Overrun() int { return int(c.overrun.Load()) }

// Bloated reports, after Wait, whether the command was ended for passing MaxMemory.
func (c *Cmd) Bloated() bool { return c.bloated.Load() }

// Exposed returns, after Wait, the hidden or protected path that the command was ended for,
// because somebody replaced it and it could not be put out of reach again; or else "".
func (c *Cmd) Exposed() string {
	if path := c.exposed.Load(); path != nil {
		return *path
	}
	return ""
}

// StartPiped starts a program that is spoken to over its input and output, such as a
// language server. The caller closes both, and calls Wait.
func (c *Cmd) StartPiped() (input io.WriteCloser, output io.ReadCloser, err error) {
	stdin, send, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer stdin.Close()
	receive, stdout, err := os.Pipe()
	if err == nil {
		defer stdout.Close()
		c.Stdin, c.Stdout = stdin, stdout
		err = c.Start()
	}
	if err != nil {
		send.Close()
		receive.Close()
		return nil, nil, err
	}
	return send, receive, nil
}

// Run starts the command and waits for it.
func (c *Cmd) Run() error {
	if err := c.Start(); err != nil {
		return err
	}
	return c.Wait()
}

// prepare makes the process that runs argv, which is or wraps the command.
func (c *Cmd) prepare(argv []string) {
	p := exec.CommandContext(c.ctx, argv[0], argv[1:]...)
	p.Dir, p.Env, p.WaitDelay = c.Dir, append(slices.Clip(c.Env), "PWD="+c.Dir), drainTime
	c.stderr = headWriter{next: c.Stderr}
	p.Stdin, p.Stdout, p.Stderr = c.Stdin, c.Stdout, &c.stderr
	if c.Stdout != nil && c.Stdout == c.Stderr {
		p.Stdout = p.Stderr // one pipe keeps the two in order
	}
	c.process, c.await = p, func() error {
		err := p.Wait()
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			return &ExitError{exit.Sys().(syscall.WaitStatus)}
		} else if errors.Is(err, exec.ErrWaitDelay) {
			return nil
		}
		return err
	}
}

func (c *Cmd) atEnd(cleanup func()) { c.cleanups = append(c.cleanups, cleanup) }

func (c *Cmd) cleanUp() {
	for _, cleanup := range slices.Backward(c.cleanups) {
		cleanup()
	}
	c.cleanups = nil
}

func (l *layout) makeOwnFolders() error {
	for _, dir := range []string{l.tmp, l.cache} {
		if dir == "" {
			continue
		}
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return fmt.Errorf("%w: %w", ErrUnavailable, disk.Explain(err))
		}
	}
	return nil
}
