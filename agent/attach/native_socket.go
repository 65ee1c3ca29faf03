//lint:file-ignore SA1019 The module has moved; this and package socket are what to change when we follow it.

package attach

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"nhooyr.io/websocket"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
)

// heartbeat is how often a quiet conversation's state is read anyway, which is also
// how a dead connection is noticed.
const heartbeat = 10 * time.Second

func (n native) follow(ctx context.Context, id string, m *Mirror) error {
	state, err := get[conversation.State](ctx, n.greeting, sessionRoute(id))
	if err != nil {
		return err
	}
	if state.Seq < m.stored() {
		return errDiverged
	}
	view := View{Sandbox: n.sandbox, Models: n.models(ctx, state.Workspace), HistoryOnly: !n.drivable()}
	ws, err := n.dial(ctx, fmt.Sprint(sessionRoute(id), "/events?after=", m.stored()))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	stateDue, ended := make(chan struct{}, 1), make(chan struct{})
	var broken error
	go func() {
		defer close(ended)
		defer ws.CloseNow()
		broken = n.read(ctx, ws, m, stateDue)
	}()
	// The next connection must not find this one still adding events.
	defer func() { cancel(); <-ended }()
	for backlog := state.Seq; ; {
		if m.stored() >= backlog {
			if view.State, err = get[conversation.State](ctx, n.greeting, sessionRoute(id)); err != nil {
				return err
			}
			m.show(view)
		}
		select {
		case <-stateDue:
		case <-time.After(heartbeat):
		case <-ended:
			return broken
		}
	}
}

func (n native) dial(ctx context.Context, route string) (*websocket.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, readTime)
	defer cancel()
	ws, _, err := websocket.Dial(ctx, n.address(route).String(), &websocket.DialOptions{HTTPClient: client, HTTPHeader: n.header})
	if err != nil {
		return nil, n.fail(ErrUnavailable, phrase.New("the event socket does not open; a proxy in between must pass WebSockets (%v)", err))
	}
	ws.SetReadLimit(maxFrame)
	return ws, nil
}

// read adds the socket's events to the mirror, and says when the state may have changed.
func (n native) read(ctx context.Context, ws *websocket.Conn, m *Mirror, stateDue chan<- struct{}) error {
	// A new socket starts with the whole reply so far.
	err := m.add(event.Discarded{}, 0)
	for err == nil {
		_, message, broken := ws.Read(ctx)
		if broken != nil {
			return n.fail(ErrUnavailable, phrase.New("the connection was lost (%v)", broken))
		}
		var e event.Event
		if !hasFewValues(message) || json.Unmarshal(message, &e) != nil || e.Seq != 0 && e.Seq != m.stored()+1 {
			return n.fail(refusal.Invalid, phrase.New("the server sent an event that makes no sense; open its own page"))
		}
		if e.Seq > 0 || isLive(e) {
			err = m.take(e, len(message))
		}
		if !isLive(e) {
			select {
			case stateDue <- struct{}{}:
			default:
			}
		}
	}
	return err
}
