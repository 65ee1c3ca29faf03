package api

import (
	"net/http"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/slash"
	"reasonix/server/internal/reply"
)

// The routes that start a turn, and steer it while it runs.

func send(w http.ResponseWriter, r *http.Request, c *conversation.Conversation, input conversation.Input) error {
	receipt, err := slash.Send(r.Context(), c, input)
	if err != nil {
		return err
	}
	if receipt.Blocked {
		return reply.Blocked(receipt.Text)
	}
	reply.JSON(w, http.StatusAccepted, receipt)
	return nil
}

func cancel(w http.ResponseWriter, _ *http.Request, c *conversation.Conversation) error {
	c.Cancel()
	return reply.Done(w, nil)
}

func answer(w http.ResponseWriter, r *http.Request, c *conversation.Conversation, body event.Answer) error {
	return reply.Done(w, c.Answer(r.PathValue("card"), body))
}

func revoke(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	return reply.Done(w, c.Gate.Revoke(r.PathValue("grant")))
}

func sendQueued(w http.ResponseWriter, _ *http.Request, c *conversation.Conversation) error {
	return reply.Done(w, c.SendQueued())
}

func editQueued(w http.ResponseWriter, r *http.Request, c *conversation.Conversation, body struct{ Text string }) error {
	return reply.Done(w, c.EditQueued(r.Context(), r.PathValue("message"), body.Text))
}

func withdraw(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	return reply.Done(w, c.Withdraw(r.PathValue("message")))
}

func jobOutput(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	output, err := c.Jobs.Output(r.PathValue("job"))
	return reply.OK(w, struct {
		Output string `json:"output"`
	}{output}, err)
}

func stopJob(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	return reply.Done(w, c.Jobs.Stop(r.PathValue("job")))
}
