// Package compat serves clients written for the npm package's `reasonix serve`.
// They know one current conversation, a few top-level routes and a stream of
// server-sent events, and this package gives them those in that server's shapes.
package compat

import (
	"errors"
	"net/http"
	"sync"

	"reasonix/agent/conversation"
	"reasonix/agent/host"
	"reasonix/agent/refusal"
	"reasonix/server/internal/reply"
)

// Surface is the older routes of one server.
type Surface struct {
	host   *host.Host
	closed chan struct{}
	close  func()

	mu        sync.Mutex
	selected  *selection
	listeners map[chan frame]struct{}
}

// selection is one conversation's time as the current one.
type selection struct {
	id string
	// after is its last event when it became current, and fresh whether it was new.
	after int
	fresh bool
	// replaced is closed once next is set.
	replaced chan struct{}
	next     *selection
}

// New returns a Surface. Its first conversation starts when a client needs one.
func New(h *host.Host) *Surface {
	closed := make(chan struct{})
	return &Surface{host: h, closed: closed, close: sync.OnceFunc(func() { close(closed) }), listeners: map[chan frame]struct{}{}}
}

// Close ends the event streams, which would otherwise hold up a graceful stop.
func (s *Surface) Close() { s.close() }

type currentHandler func(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error

func (s *Surface) onCurrent(handler currentHandler) reply.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		c, _, err := s.current()
		if err != nil {
			return err
		}
		defer c.Release()
		return handler(w, r, c)
	}
}

// current opens the current conversation, and starts one if there is none yet or
// it has been deleted. The caller must Release it.
func (s *Surface) current() (*conversation.Conversation, *selection, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.selected != nil {
		if c, err := s.host.Get(s.selected.id); !errors.Is(err, refusal.NotFound) {
			return c, s.selected, err
		}
	}
	c, err := s.host.Create(conversation.New{})
	if err != nil {
		return nil, nil, err
	}
	s.choose(c)
	return c, s.selected, nil
}

// switchTo makes a conversation the current one, and names it in the response.
func (s *Surface) switchTo(w http.ResponseWriter, id string) error {
	c, err := s.host.Get(id)
	if err != nil {
		return err
	}
	defer c.Release()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.choose(c)
	w.Header().Set("X-Reasonix-Session-Id", id)
	return nil
}

// choose needs mu.
func (s *Surface) choose(c *conversation.Conversation) {
	state, previous := c.State(), s.selected
	s.selected = &selection{id: c.ID(), after: state.Seq, fresh: state.Messages == 0, replaced: make(chan struct{})}
	if previous != nil {
		previous.next = s.selected
		close(previous.replaced)
	}
}
