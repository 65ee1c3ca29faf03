package api

import (
	"context"
	"net/http"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/review"
	"reasonix/server/internal/reply"
)

func fork(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	body, err := reply.Decode[struct{ Before int }](r)
	if err != nil {
		return err
	}
	forked, err := c.Fork(body.Before)
	if err != nil {
		return err
	}
	defer forked.Release()
	return created(w, r, forked)
}

// restore makes the handler of undo or redo.
func restore(apply func(context.Context, *conversation.Conversation, review.Restore) (*event.Changes, error)) sessionHandler {
	return func(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
		body, err := reply.Decode[review.Restore](r)
		if err != nil {
			return err
		}
		changes, err := apply(uninterrupted(r), c, body)
		return reply.OK(w, changes, err)
	}
}

func rewind(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	body, err := reply.Decode[review.Point](r)
	if err != nil {
		return err
	}
	message, err := review.Rewind(uninterrupted(r), c, body)
	return reply.OK(w, message, err)
}

// uninterrupted lets work on files finish although the client hangs up.
func uninterrupted(r *http.Request) context.Context { return context.WithoutCancel(r.Context()) }
