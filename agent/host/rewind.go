package host

import (
	"context"
	"slices"

	"reasonix/agent/log/event"
)

// Rewind says where to take a conversation back to.
type Rewind struct {
	// Seq is the number of a User event. It and all that follows leave the view.
	Seq int `json:"seq"`
	// Files undoes the changes of the turns that go; see Restore for Spare.
	Files bool `json:"files"`
	Spare bool `json:"spare"`
}

// Rewind takes the conversation back to just before a message, and returns that
// message for editing and sending again. The log keeps everything.
func (c *Conversation) Rewind(ctx context.Context, r Rewind) (message Input, err error) {
	err = c.idle(func(v view) error {
		taken, err := c.rewind(ctx, v, r)
		message = Input{taken.Text, taken.Attachments}
		return err
	})
	return message, err
}

func (c *Conversation) rewind(ctx context.Context, v view, r Rewind) (event.User, error) {
	visible := event.Visible(c.Events())
	i := slices.IndexFunc(visible, func(e event.Event) bool { return e.Seq == r.Seq && event.Is[event.User](e) })
	if i < 0 {
		return event.User{}, failf(ErrNotFound, "event %d is not one of your messages in this conversation; choose one that is", r.Seq)
	}
	events := []event.Payload{event.Rewound{From: r.Seq}}
	turns := slices.DeleteFunc(v.standing(), func(turn int) bool { return turn < r.Seq })
	// The model needs telling only when the files may differ from what it remembers.
	told := ""
	switch {
	case len(turns) > 0 && r.Files:
		changes, err := c.rewrite(ctx, r.Spare, c.tracker().Undo, turns...)
		if err != nil {
			return event.User{}, err
		}
		events[0] = event.Rewound{From: r.Seq, Changes: changes}
		told = "The user rewound the conversation to this point, and restored these files: " + describeChanges(changes)
	case len(turns) > 0 || visible[i].Payload.(event.User).Joined || slices.ContainsFunc(visible[i:], func(e event.Event) bool { return event.Is[event.Undone](e) || event.Is[event.Redone](e) }):
		told = "The user rewound the conversation to this point, but not the files, which may hold later work. Read them again before you rely on them."
	}
	if told != "" {
		events = append(events, event.Note{Code: "rewind", Text: told})
	}
	if err := c.log.Append(events...); err != nil {
		return event.User{}, err
	}
	return visible[i].Payload.(event.User), c.log.Sync()
}

// Retry sends the last message again in place of its turn, whose changes to
// files are undone first. A turn that broke off in mid-work is taken up instead.
func (c *Conversation) Retry(ctx context.Context) error {
	return c.idle(func(v view) error {
		visible := event.Visible(c.Events())
		var messages []event.User
		first := 0
		for _, e := range visible {
			m, ok := e.Payload.(event.User)
			if !ok {
				continue
			}
			if !m.Joined {
				messages, first = nil, e.Seq
			}
			messages = append(messages, event.User{Text: m.Text, Prompt: m.Prompt, Code: m.Code, Profile: m.Profile, Attachments: m.Attachments})
		}
		if first == 0 {
			return failf(ErrConflict, "there is no message to retry yet")
		}
		switch end, _ := lastTurn(visible).Payload.(event.TurnEnd); {
		case end.Outcome == event.Failed && end.Turn > first:
			return failf(ErrConflict, "what failed was a command, and the turn before it stands; send that command again")
		case brokeOff(c.log.Since(first), end):
			messages = []event.User{{Text: "/retry", Prompt: "That turn broke off. Carry on from where it stopped."}}
		default:
			if _, err := c.rewind(ctx, v, Rewind{Seq: first, Files: true}); err != nil {
				return err
			}
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.converse(messages)
	})
}

// clear empties the model's view, and leaves the files as they are.
func (c *Conversation) clear() error {
	return c.idle(func(view) error { return c.log.Append(event.Rewound{From: 1}) })
}
