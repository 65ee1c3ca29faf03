package api

import (
	"net/http"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/server/internal/reply"
)

func answer(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	body, err := reply.Decode[event.Answer](r)
	if err != nil {
		return err
	}
	return reply.Done(w, c.Answer(r.PathValue("card"), body))
}

func revoke(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	return reply.Done(w, c.Gate.Revoke(r.PathValue("grant")))
}
