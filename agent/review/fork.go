package review

import (
	"context"
	"errors"

	"reasonix/agent/conversation"
	"reasonix/agent/log/store"
	"reasonix/agent/workspace/git"
)

// Fork is Conversation.Fork. If asked, the copy gets a worktree of its own, which starts at
// the present commit and has the files as they were before that message.
func Fork(ctx context.Context, c *conversation.Conversation, before int, worktree bool) (fork *conversation.Conversation, err error) {
	if !worktree {
		return c.Fork(before)
	}
	err = whileIdle(c, func() error {
		s, err := c.Setup()
		if err != nil {
			return err
		}
		repo, err := s.Repo()
		if err != nil {
			return err
		}
		id, steady := store.NewID(), context.WithoutCancel(ctx)
		tree, err := addWorktree(steady, s, id, true)
		if err != nil {
			return err
		}
		err = c.Workspace.AsAgent(tree.Workspace, func() error {
			return c.Tracker().UndoInTwin(tree.Workspace, c.EditsFrom(before)...)
		})
		if err == nil {
			fork, err = c.ForkInto(before, id, tree)
		}
		if err != nil {
			return errors.Join(err, repo.Abandon(steady, git.Worktree(*tree)))
		}
		return nil
	})
	return fork, err
}
