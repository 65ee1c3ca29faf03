// Package lsp runs the language servers that the user has installed, inside a conversation's
// sandbox. A Watch tells the model of the errors that its edits introduce, and the lsp tool
// finds definitions and references.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"reasonix/tools/piped"
)

const (
	// maxFailures is how often a server may fail before the conversation does without it.
	maxFailures = 2
	// hung is how long a server may take over one piece of work.
	hung = 3 * time.Minute
)

var errHung = fmt.Errorf("it did not answer for %g minutes", hung.Minutes())

// Servers are those of a conversation and its subagents, one a language. It is safe for
// concurrent use.
type Servers struct {
	idle  time.Duration
	life  context.Context
	end   context.CancelFunc
	slots map[*language]*slot
}

// slot belongs to whoever has put a token into turn.
type slot struct {
	turn     chan struct{}
	server   *server
	failures int
	failure  *Failure
	// silent is set from when a step has waited for the server in vain until it answers. It is anybody's.
	silent atomic.Bool
}

// Failure says why a server is of no use.
type Failure struct {
	Server string
	Cause  error
	// First is set the first time that it fails.
	First bool
}

func (f *Failure) Error() string { return f.Server + " does not work here: " + f.Cause.Error() }

// NewServers returns a set whose servers start on first need, and stop after idle without use.
func NewServers(idle time.Duration) *Servers {
	s := &Servers{idle: idle, slots: map[*language]*slot{}}
	s.life, s.end = context.WithCancel(context.Background())
	for _, l := range languages {
		s.slots[l] = &slot{turn: make(chan struct{}, 1)}
	}
	return s
}

// Close ends the servers for good.
func (s *Servers) Close() {
	s.end()
	var stopping sync.WaitGroup
	for _, slot := range s.slots {
		stopping.Go(func() {
			slot.turn <- struct{}{}
			defer func() { <-slot.turn }()
			slot.stop()
		})
	}
	stopping.Wait()
}

func (s *slot) stop() {
	if s.server != nil {
		s.server.Stop()
		s.server = nil
	}
}

// use gives work a server to itself, which is ready and knows the disk as it is now.
func (s *Servers) use(ctx context.Context, p Project, l *language, work func(context.Context, *server) error) error {
	slot := s.slots[l]
	select {
	case slot.turn <- struct{}{}:
		defer func() { <-slot.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if err := s.life.Err(); err != nil {
		return err
	} else if slot.failures == maxFailures {
		return slot.failure
	}
	ctx, cancel := context.WithTimeoutCause(ctx, hung, errHung)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	err := s.run(ctx, p, l, work)
	if ctx.Err() == nil {
		slot.silent.Store(false)
	}
	if _, refused := errors.AsType[*piped.Error](err); err == nil || refused || ctx.Err() != nil && !errors.Is(err, errHung) {
		return err
	}
	slot.stop()
	slot.failures, slot.failure = slot.failures+1, &Failure{l.name(), err, slot.failures == 0}
	return slot.failure
}

func (s *Servers) run(ctx context.Context, p Project, l *language, work func(context.Context, *server) error) error {
	slot, b := s.slots[l], p.Boundary.Onlooker()
	if !b.Unconfined && !b.ConfinesCommands() {
		return errors.New("it can run the project's code, and this system has no sandbox")
	}
	disk, err := survey(ctx, p, l)
	if err != nil {
		return err
	}
	terms := b.Terms() + installs(p.root(), l)
	if old := slot.server; old == nil || old.terms != terms || !old.Hold() {
		if slot.stop(); old != nil && old.terms == terms && !errors.Is(context.Cause(old.Life()), piped.ErrStopped) {
			return context.Cause(old.Life())
		}
		if slot.server, err = start(b, p, l, s.idle, func() { slot.silent.Store(false) }); err != nil {
			return err
		}
		slot.server.terms, slot.server.disk = terms, disk
	}
	defer slot.server.Release()
	if err := slot.server.catchUp(ctx, disk); err != nil {
		return err
	}
	return work(ctx, slot.server)
}

// installs sums up the packages that are installed.
func installs(root string, l *language) (sum string) {
	folder := os.DirFS(root) // Its own name is no pattern.
	for _, pattern := range l.installs {
		paths, _ := fs.Glob(folder, pattern)
		for _, path := range paths {
			if info, err := fs.Stat(folder, path); err == nil {
				sum += fmt.Sprint(path, stampOf(info))
			}
		}
	}
	return sum
}
