package mcp

import (
	"context"
	"errors"
	"sync"
	"time"

	"reasonix/mcp/internal/child"
	"reasonix/providers/phrase"
)

// A server that keeps failing is restarted after firstPause, then twice that,
// and so on maxRestarts times. One that ran for steadyAfter starts a new count.
const (
	firstPause  = 500 * time.Millisecond
	maxRestarts = 6
	steadyAfter = time.Minute
)

var (
	errStopped   = phrase.Errorf("it was stopped")
	errRestarted = phrase.Errorf("it was restarted")
)

// supervisor keeps one server connected and holds what is known about it.
type supervisor struct {
	Server
	options *Options
	created time.Time
	stderr  child.Tail
	stop    context.CancelFunc
	stopped chan struct{}
	wake    chan struct{} // cuts short the pause after a failure
	listing sync.Mutex    // keeps an old listing from overwriting a newer one

	mu      sync.Mutex
	changed chan struct{} // closed and replaced by each update
	state   State
	conn    *connection // set while Ready
	err     error       // why it is not Ready
	starts  int         // how many starts have ended, well or badly
	catalog catalog
	listed  bool // catalog holds a listing, live or cached
}

// supervise starts server once its predecessor, if any, has let go of whatever
// ports and files the two share.
func (m *Manager) supervise(server Server, predecessor *supervisor) *supervisor {
	ctx, stop := context.WithCancel(m.life)
	s := &supervisor{
		Server: server, options: &m.options, created: time.Now(), state: Starting, stop: stop,
		stopped: make(chan struct{}), wake: make(chan struct{}, 1), changed: make(chan struct{}),
	}
	s.catalog, s.listed = s.readCache()
	m.running.Go(func() {
		defer close(s.stopped)
		if predecessor != nil {
			<-predecessor.stopped
		}
		s.run(ctx)
	})
	return s
}

func (s *supervisor) run(ctx context.Context) {
	// A program that never came up would fail the same way again; a network
	// may well recover.
	worthRetrying := s.Type != overStdio
	for failures := 0; ctx.Err() == nil; failures++ {
		began := time.Now()
		wasReady, err := s.serve(ctx)
		if wasReady && time.Since(began) > steadyAfter {
			failures = 0
		}
		worthRetrying = worthRetrying || wasReady
		state := s.fail(err, wasReady)
		var retry <-chan time.Time
		if state == Failed && worthRetrying && failures < maxRestarts {
			retry = time.After(firstPause << failures)
		}
		select {
		case <-ctx.Done():
		case <-retry:
		case <-s.wake:
		}
	}
}

// serve makes one connection and follows its catalog until it is lost.
func (s *supervisor) serve(ctx context.Context) (wasReady bool, err error) {
	s.update(func() { s.state = Starting })
	conn, err := s.start(ctx)
	if err != nil {
		return false, err
	}
	defer conn.close()
	s.update(func() {
		s.state, s.conn, s.err = Ready, conn, nil
		s.starts++
		drain(s.wake)
	})
	for {
		select {
		case <-conn.life.Done():
			return true, conn.failure()
		case <-conn.stale:
			// On failure the last catalog stays, and a lost connection ends the loop.
			_ = s.list(conn.life, conn)
		}
	}
}

func (s *supervisor) fail(err error, wasReady bool) State {
	state := Failed
	if _, ok := errors.AsType[*loginError](err); ok {
		state = NeedsLogin
	}
	s.update(func() {
		s.state, s.conn, s.err = state, nil, err
		if !wasReady {
			s.starts++
		}
		if len(s.wake) > 0 {
			s.state = Starting
		}
	})
	return state
}

// restart ends the connection, if any, and has the next one made at once.
func (s *supervisor) restart() {
	s.update(func() {
		if s.conn != nil {
			s.conn.drop(errRestarted)
		}
		s.state = Starting
		signal(s.wake)
	})
}

// connection returns the live connection. A server that is down gets one more
// start, whose outcome is returned.
func (s *supervisor) connection(ctx context.Context) (*connection, error) {
	s.mu.Lock()
	conn, starts := s.conn, s.starts
	if conn != nil && conn.failure() == nil {
		s.mu.Unlock()
		return conn, nil
	}
	if s.state != Starting {
		signal(s.wake)
	}
	s.mu.Unlock()

	problem := errStopped
	s.await(ctx, func() bool {
		if s.starts == starts {
			return false
		}
		conn, problem = s.conn, s.err
		return true
	})
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case problem != nil:
		return nil, phrase.Errorf("MCP server %s is not available: %s", s.Name, s.explain(problem))
	}
	return conn, nil
}

// awaitCatalog waits for a first listing or failure. Counting from the server's
// creation means that a silent one is waited for only once.
func (s *supervisor) awaitCatalog(ctx context.Context) {
	ctx, cancel := context.WithDeadline(ctx, s.created.Add(patience))
	defer cancel()
	s.await(ctx, func() bool { return s.listed || s.starts > 0 })
}

// await blocks until done, which runs under the lock, reports true, or until ctx
// or the supervisor ends.
func (s *supervisor) await(ctx context.Context, done func() bool) {
	for {
		s.mu.Lock()
		finished, changed := done(), s.changed
		s.mu.Unlock()
		if finished {
			return
		}
		select {
		case <-changed:
		case <-s.stopped:
			return
		case <-ctx.Done():
			return
		}
	}
}

func (s *supervisor) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.changed)
	s.changed = make(chan struct{})
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func drain(c <-chan struct{}) {
	select {
	case <-c:
	default:
	}
}
