package compat

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
)

// pingEvery keeps an idle stream alive through a proxy.
const pingEvery = 15 * time.Second

// getEvents streams what happens from now on, in whichever conversation is current.
func (s *Surface) getEvents(w http.ResponseWriter, r *http.Request) error {
	c, selected, err := s.current()
	if err != nil {
		return err
	}
	after := c.State().Seq
	c.Release()

	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	frames, notices := make(chan frame), s.listen()
	defer s.unlisten(notices)
	go s.followAll(ctx, selected, after, frames)

	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	ping := time.NewTicker(pingEvery)
	defer ping.Stop()
	fmt.Fprint(w, ": connected\n\n")
	for http.NewResponseController(w).Flush() == nil {
		select {
		case f, open := <-frames:
			if !open {
				return nil
			}
			writeFrame(w, f)
		case f := <-notices:
			writeFrame(w, f)
		case <-ping.C:
			fmt.Fprint(w, ": ping\n\n")
		case <-s.closed:
			return nil
		}
	}
	return nil
}

func writeFrame(w http.ResponseWriter, f frame) {
	data, _ := json.Marshal(f)
	fmt.Fprintf(w, "data: %s\n\n", data)
}

// followAll sends the frames of each conversation that becomes current, and closes
// frames when ctx ends or one cannot be opened.
func (s *Surface) followAll(ctx context.Context, selected *selection, after int, frames chan<- frame) {
	defer close(frames)
	send := func(f frame) {
		select {
		case frames <- f:
		case <-ctx.Done():
		}
	}
	for {
		if c, err := s.host.Get(selected.id); err == nil {
			follow(ctx, c, after, selected.replaced, send)
			c.Release()
		}
		select {
		case <-selected.replaced:
		default:
			// The client reconnects, and gets a new conversation if this one is gone.
			return
		}
		selected = selected.next
		after = selected.after
		send(frame{Kind: "session_changed", SessionID: selected.id, Reset: selected.fresh})
	}
}

func follow(ctx context.Context, c *conversation.Conversation, after int, replaced <-chan struct{}, send func(frame)) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-replaced:
			cancel()
		case <-ctx.Done():
		}
	}()
	live := c.Subscribe(after)
	defer live.Close()
	t := newTranslator(c.ID(), c.Events()[:after], send)
	for changed := true; ; {
		// Cards wait until the events that led to them have been sent.
		if changed {
			if state := c.State(); state.Seq == t.last {
				t.prompts(state.Pending)
			}
		}
		events, err := live.Next(ctx)
		if err != nil {
			return
		}
		changed = false
		for _, e := range events {
			t.translate(e)
			changed = changed || e.Seq > 0 || event.Is[event.Changed](e)
		}
	}
}

func (s *Surface) listen() chan frame {
	notices := make(chan frame, 16)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners[notices] = struct{}{}
	return notices
}

func (s *Surface) unlisten(notices chan frame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.listeners, notices)
}

// announce sends a frame that is in no log to the streams that have room for it.
func (s *Surface) announce(f frame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for notices := range s.listeners {
		select {
		case notices <- f:
		default:
		}
	}
}
