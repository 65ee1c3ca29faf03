package conversation

import (
	"errors"
	"slices"

	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/agent/refusal"
	"reasonix/tools/disk/document"
)

// Fork copies the conversation, up to but without the message numbered before, or whole
// if that is zero. The copy shares the files and the cached prefix, and has none of the
// grants, jobs or queued messages. The caller must Release it.
func (c *Conversation) Fork(before int) (*Conversation, error) {
	source := c.Log.Header
	if source.Parent != "" {
		return nil, refusal.Conflict.Errorf("a subagent's transcript cannot be forked; fork the conversation that started it")
	}
	v := c.Log.View()
	inherited := c.Events()[:v.Seq]
	var own []event.Payload
	if before != 0 {
		if _, err := FromMessage(inherited, before); err != nil {
			return nil, err
		}
		own = append(own, event.Rewound{From: before})
	}
	for _, queued := range v.Queue {
		own = append(own, event.Withdrawn{ID: queued.ID})
	}
	v.Settings.AllowedUSD = 0
	own = append(own,
		event.Configured{Settings: v.Settings},
		event.Labelled{Label: event.Label{Title: document.Clip(c.Log.Meta().Label.Title, titleLength) + " (fork)"}},
		event.Note{Code: "fork", Text: "The user forked the conversation here. /tmp is empty again, and background jobs stayed with the original."})
	fork, err := c.Host.Start(store.Header{ID: store.NewID(), Workspace: source.Workspace, Worktree: source.Worktree, Inherited: v.Seq}, inherited, own...)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(c.Log.CopyBlobs(fork.Log), c.Workspace.Home.Checkpoints().Copy(c.ID(), fork.ID()), fork.Log.Sync()); err != nil {
		fork.Release()
		return nil, errors.Join(err, c.Host.Delete(fork.ID()))
	}
	return fork, nil
}

// FromMessage returns the visible events from a person's message on, which is the first.
func FromMessage(events []event.Event, seq int) ([]event.Event, error) {
	visible := event.Visible(events)
	i := slices.IndexFunc(visible, func(e event.Event) bool { return e.Seq == seq && event.Is[event.User](e) })
	if i < 0 {
		return nil, refusal.NotFound.Errorf("event %d is not one of your messages in this conversation; choose one that is", seq)
	}
	return visible[i:], nil
}
