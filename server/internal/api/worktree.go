package api

import (
	"net/http"

	"reasonix/agent/conversation"
	"reasonix/agent/review"
	"reasonix/server/internal/reply"
)

func mergeWorktree(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	body, err := reply.Decode[struct{ Message string }](r)
	if err != nil {
		return err
	}
	commit, err := review.MergeWorktree(uninterrupted(r), c, body.Message)
	return reply.OK(w, commit, err)
}

func discardWorktree(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	return reply.Done(w, review.DiscardWorktree(uninterrupted(r), c))
}
