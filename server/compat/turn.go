package compat

import (
	"net/http"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/slash"
	"reasonix/server/internal/reply"
)

func (s *Surface) postSubmit(w http.ResponseWriter, r *http.Request, c *conversation.Conversation, body struct{ Input string }) error {
	receipt, err := slash.Send(r.Context(), c, conversation.Input{Text: body.Input})
	if err != nil {
		return err
	}
	if receipt.Blocked {
		return reply.Blocked(receipt.Text)
	}
	if receipt.Open != "" {
		if err := s.switchTo(w, receipt.Open); err != nil {
			return err
		}
	}
	// These clients look for a slash command's output on the stream.
	if receipt.Text != "" {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.announce(frame{Kind: "notice", SessionID: c.ID(), Level: "info", Text: receipt.Text}, 0)
	}
	w.WriteHeader(http.StatusAccepted)
	return nil
}

func postCancel(w http.ResponseWriter, _ *http.Request, c *conversation.Conversation) error {
	c.Cancel()
	return reply.Done(w, nil)
}

func postPlan(w http.ResponseWriter, r *http.Request, c *conversation.Conversation, body struct{ On bool }) error {
	mode := event.ModeNormal
	if body.On {
		mode = event.ModePlan
	}
	return reply.Done(w, c.Configure(conversation.Change{Mode: new(string(mode))}))
}
