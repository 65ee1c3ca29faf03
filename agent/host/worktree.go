package host

import (
	"context"
	"errors"
	"slices"

	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/agent/workspace/git"
)

// mainRepo opens the repository of a workspace itself, not of a worktree.
func (h *Host) mainRepo(workspace string) (*git.Repo, *setup, error) {
	s, err := h.setup(workspace, "")
	if err != nil {
		return nil, nil, err
	}
	repo, err := git.Open(s.reader())
	return repo, s, fail(ErrInvalid, err)
}

func (h *Host) addWorktree(workspace, id string) (*store.Worktree, error) {
	repo, _, err := h.mainRepo(workspace)
	if err != nil {
		return nil, err
	}
	tree, err := repo.AddWorktree(h.ctx, h.inHome("worktrees", id), "reasonix/"+id)
	return (*store.Worktree)(&tree), fail(ErrInvalid, err)
}

// MergeWorktree commits the work in the conversation's worktree, merges it into
// the workspace and removes the worktree. The conversation carries on in the
// workspace. A conflict changes nothing, and is an ErrConflict.
func (c *Conversation) MergeWorktree(ctx context.Context, message string) (commit git.Commit, err error) {
	if message == "" {
		message = c.log.Meta().Label.Title
	}
	err = c.leaveWorktree(ctx, "merged into the main checkout", func(repo *git.Repo, s *setup) error {
		// The merge brings the agent's writes into the workspace.
		release, err := c.host.trust.Writable([]string{s.dir})
		if err != nil {
			return err
		}
		defer release()
		commit, err = repo.Merge(ctx, git.Worktree(*c.header.Worktree), message)
		return fail(ErrConflict, err)
	})
	return commit, err
}

// DiscardWorktree removes the conversation's worktree with all the work in it.
func (c *Conversation) DiscardWorktree(ctx context.Context) error {
	return c.leaveWorktree(ctx, "discarded with all its changes", func(*git.Repo, *setup) error { return nil })
}

func (c *Conversation) leaveWorktree(ctx context.Context, fate string, first func(*git.Repo, *setup) error) error {
	return c.idle(func(v view) error {
		if c.header.Worktree == nil || v.settings.LeftWorktree {
			return failf(ErrConflict, "this conversation has no worktree of its own")
		}
		repo, s, err := c.host.mainRepo(c.header.Workspace)
		if err != nil {
			return err
		}
		if err := first(repo, s); err != nil {
			return err
		}
		c.stopJobs()
		return errors.Join(
			c.adjust(func(s *event.Settings) { s.LeftWorktree = true }),
			c.tell("worktree", "Your worktree was "+fate+". You now work in the main checkout."),
			c.log.Append(event.Notice{Level: event.Info, Code: "worktree", Text: "The worktree was " + fate + "."}),
			c.log.Sync(), c.host.dropWorktree(ctx, c.header))
	})
}

// dropWorktree removes a conversation's worktree, unless a fork still works in it.
func (h *Host) dropWorktree(ctx context.Context, header store.Header) error {
	tree := header.Worktree
	if tree == nil || slices.ContainsFunc(h.List(), func(s Summary) bool { return s.ID != header.ID && s.Worktree == tree.Branch }) {
		return nil
	}
	repo, _, err := h.mainRepo(header.Workspace)
	if err != nil {
		return err
	}
	return repo.Discard(ctx, git.Worktree(*tree))
}
