package api

import (
	"context"
	"net/http"

	"reasonix/agent/conversation"
	"reasonix/agent/review"
	"reasonix/agent/workspace/git"
	"reasonix/server/internal/reply"
)

type forking struct {
	Before   int
	Worktree bool
}

func fork(w http.ResponseWriter, r *http.Request, c *conversation.Conversation, body forking) error {
	forked, err := review.Fork(r.Context(), c, body.Before, body.Worktree)
	if err != nil {
		return err
	}
	defer forked.Release()
	return created(w, r, forked)
}

// reviewing makes the handler of a function that changes files as the body asks.
func reviewing[Body, Result any](change func(context.Context, *conversation.Conversation, Body) (Result, error)) sessionHandler {
	return reply.Taking(func(w http.ResponseWriter, r *http.Request, c *conversation.Conversation, body Body) error {
		result, err := change(uninterrupted(r), c, body)
		return reply.OK(w, result, err)
	})
}

func mergeWorktree(ctx context.Context, c *conversation.Conversation, body struct{ Message string }) (git.Commit, error) {
	return review.MergeWorktree(ctx, c, body.Message)
}

func discardWorktree(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	return reply.Done(w, review.DiscardWorktree(uninterrupted(r), c))
}

// uninterrupted lets work on files finish although the client hangs up.
func uninterrupted(r *http.Request) context.Context { return context.WithoutCancel(r.Context()) }
