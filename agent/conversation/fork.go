package conversation

import (
	"cmp"
	"errors"
	"slices"

	"reasonix/agent/kept"
	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/document"
)

// Fork copies the conversation, up to but without the message numbered before, or whole
// if that is zero. The number of a rewind gives back what that rewind took. The copy shares
// the files and the cached prefix, and has none of the grants, jobs or queued messages. The
// caller must Release it.
func (c *Conversation) Fork(before int) (*Conversation, error) {
	return c.ForkInto(before, store.NewID(), nil)
}

// EditsFrom lists the turns, from the message with a number on, whose changes to files stand.
func (c *Conversation) EditsFrom(seq int) []int {
	return slices.DeleteFunc(c.Log.View().Standing(), func(turn int) bool { return seq == 0 || turn < seq })
}

// ForkInto is Fork for a copy with a given id, and with a worktree of its own unless that is nil.
func (c *Conversation) ForkInto(before int, id string, tree *store.Worktree) (*Conversation, error) {
	source := c.Log.Header
	if source.Parent != "" {
		return nil, refusal.Conflict.Errorf("a subagent's transcript cannot be forked; fork the conversation that started it")
	}
	v := c.Log.View()
	inherited := c.Events()[:v.Seq]
	var own []event.Payload
	if before > 0 && before <= v.Seq && event.Is[event.Rewound](inherited[before-1]) {
		// The queue of that time is not known without folding again, so all that was ever in it goes.
		inherited, before = inherited[:before-1], 0
		v.Queue = event.All[event.Queued](inherited)
	} else if before != 0 {
		if _, err := FromMessage(inherited, before); err != nil {
			return nil, err
		}
		own = append(own, event.Rewound{From: before})
	}
	for _, queued := range v.Queue {
		own = append(own, event.Withdrawn{ID: queued.ID})
	}
	v.Settings.AllowedUSD = 0
	note := event.Note{Code: "fork", Text: "The user forked the conversation here. /tmp is empty again, and background jobs stayed with the original."}
	switch later := c.EditsFrom(before); {
	case tree != nil:
		own = append(own, event.NewNotice(event.Info, "fork",
			phrase.New("This fork works in a worktree of its own, on %s, with the files as they were at this point.", tree.Branch)))
		v.Settings.LeftWorktree = false
		note.Text += " You now work in a git worktree, with the files as they were here: " + tree.Workspace
	case len(later) > 0:
		own = append(own, event.NewNotice(event.Warning, "fork",
			phrase.New("This fork shares its files with the original, so the changes of the later turns remain. For the files as they were at this point, fork into a worktree.")))
		note.Text += " The files may hold work from later in the original. Read them again before you rely on them."
	}
	own = append(own,
		event.Configured{Settings: v.Settings},
		event.Labelled{Label: event.Label{Title: document.Clip(c.Log.Meta().Label.Title, titleLength) + " (fork)"}},
		note)
	fork, err := c.Host.Start(store.Header{ID: id, Workspace: source.Workspace, Worktree: cmp.Or(tree, source.Worktree), Inherited: len(inherited)}, inherited, own...)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(c.Log.CopyBlobs(fork.Log), c.Workspace.Home.Checkpoints().Copy(c.ID(), fork.ID()), fork.Log.Sync()); err != nil {
		fork.Release()
		failed := c.Host.Delete(c.Life, fork.ID())
		// It is only a copy, and a full disk is what most likely stopped it.
		if unkept, ok := errors.AsType[*kept.UnkeptError](failed); ok {
			failed = c.Host.Delete(kept.Confirmed(c.Life, unkept.Token()), fork.ID())
		}
		return nil, errors.Join(err, failed)
	}
	return fork, nil
}

// FromMessage returns the visible events from a person's message on, which is the first.
func FromMessage(events []event.Event, seq int) ([]event.Event, error) {
	visible := event.Shown(events)
	i := slices.IndexFunc(visible, func(e event.Event) bool { return e.Seq == seq && event.Is[event.User](e) })
	if i < 0 {
		return nil, refusal.NotFound.Errorf("event %d is not one of your messages in this conversation; choose one that is", seq)
	}
	return visible[i:], nil
}
