package api

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"

	"reasonix/agent/conversation"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/server/internal/socket"
)

// stateEvent is event.Changed with what a client would otherwise have to ask for.
type stateEvent struct {
	Type     event.Type     `json:"type"`
	Status   catalog.Status `json:"status"`
	Revision int            `json:"revision"`
	Pending  []event.Card   `json:"pending"`
}

func events(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	after, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("after"), "0"))
	if err != nil || after < 0 {
		return refusal.Invalid.Errorf("after must be the seq of the last event that you have, or 0")
	}
	// Following starts before the handshake ends, so a client that then sends a
	// message misses nothing of the turn.
	live := c.Subscribe(after)
	defer live.Close()
	conn, err := socket.Accept(w, r)
	if err != nil {
		return nil
	}
	defer conn.Close()
	for {
		batch, err := live.Next(conn.Context())
		if err != nil {
			return nil
		}
		for _, e := range batch {
			message, err := encode(e, c)
			if err != nil || conn.Send(message) != nil {
				return nil
			}
		}
	}
}

func encode(e event.Event, c *conversation.Conversation) ([]byte, error) {
	if !event.Is[event.Changed](e) {
		return json.Marshal(e)
	}
	state := c.State()
	return json.Marshal(stateEvent{e.Type(), state.Status, state.Revision, state.Pending})
}
