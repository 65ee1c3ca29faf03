package compat

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
)

// pingEvery keeps an idle stream alive through a proxy.
const pingEvery = 15 * time.Second

const sessionChanged = "session_changed"

// getEvents streams what happens from now on, in whichever conversation is current.
// When that is gone the stream ends; the client reconnects, and gets a new one.
func (s *Surface) getEvents(w http.ResponseWriter, r *http.Request) error {
	c, coming, err := s.current()
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	fmt.Fprint(w, ": connected\n\n")
	for after := c.State().Seq; err == nil; {
		change := s.follow(w, r, c, after, coming)
		if c.Release(); change == nil {
			break
		}
		after, coming = change.after, change.next
		c, err = s.host.Get(change.frame.SessionID)
	}
	return nil
}

func writeFrame(w http.ResponseWriter, f frame) {
	data, _ := json.Marshal(f)
	fmt.Fprintf(w, "data: %s\n\n", data)
}

// follow sends one conversation's frames. It returns the announcement that made another
// the current one, or nil if the stream is over.
func (s *Surface) follow(w http.ResponseWriter, r *http.Request, c *conversation.Conversation, after int, coming *announcement) *announcement {
	live, ping := c.Subscribe(after), time.Tick(pingEvery)
	defer live.Close()
	t := newTranslator(c.ID(), c.Events()[:after], func(f frame) { writeFrame(w, f) })
	for changed := true; ; changed = false {
		events, err := live.Take()
		for _, e := range events {
			t.translate(e)
			changed = changed || e.Seq > 0 || event.Is[event.Changed](e)
		}
		// Cards wait until the events that led to them have been sent.
		if changed {
			if state := c.State(); state.Seq == t.last {
				t.prompts(state.Pending)
			}
		}
		if err != nil || http.NewResponseController(w).Flush() != nil {
			return nil
		}
		select {
		case <-live.Ready():
		case <-coming.made:
			if writeFrame(w, coming.frame); coming.frame.Kind == sessionChanged {
				return coming
			}
			coming = coming.next
		case <-ping:
			fmt.Fprint(w, ": ping\n\n")
		case <-r.Context().Done():
			return nil
		case <-s.open.Done():
			return nil
		}
	}
}
