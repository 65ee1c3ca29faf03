package compat

import (
	"net/http"

	"reasonix/agent/host"
	"reasonix/agent/log/event"
	"reasonix/server/internal/reply"
)

func (s *Surface) postSubmit(w http.ResponseWriter, r *http.Request, c *host.Conversation) error {
	body, err := reply.Decode[struct{ Input string }](r)
	if err != nil {
		return err
	}
	receipt, err := c.Send(r.Context(), host.Input{Text: body.Input})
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
		s.announce(frame{Kind: "notice", SessionID: c.ID(), Level: "info", Text: receipt.Text})
	}
	w.WriteHeader(http.StatusAccepted)
	return nil
}

func postCancel(w http.ResponseWriter, _ *http.Request, c *host.Conversation) error {
	c.Cancel()
	return reply.Done(w, nil)
}

func postPlan(w http.ResponseWriter, r *http.Request, c *host.Conversation) error {
	body, err := reply.Decode[struct{ On bool }](r)
	if err != nil {
		return err
	}
	mode := event.ModeNormal
	if body.On {
		mode = event.ModePlan
	}
	return reply.Done(w, c.Configure(host.Change{Mode: new(string(mode))}))
}
