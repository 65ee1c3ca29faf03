// Package piped keeps a program running in a sandbox between calls, and exchanges JSON
// requests, replies and events with it over its input and output. Language servers and
// Chromium both work that way.
package piped

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"reasonix/tools/egress"
	"reasonix/tools/sandbox"
)

const (
	// maxMessage bounds what the program can make this process hold.
	maxMessage = 48 << 20
	// lastWords is how much of the end of its error output is kept.
	lastWords = 600
)

// ErrStopped is why a program ended that was idle or was told to.
var ErrStopped = errors.New("it was stopped")

// Options describe a program.
type Options struct {
	Argv, Env []string
	Permit    egress.Permit
	// MaxMemory is as in sandbox.Cmd.
	MaxMemory int64
	// Idle is how long it runs while nothing holds it.
	Idle time.Duration
	// Split cuts its output into messages, and Frame wraps one for its input.
	Split bufio.SplitFunc
	Frame func(message []byte) []byte
	// Version is the jsonrpc member of what is sent, if the protocol has that.
	Version string
	// Handle gets, in order, each message that is not a reply. It must not wait for the program.
	Handle func(*Program, Message)
}

// Program is safe for concurrent use.
type Program struct {
	options Options
	stop    context.CancelFunc
	// life ends, with the cause, once the program has gone.
	life     context.Context
	outgoing chan []byte
	lastID   atomic.Int64

	mu       sync.Mutex
	stopping bool
	holds    int
	idle     *time.Timer
	waiting  map[string]chan Message
}

// Start starts a program, which is idle until it is held.
func Start(b *sandbox.Boundary, o Options) (*Program, error) {
	ctx, stop := context.WithCancel(context.Background())
	cmd, err := b.Command(ctx, o.Argv[0], o.Argv[1:]...)
	if err != nil {
		stop()
		return nil, err
	}
	said := new(tail)
	cmd.Env, cmd.Stderr, cmd.Lasting, cmd.Permit, cmd.MaxMemory = append(cmd.Env, o.Env...), said, true, o.Permit, o.MaxMemory
	input, output, err := cmd.StartPiped()
	if err != nil {
		stop()
		return nil, err
	}
	life, end := context.WithCancelCause(context.Background())
	p := &Program{options: o, stop: stop, life: life, outgoing: make(chan []byte), waiting: map[string]chan Message{}}
	p.idle = time.AfterFunc(o.Idle, p.expire)
	unreadable := make(chan error, 1)
	go p.write(input)
	go func() {
		if err := p.read(output); err != nil {
			unreadable <- err
			stop()
		}
	}()
	go func() {
		err := cmd.Wait()
		switch {
		case len(unreadable) > 0:
			err = fmt.Errorf("its output could not be read: %w", <-unreadable)
		case ctx.Err() != nil:
			err = ErrStopped
		case cmd.Bloated():
			err = fmt.Errorf("it took more than %d MB of memory", o.MaxMemory>>20)
		case errors.Is(err, sandbox.ErrUnavailable):
		default:
			err = said.explain(err)
		}
		p.idle.Stop()
		stop()
		input.Close()
		output.Close()
		end(err)
	}()
	return p, nil
}

// Hold keeps the program from stopping as idle until Release. It fails if the program has
// ended or is about to.
func (p *Program) Hold() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopping || p.life.Err() != nil {
		return false
	}
	p.holds++
	return true
}

// Release undoes a Hold.
func (p *Program) Release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.holds--; p.life.Err() == nil {
		p.idle.Reset(p.options.Idle)
	}
}

func (p *Program) expire() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.holds == 0 {
		p.stopping = true
		p.stop()
	}
}

// Stop ends the program with its children, and waits for that.
func (p *Program) Stop() {
	p.mu.Lock()
	p.stopping = true
	p.mu.Unlock()
	p.stop()
	<-p.life.Done()
}

// Life ends when the program has, and its cause says why.
func (p *Program) Life() context.Context { return p.life }

// write is apart from its callers, so that a program which stops reading holds up none.
func (p *Program) write(input io.Writer) {
	for {
		select {
		case message := <-p.outgoing:
			input.Write(message) // Wait reports a program that is gone
		case <-p.life.Done():
			return
		}
	}
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(more []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, more...)
	t.text = t.text[max(0, len(t.text)-lastWords):]
	return len(more), nil
}

func (t *tail) explain(exit error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	how := "it ended"
	if exit != nil {
		how += " with " + exit.Error()
	}
	text := string(t.text)
	if _, whole, cut := strings.Cut(strings.TrimSpace(text), "\n"); cut && len(text) == lastWords {
		text = whole
	}
	if words := strings.Fields(strings.ToValidUTF8(text, "")); len(words) > 0 {
		how += ", saying: " + strings.Join(words, " ")
	}
	return errors.New(how)
}
