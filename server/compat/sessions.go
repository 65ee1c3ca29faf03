package compat

import (
	"cmp"
	"net/http"

	"reasonix/agent/conversation"
	"reasonix/agent/refusal"
	"reasonix/server/internal/reply"
)

type session struct {
	HostID    string `json:"hostId"`
	SessionID string `json:"sessionId"`
	Name      string `json:"name"`
	// Path is the id again, for clients that resume by path.
	Path          string `json:"path"`
	Title         string `json:"title,omitempty"`
	Turns         int    `json:"turns,omitempty"`
	Current       bool   `json:"current,omitempty"`
	Modified      int64  `json:"mtimeMilli"`
	Preview       string `json:"preview,omitempty"`
	MetadataReady bool   `json:"metadataReady"`
}

func (s *Surface) getSessions(w http.ResponseWriter, _ *http.Request, c *conversation.Conversation) error {
	sessions := []session{}
	for _, summary := range s.host.Catalog.List() {
		sessions = append(sessions, session{
			HostID: "local", SessionID: summary.ID, Name: summary.ID, Path: summary.ID, Title: summary.Title, Preview: summary.Title,
			Turns: summary.Messages, Current: summary.ID == c.ID(), Modified: summary.Updated, MetadataReady: true,
		})
	}
	return reply.OK(w, sessions, nil)
}

func (s *Surface) postNew(w http.ResponseWriter, _ *http.Request) error {
	c, err := s.host.Create(conversation.New{})
	if err != nil {
		return err
	}
	defer c.Release()
	return reply.Done(w, s.switchTo(w, c.ID()))
}

func (s *Surface) postResume(w http.ResponseWriter, r *http.Request) error {
	var body struct{ SessionID, Path string }
	if err := reply.Decode(r, &body); err != nil {
		return err
	}
	id := cmp.Or(body.SessionID, body.Path)
	if id == "" {
		return refusal.Invalid.Errorf("give the sessionId of a conversation from /sessions")
	}
	return reply.Done(w, s.switchTo(w, id))
}
