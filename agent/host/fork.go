package host

import (
	"errors"
	"slices"

	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/tools/disk/document"
)

// Fork copies the conversation, up to but without the User event before, or whole
// if that is zero. The copy shares the files and the cached prefix, and has none
// of the grants, jobs or queued messages. The caller must Release it.
func (c *Conversation) Fork(before int) (*Conversation, error) {
	if c.header.Parent != "" {
		return nil, failf(ErrConflict, "a subagent's transcript cannot be forked; fork the conversation that started it")
	}
	c.mu.Lock()
	v := c.current()
	inherited := c.Events()[:v.folded]
	var events []event.Payload
	header := store.Header{ID: store.NewID(), Workspace: c.header.Workspace, Worktree: c.header.Worktree, Inherited: len(inherited)}
	if before != 0 {
		events = append(events, event.Rewound{From: before})
	}
	for _, queued := range v.queue {
		events = append(events, event.Withdrawn{ID: queued.ID})
	}
	settings, label := v.settings, event.Label{Title: document.Clip(c.log.Meta().Label.Title, titleLength) + " (fork)"}
	c.mu.Unlock()

	if before != 0 && !slices.ContainsFunc(event.Visible(inherited), func(e event.Event) bool { return e.Seq == before && event.Is[event.User](e) }) {
		return nil, failf(ErrNotFound, "event %d is not one of your messages in this conversation; choose one that is", before)
	}
	settings.AllowedUSD = 0
	events = append(events,
		event.Configured{Settings: settings}, event.Labelled{Label: label},
		event.Note{Code: "fork", Text: "The user forked the conversation here. /tmp is empty again, and background jobs stayed with the original."})
	fork, err := c.host.create(header, inherited, events...)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(c.copyBlobs(fork, inherited), c.host.checkpoints().Copy(c.id, fork.id), fork.log.Sync()); err != nil {
		fork.Release()
		return nil, errors.Join(err, c.host.Delete(fork.id))
	}
	return fork, nil
}

func (c *Conversation) copyBlobs(to *Conversation, events []event.Event) error {
	for _, e := range events {
		for _, attachment := range e.Attachments() {
			blob, err := c.log.OpenBlob(attachment.Blob)
			if err != nil {
				continue
			}
			_, _, err = to.log.PutBlob(blob)
			blob.Close()
			if err != nil {
				return err
			}
		}
	}
	return nil
}
