package api

import (
	"net/http"

	"reasonix/agent/conversation"
	"reasonix/server/internal/reply"
)

func sendQueued(w http.ResponseWriter, _ *http.Request, c *conversation.Conversation) error {
	return reply.Done(w, c.SendQueued())
}

func editQueued(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	body, err := reply.Decode[struct{ Text string }](r)
	if err != nil {
		return err
	}
	return reply.Done(w, c.EditQueued(r.Context(), r.PathValue("message"), body.Text))
}

func withdraw(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	return reply.Done(w, c.Withdraw(r.PathValue("message")))
}
