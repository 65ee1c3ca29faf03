// Package salvage is what a person does with kept work: looks at it, and restores it
// together with what depends on it, such as the list of conversations and what the model
// has been told. It keeps no state; agent/kept has all of it.
package salvage

import (
	"context"
	"errors"
	"strings"

	"reasonix/agent/conversation"
	"reasonix/agent/kept"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
)

// Restored is what came of a restore.
type Restored struct {
	kept.Entry
	// Replaced has an ID if the restore overwrote anything.
	Replaced kept.Entry
}

// Restore puts back an entry. A conversation goes back into its worktree with it, unless
// another process has the conversation.
func Restore(ctx context.Context, all *conversation.Shared, id string) (done Restored, err error) {
	door := all.Host.Workspace("").Home.Kept
	if done.Entry, err = door.Get(id); err != nil {
		return done, err
	}
	restore := func() (err error) {
		done.Replaced, err = door.Restore(context.WithoutCancel(ctx), id)
		return err
	}
	switch done.Kind {
	case kept.Conversation:
		if _, err := all.Catalog.Store.Meta(done.Conversation); err == nil {
			return done, refusal.Conflict.Errorf("the conversation %s is here already, and restoring would lose what has been said since; delete it first", done.Conversation)
		}
		defer func() {
			if meta, err := all.Catalog.Store.Meta(done.Conversation); err == nil {
				all.Catalog.Put(catalog.SummaryOf(meta, catalog.Idle))
			}
		}()
	case kept.Automation:
		defer all.Catalog.Announce()
	case kept.Files, kept.Worktree:
		if c, err := all.Host.Get(done.Conversation); err == nil {
			defer c.Release()
			err = c.WhileIdle(func() ([]event.User, error) {
				if err := restore(); err != nil {
					return nil, err
				}
				return nil, errors.Join(follow(c, done.Entry), c.Log.Sync())
			})
			return done, err
		}
	}
	err = restore()
	return done, err
}

// follow brings a conversation up to date with an entry that is back.
func follow(c *conversation.Conversation, e kept.Entry) error {
	if e.Kind == kept.Worktree {
		if err := c.ReturnToWorktree(); err != nil {
			return err
		}
	}
	note := event.Note{Code: "restore", Text: "The user brought back what was there before this: " + e.Why.String() + ". Read these files again before you rely on them: " + strings.Join(e.Paths, ", ")}
	return c.Log.Append(note, event.NewNotice(event.Info, "restore", Brought(e)))
}

// Brought says that an entry has been restored.
func Brought(e kept.Entry) phrase.Phrase { return phrase.New("Taken back: %s", e.Why) }

// Tell leaves a notice of a new entry in its conversation, if it has one that can be opened.
func Tell(all *conversation.Shared, e kept.Entry) {
	if e.Conversation == "" || e.Kind == kept.Conversation {
		return
	}
	if c, err := all.Host.Get(e.Conversation); err == nil {
		defer c.Release()
		notice := event.NewNotice(event.Info, event.CodeKept, e.Notice())
		notice.Kept, notice.Text = e.ID, e.Remedy().String()
		// The entry is listed whether or not this is saved.
		_ = c.Log.Append(notice)
	}
}

// Recover takes back what a killed process left half done, and says so in its conversation.
func Recover(ctx context.Context, all *conversation.Shared) error {
	cut, err := all.Host.Workspace("").Home.Kept.Recover(ctx)
	for _, e := range cut {
		c, missing := all.Host.Get(e.Conversation)
		if missing != nil {
			continue
		}
		says := phrase.New("This was cut short, and has been taken back: %s", e.Why)
		if e.Cut {
			says = phrase.New("This was cut short, and the files are left as they are, since they have been changed since: %s", e.Why)
		} else if e.Kind == kept.Worktree {
			err = errors.Join(err, c.ReturnToWorktree())
		}
		err = errors.Join(err, c.Log.Append(event.NewNotice(event.Warning, "cut", says)))
		c.Release()
	}
	return err
}
