package host

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"reasonix/agent/log/event"
	"reasonix/agent/workspace/checkpoint"
)

// maxListed bounds the files that a note or a command's output names.
const maxListed = 30

// Restore says what to undo or redo.
type Restore struct {
	// Turn is the Target of its TurnEnd event; zero means the latest one that can be.
	Turn int `json:"turn"`
	// Spare leaves the files that someone else has changed since, and restores the
	// rest. Without it such a file stops everything, with ErrConflict.
	Spare bool `json:"spare"`
}

// idle runs f while no turn runs and none can begin.
func (c *Conversation) idle(f func(v view) error) error {
	if c.header.Parent != "" {
		return failf(ErrConflict, "this is a subagent's transcript; do that in the conversation that started it")
	}
	c.restoring.Lock()
	defer c.restoring.Unlock()
	c.mu.Lock()
	busy, v := c.turn != nil, *c.current()
	v.edits, v.undone = slices.Clone(v.edits), slices.Clone(v.undone)
	c.mu.Unlock()
	if busy {
		return errBusy
	}
	defer c.update(func() {})
	return f(v)
}

// Undo puts back the files that a turn changed, and tells the model.
func (c *Conversation) Undo(ctx context.Context, r Restore) (changes *event.Changes, err error) {
	err = c.idle(func(v view) error {
		changes, err = c.restore(ctx, r, event.Undone{}, v.standing(), c.tracker().Undo)
		return err
	})
	return changes, err
}

// Redo makes an undone turn's changes again.
func (c *Conversation) Redo(ctx context.Context, r Restore) (changes *event.Changes, err error) {
	err = c.idle(func(v view) error {
		changes, err = c.restore(ctx, r, event.Redone{}, v.undone, c.tracker().Redo)
		return err
	})
	return changes, err
}

type restorer func(context.Context, checkpoint.OnConflict, ...int) (*event.Changes, error)

func (c *Conversation) restore(ctx context.Context, r Restore, kind event.Payload, turns []int, apply restorer) (*event.Changes, error) {
	if r.Turn == 0 && len(turns) > 0 {
		r.Turn = turns[len(turns)-1]
	}
	if !slices.Contains(turns, r.Turn) {
		return nil, failf(ErrConflict, "there are no changes to %s", kind.Type())
	}
	changes, err := c.rewrite(ctx, r.Spare, apply, r.Turn)
	if err != nil {
		return nil, err
	}
	told := "The user undid one of your turns. These files are as they were before it: "
	if _, redone := kind.(event.Redone); redone {
		told = "The user redid a turn that they had undone. These files are as that turn left them: "
	}
	if _, undone := kind.(event.Undone); undone {
		kind = event.Undone{Turn: r.Turn, Changes: changes}
	} else {
		kind = event.Redone{Turn: r.Turn, Changes: changes}
	}
	if err := c.log.Append(kind, event.Note{Code: string(kind.Type()), Text: told + describeChanges(changes)}); err != nil {
		return changes, err
	}
	return changes, c.log.Sync()
}

// rewrite applies the checkpoints of some turns to the files.
func (c *Conversation) rewrite(ctx context.Context, spare bool, apply restorer, turns ...int) (*event.Changes, error) {
	policy := checkpoint.Stop
	if spare {
		policy = checkpoint.Spare
	}
	// What is put back may be the agent's work, which must not pass for the user's.
	c.mu.Lock()
	dir := c.dir()
	c.mu.Unlock()
	release, err := c.host.trust.Writable([]string{dir})
	if err != nil {
		return nil, err
	}
	defer release()
	return apply(ctx, policy, turns...)
}

func describeChanges(changes *event.Changes) string {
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
