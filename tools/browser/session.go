package browser

import (
	"context"
	"errors"
	"sync"
	"time"

	"reasonix/tools"
	"reasonix/tools/piped"
)

// Session is the browser of one conversation, which runs from the first page that is opened
// until it is idle or closed. Calls take turns; Close is for any goroutine.
type Session struct {
	idle time.Duration
	turn sync.Mutex

	mu      sync.Mutex
	running *chromium
}

// NewSession returns a session whose browser stops when it has had no call for idle.
func NewSession(idle time.Duration) *Session { return &Session{idle: idle} }

// Close ends the browser, if one runs. A later call may start another.
func (s *Session) Close() {
	if c := s.swap(nil); c != nil {
		c.close()
	}
}

func (s *Session) swap(c *chromium) (old *chromium) {
	s.mu.Lock()
	defer s.mu.Unlock()
	old, s.running = s.running, c
	return old
}

// hold returns the running browser, or for a call that opens a page a new one.
func (s *Session) hold(ctx context.Context, call *tools.Call, opens bool) (*chromium, error) {
	b := call.Boundary.Onlooker()
	terms := b.Terms()
	s.mu.Lock()
	c := s.running
	s.mu.Unlock()
	if c != nil && c.terms == terms && c.Hold() {
		return c, nil
	}
	why := "no page is open"
	if c != nil {
		switch cause := context.Cause(c.Life()); {
		case c.terms != terms:
			why = "the browser was closed because the permissions changed"
		case cause == nil || errors.Is(cause, piped.ErrStopped):
			why = "the browser was closed because it was idle"
		default:
			why = "the browser is gone: " + cause.Error()
		}
	}
	if s.Close(); !opens {
		return nil, errors.New(why + "; use open with a url")
	}
	c, err := launch(ctx, b, s.idle)
	if err != nil {
		return nil, err
	}
	c.terms = terms
	s.swap(c)
	return c, nil
}
