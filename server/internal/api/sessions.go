package api

import (
	"net/http"

	"reasonix/agent/conversation"
	"reasonix/server/internal/front"
	"reasonix/server/internal/reply"
)

func (a api) list(w http.ResponseWriter, _ *http.Request) error {
	return reply.List(w, "sessions", a.host.Catalog.List())
}

func (a api) create(w http.ResponseWriter, r *http.Request) error {
	var settings conversation.New
	if err := reply.Decode(r, &settings); err != nil {
		return err
	}
	c, err := a.host.Create(settings)
	if err != nil {
		return err
	}
	defer c.Release()
	return created(w, r, c)
}

func created(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	w.Header().Set("Location", front.Prefix(r.Context())+"/api/v1/sessions/"+c.ID())
	reply.JSON(w, http.StatusCreated, c.State())
	return nil
}

func (a api) delete(w http.ResponseWriter, r *http.Request) error {
	return reply.Done(w, a.host.Delete(uninterrupted(r), r.PathValue("id")))
}

func state(w http.ResponseWriter, _ *http.Request, c *conversation.Conversation) error {
	return reply.OK(w, c.State(), nil)
}

type changes struct {
	conversation.Change
	conversation.LabelChange
}

func change(w http.ResponseWriter, _ *http.Request, c *conversation.Conversation, body changes) (err error) {
	if body.Change != (conversation.Change{}) {
		err = c.Configure(body.Change)
	}
	if err == nil && body.LabelChange != (conversation.LabelChange{}) {
		err = c.SetLabel(body.LabelChange)
	}
	return reply.OK(w, c.State(), err)
}
