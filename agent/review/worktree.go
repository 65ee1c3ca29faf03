package review

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"reasonix/agent/checkout"
	"reasonix/agent/conversation"
	"reasonix/agent/kept"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/git"
	"reasonix/providers/phrase"
)

// The codes of the notes that tell the model where it works.
const (
	codeWorktree  = "worktree"
	codeDiscarded = "discarded"
)

// MergeWorktree commits the work in the conversation's worktree, merges it into the
// workspace and removes the worktree, which is kept. Every conversation that worked there
// carries on in the workspace. A conflict changes nothing.
func MergeWorktree(ctx context.Context, c *conversation.Conversation, message string) (commit git.Commit, err error) {
	err = inWorktree(c, func(repo *git.Repo, tree git.Worktree, all []*conversation.Conversation) error {
		if err := refuseSecrets(ctx, c); err != nil {
			return err
		}
		about := c.About(kept.Worktree, phrase.New("Removed the worktree of “%s” after merging it", c.Log.Meta().Label.Title))
		hands, putAway, err := checkout.Of(c).Hands(ctx)
		if err != nil {
			return err
		}
		defer putAway()
		repo = repo.With(hands)
		merge := git.Move{Do: func(ctx context.Context) error {
			return refusal.Conflict.Mark(repo.Merge(ctx, c.Workspace.Home.Kept, about, tree, cmp.Or(message, c.Log.Meta().Label.Title), func(m git.Merged) error {
				commit = m.Commit
				says := []phrase.Phrase{phrase.New("The worktree was merged into the main checkout.")}
				if len(m.Carried) > 0 {
					says = append(says, phrase.New("Not in git, and copied over: %s.", list(m.Carried)))
				}
				if len(m.Behind) > 0 {
					says = append(says, phrase.New("Not copied over, and kept with the worktree: %s.", list(m.Behind)))
				}
				return leave(all, c, codeWorktree, m.Holdings, says...)
			}))
		}}
		return c.Workspace.AsAgent(c.Workspace.Dir, func() error {
			stale, err := checkout.In(c.Shared, c.Workspace).Shift(ctx, hands, merge)
			if stale.IsZero() {
				return err
			}
			return record(c, event.NewNotice(event.Warning, codeWorktree, stale))
		})
	})
	return commit, err
}

// refuseSecrets stops a merge whose commit would hold what Commit leaves out.
func refuseSecrets(ctx context.Context, c *conversation.Conversation) error {
	s, err := c.Setup()
	if err != nil {
		return err
	}
	_, changed, err := uncommitted(ctx, s, nil)
	if err != nil {
		return err
	}
	var found []phrase.Phrase
	for _, file := range changed {
		if !file.against.IsZero() && len(found) < maxListed {
			found = append(found, file.says())
		}
	}
	if found == nil {
		return nil
	}
	return &git.MergeError{Reason: phrase.New("it would commit what should stay out of git: %s. Add such a file to .gitignore, and the merge copies it over; or tick it in the commit dialog first", phrase.Join(", ", found...))}
}

// DiscardWorktree removes the conversation's worktree with all the work in it, which is
// kept. Every conversation that worked there carries on in the workspace.
func DiscardWorktree(ctx context.Context, c *conversation.Conversation) error {
	return inWorktree(c, func(repo *git.Repo, tree git.Worktree, all []*conversation.Conversation) error {
		held, err := repo.Survey(ctx, tree)
		if err != nil {
			return err
		}
		for _, c := range all {
			c.StopJobs() // They could write after the copy is made.
		}
		about := c.About(kept.Worktree, phrase.New("Discarded the worktree of “%s”", c.Log.Meta().Label.Title))
		_, err = c.Workspace.Home.Kept.Do(ctx, held.Action(about), func() error {
			if err := held.Remove(context.WithoutCancel(ctx)); err != nil {
				return err
			}
			return leave(all, c, codeDiscarded, held, phrase.New("The worktree was discarded with all its changes."))
		})
		return err
	})
}

// Sharing lists the other conversations that work in the same worktree: forks, and their source.
func Sharing(all *catalog.Catalog, header store.Header) []catalog.Summary {
	return slices.DeleteFunc(all.List(), func(s catalog.Summary) bool {
		return header.Worktree == nil || s.ID == header.ID || s.Worktree != header.Worktree.Branch
	})
}

// inWorktree makes a change while none of the conversations in a worktree can run a turn.
func inWorktree(c *conversation.Conversation, change func(*git.Repo, git.Worktree, []*conversation.Conversation) error) error {
	all := []*conversation.Conversation{c}
	for _, s := range Sharing(c.Catalog, c.Log.Header) {
		other, err := c.Host.Get(s.ID)
		if err == nil {
			defer other.Release()
			all = append(all, other)
		}
		if errors.Is(err, store.ErrHeld) || err == nil && other.Busy() {
			return refusal.Conflict.Errorf("“%s” works in the same worktree, and is in use; wait for it, or stop it first", s.Title)
		}
	}
	act := func() error {
		tree := c.Log.Worktree()
		if tree == nil {
			return refusal.Conflict.Errorf("this conversation has no worktree of its own")
		}
		repo, err := c.Workspace.Repo()
		if err != nil {
			return err
		}
		return change(repo, git.Worktree(*tree), all)
	}
	// In one order, so that two such changes cannot wait for each other.
	slices.SortFunc(all, func(a, b *conversation.Conversation) int { return cmp.Compare(a.ID(), b.ID()) })
	for _, c := range all {
		inner := act
		act = func() error { return whileIdle(c, inner) }
	}
	return act()
}

// leave moves conversations to the main checkout, and says what became of their worktree. One
// is told the first sentence by the notice of what was kept, and then gets only the rest.
func leave(all []*conversation.Conversation, told *conversation.Conversation, code string, held *git.Holdings, says ...phrase.Phrase) (err error) {
	if len(held.Branches) > 0 {
		says = append(says, phrase.New("Not merged, and still in the repository: %s.", list(held.Branches)))
	}
	if len(held.Installed) > 0 {
		says = append(says, phrase.New("Not kept, since it can be installed again: %s.", list(held.Installed)))
	}
	note := event.Note{Code: code, Text: phrase.Join(" ", says...).String() + " You now work in the main checkout."}
	for _, c := range all {
		news, payloads := says, []event.Payload{note}
		if c == told {
			news = says[1:]
		}
		if len(news) > 0 {
			payloads = append(payloads, event.NewNotice(event.Info, codeWorktree, phrase.Join(" ", news...)))
		}
		c.StopJobs()
		err = errors.Join(err, c.Log.Adjust(func(s *event.Settings) error { s.LeftWorktree = true; return nil }), record(c, payloads...))
	}
	return err
}

func list(names []string) phrase.Phrase {
	shown := phrase.Verbatim(strings.Join(names[:min(len(names), maxListed)], ", "))
	if len(names) > maxListed {
		return phrase.Join(" ", shown, phrase.New("and %d more", len(names)-maxListed))
	}
	return shown
}

// lastMove is the latest note of a move out of a worktree or into one.
func lastMove(events []event.Event) (move event.Note, ok bool) {
	for _, note := range event.All[event.Note](events) {
		if note.Code == codeWorktree || note.Code == codeDiscarded {
			move, ok = note, true
		}
	}
	return move, ok
}

// movedWork reports whether some events have changes that went with a worktree, and so
// are still there although undo no longer reaches them.
func movedWork(events []event.Event) bool {
	move, moved := lastMove(events)
	standing := len(event.All[event.Redone](events)) - len(event.All[event.Undone](events))
	for _, end := range event.All[event.TurnEnd](events) {
		if end.Changes.Any() {
			standing++
		}
	}
	return moved && move.Code != codeDiscarded && standing > 0
}

// AddWorktree makes the worktree of a new conversation. With carry, it gets a copy of the
// workspace's uncommitted changes.
func AddWorktree(ctx context.Context, w *workspace.Workspace, id string, carry bool) (*store.Worktree, error) {
	s, err := w.Setup()
	if err != nil {
		return nil, err
	}
	return addWorktree(ctx, s, id, carry)
}

func addWorktree(ctx context.Context, s *workspace.Setup, id string, carry bool) (*store.Worktree, error) {
	repo, err := s.Repo()
	if err != nil {
		return nil, err
	}
	home := s.Workspace.Home
	tree, err := repo.AddWorktree(ctx, home.Path("worktrees", id), "reasonix/"+id)
	if err != nil {
		return nil, refusal.Invalid.Mark(err)
	}
	if patterns := s.Config.Worktree.Copy; carry || len(patterns) > 0 {
		err = s.Workspace.AsAgent(tree.Workspace, func() error {
			if carry {
				if err := repo.CopyChanges(ctx, home.Kept, tree); err != nil {
					return err
				}
			}
			return repo.CopyIgnored(ctx, home.Kept, tree, patterns)
		})
	}
	if err != nil {
		return nil, errors.Join(err, repo.Abandon(context.WithoutCancel(ctx), tree))
	}
	return (*store.Worktree)(&tree), nil
}
