package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"reasonix/agent/conversation"
	"reasonix/agent/conversation/journal"
	"reasonix/agent/conversation/turn"
	"reasonix/agent/kept"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace/checkpoint"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/document"
)

// maxListed bounds the files that a note or a command's output names.
const maxListed = 30

// Conflicts says what to do about files that someone else has changed since. With neither
// set, such a file stops everything.
type Conflicts struct {
	// Spare leaves them and restores the rest.
	Spare bool `json:"spare"`
	// Overwrite restores them too, and keeps what they held.
	Overwrite bool `json:"overwrite"`
}

// Restore says what to undo or redo.
type Restore struct {
	// Turn is that of a TurnEnd event. Zero undoes the last turn that is not undone, and
	// redoes the last that was.
	Turn int `json:"turn"`
	// Earlier lets a zero Turn pass over the turns that changed nothing.
	Earlier bool `json:"earlier"`
	Conflicts
}

func last(turns []int) int {
	if len(turns) == 0 {
		return 0
	}
	return turns[len(turns)-1]
}

// Undo puts back what a turn changed, and tells the model.
func Undo(ctx context.Context, c *conversation.Conversation, r Restore) (changes *event.Changes, err error) {
	err = whileIdle(c, func() error {
		v := TakeInJobs(c)
		standing := v.Standing()
		latest := last(slices.DeleteFunc(slices.Clone(v.Ended), func(turn int) bool { return slices.Contains(v.Undone, turn) }))
		if r.Turn == 0 && !r.Earlier && len(standing) > 0 && latest > last(standing) {
			return refusal.Conflict.Errorf("the last turn changed nothing, so nothing was undone; `/undo earlier` undoes the last one that did")
		}
		if r.Turn = cmp.Or(r.Turn, last(standing)); !slices.Contains(standing, r.Turn) {
			return refusal.Conflict.Errorf("there are no changes to undo")
		}
		if changes, err = rewrite(ctx, c, c.Tracker().Undo, r.request(c, phrase.New("Undid the turn “%s”", opening(c, r.Turn)), r.Turn)); err != nil {
			return err
		}
		return record(c, event.Undone{Turn: r.Turn, Changes: changes},
			event.Note{Code: "undo", Text: "The user undid one of your turns. These files are as they were before it: " + Describe(changes)})
	})
	return changes, err
}

// Redo makes an undone turn's changes again.
func Redo(ctx context.Context, c *conversation.Conversation, r Restore) (changes *event.Changes, err error) {
	err = whileIdle(c, func() error {
		undone := c.Log.View().Undone
		if r.Turn = cmp.Or(r.Turn, last(undone)); !slices.Contains(undone, r.Turn) {
			return refusal.Conflict.Errorf("there are no changes to redo")
		}
		if changes, err = rewrite(ctx, c, c.Tracker().Redo, r.request(c, phrase.New("Redid the turn “%s”", opening(c, r.Turn)), r.Turn)); err != nil {
			return err
		}
		return record(c, event.Redone{Turn: r.Turn, Changes: changes},
			event.Note{Code: "redo", Text: "The user redid a turn that they had undone. These files are as that turn left them: " + Describe(changes)})
	})
	return changes, err
}

// TakeInJobs adds to the log what jobs have changed so far, and returns its view.
func TakeInJobs(c *conversation.Conversation) journal.View {
	turn.CollectJobs(c.Log, c.Tracker())
	return c.Log.View()
}

// opening is the first words of the message that began a turn.
func opening(c *conversation.Conversation, turn int) string {
	var message event.User
	if events := c.Events(); turn >= 1 && turn <= len(events) {
		message, _ = events[turn-1].Payload.(event.User)
	}
	return document.Clip(document.OneLine(message.Text), 50)
}

// record makes what was done to the files durable in the log.
func record(c *conversation.Conversation, payloads ...event.Payload) error {
	if err := c.Log.Append(payloads...); err != nil {
		return err
	}
	return c.Log.Sync()
}

func (on Conflicts) request(c *conversation.Conversation, why phrase.Phrase, turns ...int) checkpoint.Request {
	r := checkpoint.Request{About: c.About(kept.Files, why), Turns: turns}
	if on.Overwrite {
		r.OnConflict = checkpoint.Overwrite
	} else if on.Spare {
		r.OnConflict = checkpoint.Spare
	}
	return r
}

// rewrite applies the checkpoints of some turns to the files.
func rewrite(ctx context.Context, c *conversation.Conversation, apply func(context.Context, checkpoint.Request) (*event.Changes, error), r checkpoint.Request) (changes *event.Changes, err error) {
	err = c.Workspace.AsAgent(c.Dir(), func() error {
		changes, err = apply(ctx, r)
		return err
	})
	return changes, err
}

// release keeps what some turns overwrote, before they can no longer be undone.
func release(ctx context.Context, c *conversation.Conversation, turns []int) error {
	return c.Tracker().Release(ctx, c.About(kept.Files, phrase.New("Turns that changed files can no longer be undone")), turns)
}

// Abandon keeps what all of a conversation's turns overwrote, before it is erased for good.
func Abandon(ctx context.Context, c *conversation.Conversation, why phrase.Phrase) error {
	c.StopJobs()
	v := TakeInJobs(c)
	return c.Tracker().Release(ctx, c.About(kept.Files, why), slices.Concat(v.Edits, v.Away))
}

// Describe names the changed files in a line.
func Describe(changes *event.Changes) string {
	var paths []string
	for _, file := range changes.Files[:min(len(changes.Files), maxListed)] {
		paths = append(paths, file.Path)
	}
	text := strings.Join(paths, ", ")
	if more := len(changes.Files) - len(paths) + changes.More; more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	} else if text == "" {
		text = "none"
	}
	if len(changes.Git) > 0 {
		text += ". In git: " + strings.Join(changes.Git, ", ")
	}
	if len(changes.Uncovered) > 0 {
		text += ". Not covered: " + strings.Join(changes.Uncovered, "; ")
	}
	return text
}
