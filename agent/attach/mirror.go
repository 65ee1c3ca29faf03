package attach

import (
	"context"
	"crypto/rand"
	"errors"
	"reflect"
	"slices"
	"sync"
	"time"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
	"reasonix/tools/sandbox"
)

const (
	// maxMirrored bounds a mirror's memory. Each event counts eventSize beside its text.
	maxMirrored, eventSize = 96 << 20, 512
	// linger keeps a mirror between the request for a page and that page's socket.
	linger = time.Minute
	// loadTime is how long a conversation may take to arrive.
	loadTime = 30 * time.Second
)

// errDiverged ends a mirror whose events no longer lead to what the server has.
var errDiverged = phrase.Errorf("the conversation has changed; load it again")

// View is a mirrored conversation apart from its events.
type View struct {
	conversation.State
	// Sandbox is what the server reports. Its Enforcement is empty if it reports none.
	Sandbox sandbox.Status
	Models  []string
	// HistoryOnly is set if the server cannot be driven, and Basic if it takes only
	// text, answers and presets.
	HistoryOnly, Basic bool
	// Parked is set while an older server has another conversation open; see
	// Switch. Unread is set if it also will not show this one's history meanwhile.
	Parked, Unread bool
	// Trouble says why the mirror is behind, while it tries to reconnect.
	Trouble phrase.Phrase
}

// Mirror is a live copy of one conversation, which all its readers share.
type Mirror struct {
	// ID differs between mirrors. A position means something only in its own.
	ID string

	server  *Server
	segment string
	stop    context.CancelFunc
	// loaded is closed once there is a view, or the mirror has ended.
	loaded chan struct{}
	// readers and idle are guarded by the server's mutex.
	readers int
	idle    *time.Timer
	// past is for the older dialect, which must remember it across connections.
	past past

	mu sync.Mutex
	// journal holds stored and live events as they came; seq counts the stored ones.
	journal   []event.Event
	seq, size int
	view      *View
	ended     error
	changed   chan struct{}
}

// Follow returns the mirror of the conversation that the last segment of its id
// names, once that has loaded. The caller must Release it.
func (s *Server) Follow(ctx context.Context, segment string) (*Mirror, error) {
	s.mu.Lock()
	m := s.mirrors[segment]
	if m == nil || m.Read(0).Ended != nil {
		m = &Mirror{ID: rand.Text(), server: s, segment: segment, loaded: make(chan struct{}), changed: make(chan struct{})}
		var running context.Context
		running, m.stop = context.WithCancel(s.attached)
		s.mirrors[segment] = m
		go m.run(running)
	}
	m.readers++
	s.mu.Unlock()
	var err error
	select {
	case <-m.loaded:
		err = m.Read(0).Ended
	case <-time.After(loadTime):
		err = s.fail(ErrUnavailable, phrase.New("the conversation did not arrive in time; try again"))
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		m.Release()
		return nil, err
	}
	return m, nil
}

// Release lets go. A mirror that nobody has read for a while ends.
func (m *Mirror) Release() {
	s := m.server
	s.mu.Lock()
	defer s.mu.Unlock()
	if m.readers--; m.idle != nil {
		m.idle.Stop()
	}
	m.idle = time.AfterFunc(linger, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if m.readers > 0 {
			return
		}
		if m.stop(); s.mirrors[m.segment] == m {
			delete(s.mirrors, m.segment)
		}
	})
}

// Reading is a mirror at one moment.
type Reading struct {
	View
	// Events are those from the position asked for. The caller must not change them.
	Events []event.Event
	// Changed is closed when there is more to read.
	Changed <-chan struct{}
	// Ended says why no more will come. The conversation must then be followed anew.
	Ended error
}

// Read returns the events from a position on, counted from 0, and the present view.
func (m *Mirror) Read(from int) Reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := Reading{Events: slices.Clip(m.journal[min(from, len(m.journal)):]), Changed: m.changed, Ended: m.ended}
	if m.view != nil {
		r.View = *m.view
	}
	return r
}

func (m *Mirror) run(ctx context.Context) {
	for maxAge := time.Minute; ; maxAge = 0 {
		g, err := m.server.greet(ctx, maxAge)
		if err == nil {
			err = g.dialect().follow(ctx, unalias(m.segment), m)
		}
		if m.fail(err, ctx.Err() != nil) {
			return
		}
		select {
		case <-time.After(restAfter(err)):
		case <-ctx.Done():
		}
	}
}

// fail notes a broken connection, and reports whether that is the mirror's end.
func (m *Mirror) fail(err error, stopped bool) (ended bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer m.announce()
	if m.view == nil {
		close(m.loaded)
	} else if errors.Is(err, ErrUnavailable) && !stopped {
		m.view.Trouble = phrase.Of(err)
		return false
	}
	m.ended = err
	return true
}

// announce needs mu.
func (m *Mirror) announce() {
	close(m.changed)
	m.changed = make(chan struct{})
}

// add takes an event that came in size bytes, and numbers it unless it is a live one.
func (m *Mirror) add(p event.Payload, size int) error { return m.take(event.Event{Payload: p}, size) }

// take is add for an event that has a time.
func (m *Mirror) take(e event.Event, size int) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.size += size + eventSize; m.size > maxMirrored {
		return m.server.fail(refusal.TooLarge, phrase.New("this conversation is too large to show here; open the server's own page"))
	}
	if e.Seq = 0; !isLive(e) {
		m.seq++
		e.Seq = m.seq
	}
	e.Payload = m.server.sanitiseEvent(e.Payload)
	m.journal = append(m.journal, e)
	m.announce()
	return nil
}

func isLive(e event.Event) bool {
	switch e.Payload.(type) {
	case event.Delta, event.Thinking, event.Discarded, event.Progress:
		return true
	}
	return false
}

func (m *Mirror) stored() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.seq
}

// show replaces the view. The first one says that the history has loaded.
func (m *Mirror) show(v View) {
	v.ID = unalias(m.segment)
	v.State, v.Models = m.server.sanitiseState(v.State), firstFew(v.Models)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.view == nil {
		close(m.loaded)
	} else if reflect.DeepEqual(*m.view, v) {
		return
	}
	m.view = &v
	m.announce()
}
