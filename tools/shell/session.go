// Package shell gives the model a shell inside the sandbox: the bash tool, its
// background jobs, and the two ways to ask for more: request_access, and the retry of a
// command that the sandbox denied.
package shell

import (
	"context"
	"errors"
	"sync"
	"time"

	"reasonix/tools"
	"reasonix/tools/sandbox"
)

// Options configures a Session.
type Options struct {
	// Timeout ends a command that names none and is not a background job. Zero means never.
	Timeout time.Duration
	// OnChange, if set, is called when a job starts or ends, from any goroutine.
	// It must not block.
	OnChange func()
}

// Session is the shell's state in one conversation. It is safe for concurrent use.
type Session struct {
	options Options
	// life ends at Close, and every job with it.
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	jobs    []*job
	lastJob int
	denials []denial
	// wantedBy has the last command that seemed to miss each credential.
	wantedBy map[string]string
	// allowed is what request_access has opened to the next command.
	allowed []tools.Action
}

var errClosed = errors.New("the conversation is closed")

// NewSession returns a session, which the caller must Close.
func NewSession(options Options) *Session {
	if options.OnChange == nil {
		options.OnChange = func() {}
	}
	s := &Session{options: options, wantedBy: map[string]string{}}
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

// Close stops every job and waits for them.
func (s *Session) Close() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.running.Wait()
}

// Result is how a command ended.
type Result struct {
	// Output is both streams as clean text, cut to fit a tool result.
	Output string
	// ExitCode is -1 if the command did not run to its end.
	ExitCode int
	TimedOut bool
}

// Check is Run for code that the model wrote, which goes through the rules as its own commands do.
func (s *Session) Check(ctx context.Context, call *tools.Call, command string) (Result, error) {
	if err := s.admitCommand(ctx, call, command); err != nil {
		return Result{ExitCode: -1}, err
	}
	return s.result(ctx, call, command)
}

// Run runs a command inside a boundary, without asking anybody.
// A command that fails or times out is not an error.
func (s *Session) Run(ctx context.Context, b *sandbox.Boundary, command string) (Result, error) {
	return s.result(ctx, &tools.Call{Boundary: b}, command)
}

func (s *Session) result(ctx context.Context, call *tools.Call, text string) (Result, error) {
	out := newOutput(call.Boundary, nil)
	code, _, err := s.run(ctx, call, call.Boundary, command{text: text, timeout: s.options.Timeout}, out)
	text = out.all(new(tools.Detail))
	if errors.Is(err, errTimedOut) {
		return Result{text, code, true}, nil
	}
	return Result{Output: text, ExitCode: code}, err
}

var errTimedOut = errors.New("timed out")

// run runs a command to its end or to the timeout.
func (s *Session) run(ctx context.Context, call *tools.Call, b *sandbox.Boundary, c command, out *output) (code int, denials []sandbox.Denial, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	clock := startClock(c.timeout, func() { cancel(errTimedOut) })
	defer func() { call.Waited.Add(clock.stop().Milliseconds()) }()
	code = -1
	cmd, err := start(ctx, b, c.script(), exitsOf(call, b, c, clock, false), out)
	if err == nil {
		code, err = wait(cmd, out)
		denials = cmd.Denials()
	}
	if err != nil && context.Cause(ctx) == errTimedOut {
		err = errTimedOut
	}
	return code, denials, err
}
