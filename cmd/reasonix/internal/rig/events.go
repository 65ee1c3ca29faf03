package rig

import (
	"fmt"
	"strings"
	"testing"
	"time"

	// Not the server's library, so that the two check each other.
	"golang.org/x/net/websocket"

	"reasonix/agent/log/event"
)

// Events is an open event socket. It is closed when the test ends.
type Events struct {
	t  testing.TB
	ws *websocket.Conn
}

// Events opens the conversation's socket after the event with that number.
func (s *Session) Events(after int) *Events {
	s.c.t.Helper()
	return &Events{s.c.t, s.c.Socket(fmt.Sprintf("%s/events?after=%d", s.Path, after))}
}

// Socket opens a WebSocket, which is closed when the test ends.
func (c *Client) Socket(path string) *websocket.Conn {
	c.t.Helper()
	scheme, rest, _ := strings.Cut(c.URL, "://")
	host, _, _ := strings.Cut(rest, "/")
	config, err := websocket.NewConfig("ws"+strings.TrimPrefix(c.URL, "http")+path, scheme+"://"+host)
	must(c.t, err)
	config.Header, config.TlsConfig = c.Header, c.tls
	ws, err := websocket.DialConfig(config)
	must(c.t, err)
	c.t.Cleanup(func() { ws.Close() })
	return ws
}

// Next waits for one event. The error is io.EOF once the server has closed.
func (e *Events) Next() (next event.Event, err error) {
	e.ws.SetReadDeadline(time.Now().Add(Patience))
	err = websocket.JSON.Receive(e.ws, &next)
	return next, err
}

// Until returns the events up to and including the first that is wanted.
func (e *Events) Until(wanted func(event.Event) bool) (seen []event.Event) {
	e.t.Helper()
	for {
		next, err := e.Next()
		if err != nil {
			e.t.Fatalf("the event never came (%v); the last were %+v", err, seen[max(0, len(seen)-3):])
		}
		if seen = append(seen, next); wanted(next) {
			return seen
		}
	}
}

// Through is Until for an event of the same kind as the one given.
func (e *Events) Through(kind event.Payload) []event.Event {
	e.t.Helper()
	return e.Until(func(next event.Event) bool { return next.Type() == kind.Type() })
}

// Close hangs up.
func (e *Events) Close() { e.ws.Close() }

// Streamed joins the text of the deltas among events.
func Streamed(events []event.Event) string {
	var text strings.Builder
	for _, e := range event.All[event.Delta](events) {
		text.WriteString(e.Text)
	}
	return text.String()
}
