// Package compat serves clients written for the npm package's `reasonix serve`.
// They know one current conversation, a few top-level routes and a stream of
// server-sent events, and this package gives them those in that server's shapes.
package compat

import (
	"context"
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
	host *host.Host
	open context.Context
	// Close ends the event streams, which would otherwise hold up a graceful stop.
	Close context.CancelFunc

	mu sync.Mutex
	// selected is the id of the current conversation, and coming the next announcement.
	selected string
	coming   *announcement
}

// announcement is a frame that is in no log. Each stream goes along their chain at its own pace.
type announcement struct {
	// made is closed once the rest is set.
	made  chan struct{}
	frame frame
	// after is the last event that a conversation had when it became the current one.
	after int
	next  *announcement
}

// New returns a Surface. Its first conversation starts when a client needs one.
func New(h *host.Host) *Surface {
	s := &Surface{host: h, coming: &announcement{made: make(chan struct{})}}
	s.open, s.Close = context.WithCancel(context.Background())
	return s
}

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
// it has been deleted. It also gives the first announcement since. The caller must Release it.
func (s *Surface) current() (*conversation.Conversation, *announcement, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.selected != "" {
		if c, err := s.host.Get(s.selected); !errors.Is(err, refusal.NotFound) {
			return c, s.coming, err
		}
	}
	c, err := s.host.Create(conversation.New{})
	if err != nil {
		return nil, nil, err
	}
	s.choose(c)
	return c, s.coming, nil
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
	state := c.State()
	s.selected = c.ID()
	s.announce(frame{Kind: sessionChanged, SessionID: c.ID(), Reset: state.Messages == 0}, state.Seq)
}

// announce needs mu.
func (s *Surface) announce(f frame, after int) {
	a := s.coming
	s.coming = &announcement{made: make(chan struct{})}
	a.frame, a.after, a.next = f, after, s.coming
	close(a.made)
}
