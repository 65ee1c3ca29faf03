package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace/checkpoint"
)

// maxListed bounds the files that a note or a command's output names.
const maxListed = 30

// Restore says what to undo or redo.
type Restore struct {
	// Turn is that of a TurnEnd event; zero means the latest one that can be.
	Turn int `json:"turn"`
	// Spare leaves the files that someone else has changed since, and restores the
	// rest. Without it such a file stops everything, with a conflict.
	Spare bool `json:"spare"`
}

// pick settles on one of turns, and reports whether there was one.
func (r *Restore) pick(turns []int) bool {
	if r.Turn == 0 && len(turns) > 0 {
		r.Turn = turns[len(turns)-1]
	}
	return slices.Contains(turns, r.Turn)
}

// Undo puts back the files that a turn changed, and tells the model.
func Undo(ctx context.Context, c *conversation.Conversation, r Restore) (changes *event.Changes, err error) {
	err = whileIdle(c, func() error {
		if !r.pick(c.Log.View().Standing()) {
			return refusal.Conflict.Errorf("there are no changes to undo")
		}
		if changes, err = rewrite(ctx, c, r.Spare, c.Tracker().Undo, r.Turn); err != nil {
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
		if !r.pick(c.Log.View().Undone) {
			return refusal.Conflict.Errorf("there are no changes to redo")
		}
		if changes, err = rewrite(ctx, c, r.Spare, c.Tracker().Redo, r.Turn); err != nil {
			return err
		}
		return record(c, event.Redone{Turn: r.Turn, Changes: changes},
			event.Note{Code: "redo", Text: "The user redid a turn that they had undone. These files are as that turn left them: " + Describe(changes)})
	})
	return changes, err
}

// record makes what was done to the files durable in the log.
func record(c *conversation.Conversation, payloads ...event.Payload) error {
	if err := c.Log.Append(payloads...); err != nil {
		return err
	}
	return c.Log.Sync()
}

type restorer func(context.Context, checkpoint.OnConflict, ...int) (*event.Changes, error)

// rewrite applies the checkpoints of some turns to the files.
func rewrite(ctx context.Context, c *conversation.Conversation, spare bool, apply restorer, turns ...int) (changes *event.Changes, err error) {
	policy := checkpoint.Stop
	if spare {
		policy = checkpoint.Spare
	}
	err = c.Workspace.AsAgent(c.Dir(), func() error {
		changes, err = apply(ctx, policy, turns...)
		return err
	})
	return changes, err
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
	if len(changes.Uncovered) > 0 {
		text += ". Not covered: " + strings.Join(changes.Uncovered, "; ")
	}
	return text
}
