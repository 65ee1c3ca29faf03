package conversation

import (
	"os"

	"reasonix/agent/log/event"
)

// ReturnToWorktree has the conversation work in the worktree that it had left, if that is there again.
func (c *Conversation) ReturnToWorktree() error {
	tree := c.Log.Header.Worktree
	if tree == nil || c.Log.Worktree() != nil {
		return nil
	}
	if _, err := os.Stat(tree.Workspace); err != nil {
		return nil
	}
	c.StopJobs()
	if err := c.Log.Adjust(func(s *event.Settings) error { s.LeftWorktree = false; return nil }); err != nil {
		return err
	}
	return c.Log.Tell("worktree", "Your worktree is back as it was, and you work in it again: "+tree.Workspace)
}
