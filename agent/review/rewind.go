package review

import (
	"context"
	"slices"

	"reasonix/agent/conversation"
	"reasonix/agent/conversation/journal"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
)

// Point says where to take a conversation back to.
type Point struct {
	// Seq is the number of a User event. It and all that follows leave the view.
	Seq int `json:"seq"`
	// Files undoes the changes of the turns that go.
	Files bool `json:"files"`
	Conflicts
}

// Rewind takes the conversation back to just before a message, and returns that
// message for editing and sending again. The log keeps everything.
func Rewind(ctx context.Context, c *conversation.Conversation, to Point) (message conversation.Input, err error) {
	err = whileIdle(c, func() error {
		taken, err := rewind(ctx, c, to, phrase.New("Rewound the files to before “%s”", opening(c, to.Seq)))
		message = conversation.Input{Text: taken.Text, Attachments: taken.Attachments}
		return err
	})
	return message, err
}

func rewind(ctx context.Context, c *conversation.Conversation, to Point, why phrase.Phrase) (event.User, error) {
	gone, err := conversation.FromMessage(c.Events(), to.Seq)
	if err != nil {
		return event.User{}, err
	}
	message, rewound := gone[0].Payload.(event.User), event.Rewound{From: to.Seq}
	v, stays := TakeInJobs(c), func(turn int) bool { return turn < to.Seq }
	turns := slices.DeleteFunc(v.Standing(), stays)
	// The model needs telling only when the files may differ from what it remembers.
	note := event.Note{Code: "rewind"}
	move, moved := lastMove(gone)
	switch {
	case len(turns) > 0 && to.Files:
		request := to.request(c, why, turns...)
		request.Releasing = true
		if rewound.Changes, err = rewrite(ctx, c, c.Tracker().Undo, request); err != nil {
			return event.User{}, err
		}
		note.Text = "The user rewound the conversation to this point, and restored these files: " + Describe(rewound.Changes)
	case len(turns) > 0 || moved || message.Joined || slices.ContainsFunc(gone, event.Is[event.Undone]) || slices.ContainsFunc(gone, event.Is[event.Redone]):
		note.Text = "The user rewound the conversation to this point, but not the files, which may hold later work. Read them again before you rely on them."
	}
	if err := release(ctx, c, slices.DeleteFunc(slices.Concat(v.Edits, v.Away), stays)); err != nil {
		return event.User{}, err
	} else if note.Text == "" {
		return message, record(c, rewound)
	}
	if moved {
		note.Text += " Since then: " + move.Text
	}
	return message, record(c, rewound, note)
}

// Retry sends the last message again in place of its turn, whose changes to
// files are undone first. A turn that broke off in mid-work is taken up instead, and
// of one that waits on a silent model, only that request is made again.
func Retry(ctx context.Context, c *conversation.Conversation, on Conflicts) error {
	if silences := c.Silences(); len(silences) > 0 {
		for _, silence := range silences {
			silence.Retry()
		}
		return nil
	}
	return c.WhileIdle(func() (messages []event.User, err error) {
		visible, first := event.Visible(c.Events()), 0
		for _, e := range visible {
			if message, ok := e.Payload.(event.User); ok {
				if !message.Joined {
					messages, first = nil, e.Seq
				}
				message.ID = ""
				messages = append(messages, message)
			}
		}
		switch end, _ := journal.LastTurn(visible); {
		case first == 0:
			return nil, refusal.Conflict.Errorf("there is no message to retry yet")
		case end.Outcome == event.Failed && end.Turn > first:
			return nil, refusal.Conflict.Errorf("what failed was a command, and the turn before it stands; send that command again")
		case movedWork(c.Log.Since(first)) && !slices.Contains(c.Log.View().Edits, first):
			return nil, refusal.Conflict.Errorf("that turn's work has been merged or moved with its worktree, so a retry would do it twice; say in a new message what should change")
		case brokeOff(c.Log.Since(first), end):
			return []event.User{event.CarryOn("That turn broke off. Carry on from where it stopped.")}, nil
		}
		_, err = rewind(ctx, c, Point{Seq: first, Files: true, Conflicts: on}, phrase.New("Undid the turn “%s” to retry it", opening(c, first)))
		return messages, err
	})
}

// brokeOff reports whether a fault or a restart ended a turn after it had done
// work, which starting again would undo and pay for twice.
func brokeOff(turn []event.Event, end event.TurnEnd) bool {
	return (end.Outcome == event.Failed || end.Outcome == event.Interrupted) && slices.ContainsFunc(event.Visible(turn), event.Is[event.ToolResult])
}

// Clear empties the model's view, and leaves the transcript and the files as they are.
func Clear(c *conversation.Conversation) error {
	return whileIdle(c, func() error { return c.Log.Append(event.Rewound{From: 1}) })
}
