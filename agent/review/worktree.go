package review

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"reasonix/agent/conversation"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/git"
	"reasonix/providers/phrase"
)

// MergeWorktree commits the work in the conversation's worktree, merges it into
// the workspace and removes the worktree. The conversation carries on in the
// workspace. A conflict changes nothing.
func MergeWorktree(ctx context.Context, c *conversation.Conversation, message string) (commit git.Commit, err error) {
	notice := phrase.New("The worktree was merged into the main checkout.")
	err = leaveWorktree(ctx, c, "merged into the main checkout", notice, func(repo *git.Repo, tree git.Worktree) error {
		return c.Workspace.AsAgent(c.Workspace.Dir, func() error {
			commit, err = repo.Merge(ctx, tree, cmp.Or(message, c.Log.Meta().Label.Title))
			return refusal.Conflict.Mark(err)
		})
	})
	return commit, err
}

// DiscardWorktree removes the conversation's worktree with all the work in it.
func DiscardWorktree(ctx context.Context, c *conversation.Conversation) error {
	notice := phrase.New("The worktree was discarded with all its changes.")
	return leaveWorktree(ctx, c, "discarded with all its changes", notice, func(*git.Repo, git.Worktree) error { return nil })
}

func leaveWorktree(ctx context.Context, c *conversation.Conversation, fate string, notice phrase.Phrase, first func(*git.Repo, git.Worktree) error) error {
	return whileIdle(c, func() error {
		tree := c.Log.Worktree()
		if tree == nil {
			return refusal.Conflict.Errorf("this conversation has no worktree of its own")
		}
		repo, err := c.Workspace.Repo()
		if err != nil {
			return err
		}
		if err := first(repo, git.Worktree(*tree)); err != nil {
			return err
		}
		c.StopJobs()
		return errors.Join(
			c.Log.Adjust(func(s *event.Settings) error { s.LeftWorktree = true; return nil }),
			record(c, event.Note{Code: "worktree", Text: "Your worktree was " + fate + ". You now work in the main checkout."}, event.NewNotice(event.Info, "worktree", notice)),
			DropWorktree(ctx, c.Catalog, c.Workspace, c.Log.Header))
	})
}

// DropWorktree removes a conversation's worktree, unless a fork still works in it.
func DropWorktree(ctx context.Context, all *catalog.Catalog, w *workspace.Workspace, header store.Header) error {
	tree := header.Worktree
	if tree == nil || slices.ContainsFunc(all.List(), func(s catalog.Summary) bool { return s.ID != header.ID && s.Worktree == tree.Branch }) {
		return nil
	}
	repo, err := w.Repo()
	if err != nil {
		return err
	}
	return repo.Discard(ctx, git.Worktree(*tree))
}

// AddWorktree makes the worktree of a new conversation.
func AddWorktree(ctx context.Context, w *workspace.Workspace, id string) (*store.Worktree, error) {
	repo, err := w.Repo()
	if err != nil {
		return nil, err
	}
	tree, err := repo.AddWorktree(ctx, w.Home.Path("worktrees", id), "reasonix/"+id)
	return (*store.Worktree)(&tree), refusal.Invalid.Mark(err)
}
