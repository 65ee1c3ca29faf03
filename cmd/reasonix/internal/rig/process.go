package rig

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Command prepares the binary to run in the workspace. Pass it to Start.
func (r *Rig) Command(args ...string) *exec.Cmd {
	r.t.Helper()
	line := slices.Concat(r.Wrapper, []string{Binary(r.t)}, args)
	return r.Program(line[0], line[1:]...)
}

// Program is Command for any other program.
func (r *Rig) Program(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Dir, cmd.Env = r.Workspace, slices.Clone(r.Env)
	return cmd
}

// Result is how a process ended. Code is -1 after a signal.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Run runs the binary to its end.
func (r *Rig) Run(args ...string) Result {
	r.t.Helper()
	return r.Start(r.Command(args...)).Wait()
}

// Process is a running program. It is killed when the test ends.
type Process struct {
	Stdout, Stderr *Output

	t     testing.TB
	cmd   *exec.Cmd
	ended chan struct{}
}

// Start starts a command and collects its output.
func (r *Rig) Start(cmd *exec.Cmd) *Process {
	r.t.Helper()
	p := &Process{t: r.t, cmd: cmd, ended: make(chan struct{})}
	p.Stdout, p.Stderr = newOutput(p), newOutput(p)
	cmd.Stdout, cmd.Stderr = p.Stdout, p.Stderr
	// A child that outlives the process must not keep Wait from returning.
	cmd.WaitDelay = time.Second
	must(r.t, cmd.Start())
	go func() {
		cmd.Wait()
		close(p.ended)
	}()
	r.t.Cleanup(func() {
		p.Kill()
		stderr := p.Stderr.String()
		if strings.Contains(stderr, "WARNING: DATA RACE") {
			r.t.Error("the race detector fired")
		}
		if r.t.Failed() && stderr != "" {
			r.t.Logf("stderr of %s:\n%s", cmd, stderr)
		}
	})
	return p
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends a signal, and does not wait.
func (p *Process) Signal(signal os.Signal) {
	p.t.Helper()
	must(p.t, p.cmd.Process.Signal(signal))
}

// Kill ends the process as a crash would.
func (p *Process) Kill() {
	p.cmd.Process.Kill()
	<-p.ended
}

// Wait waits for the process to end.
func (p *Process) Wait() Result {
	p.t.Helper()
	Await(p.t, p.ended, p.cmd.String()+" to end")
	return Result{p.cmd.ProcessState.ExitCode(), p.Stdout.String(), p.Stderr.String()}
}

// Await receives from a channel, such as a scripted hold's.
func Await[T any](t testing.TB, c <-chan T, what string) (value T) {
	t.Helper()
	select {
	case value = <-c:
	case <-time.After(Patience):
		t.Fatalf("waited in vain for %s", what)
	}
	return value
}

// Eventually waits for a state that nothing announces, such as a file's.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for began, tick := time.Now(), time.Tick(20*time.Millisecond); !holds(); <-tick {
		if time.Since(began) > Patience {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

// Output is what a process has written to one stream so far.
type Output struct {
	process *Process
	grew    chan struct{}

	mu   sync.Mutex
	text strings.Builder
}

func newOutput(p *Process) *Output { return &Output{process: p, grew: make(chan struct{}, 1)} }

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	select {
	case o.grew <- struct{}{}:
	default:
	}
	return o.text.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Await waits until the output matches a regular expression, and returns the
// match and its groups.
func (o *Output) Await(pattern string) []string {
	t, wanted, timeout := o.process.t, regexp.MustCompile(pattern), time.After(Patience)
	t.Helper()
	for over := false; ; {
		if match := wanted.FindStringSubmatch(o.String()); match != nil {
			return match
		}
		if over {
			t.Fatalf("%s never wrote %q, only:\n%s", o.process.cmd, pattern, o)
		}
		select {
		case <-o.grew:
		case <-o.process.ended:
			over = true
		case <-timeout:
			over = true
		}
	}
}
