package api

import (
	"net/http"

	"reasonix/agent/conversation"
	"reasonix/server/internal/reply"
)

func jobOutput(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	output, err := c.Jobs.Output(r.PathValue("job"))
	return reply.OK(w, struct {
		Output string `json:"output"`
	}{output}, err)
}

func stopJob(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	return reply.Done(w, c.Jobs.Stop(r.PathValue("job")))
}
