package host

import (
	"context"
	"strings"

	"reasonix/agent/log/event"
	"reasonix/agent/workspace/hooks"
)

// MaxMessage is the most bytes that a message may have.
const MaxMessage = 2 << 20

// Input is what a person sends.
type Input struct {
	// Text may be a slash command.
	Text string `json:"text"`
	// Attachments come from Attach.
	Attachments []event.Attachment `json:"attachments,omitempty"`
}

// Receipt is what came of an Input.
type Receipt struct {
	// Started says that a turn began, and Queued that the message waits for the
	// running turn's next step.
	Started bool `json:"started,omitempty"`
	Queued  bool `json:"queued,omitempty"`
	// Blocked says that a hook refused the message. Text then has the reason, and
	// the surface should keep the draft.
	Blocked bool `json:"blocked,omitempty"`
	// Text is a command's output, in Markdown.
	Text string `json:"text,omitempty"`
	// Open is the id of the conversation that the surface should go to.
	Open string `json:"open,omitempty"`
}

// Send runs a slash command, or takes a message and returns once that is on disk.
func (c *Conversation) Send(ctx context.Context, in Input) (Receipt, error) {
	if err := c.admit(in); err != nil {
		return Receipt{}, err
	}
	if name, args, ok := parseCommand(in.Text); ok {
		return c.runCommand(ctx, name, args, in)
	}
	return c.submit(ctx, in, "")
}

func (c *Conversation) admit(in Input) error {
	switch {
	case c.header.Parent != "":
		return failf(ErrConflict, "this is a subagent's transcript; write in the conversation that started it")
	case len(in.Text) > MaxMessage:
		return failf(ErrTooLarge, "the message is over 2 MB; attach it as a file instead")
	case strings.TrimSpace(in.Text) == "" && len(in.Attachments) == 0:
		return failf(ErrInvalid, "the message is empty; write what you want done")
	}
	return c.checkAttachments(in.Attachments)
}

// submit takes a message for the model, which gets prompt in place of the typed
// text if there is one.
func (c *Conversation) submit(ctx context.Context, in Input, prompt string) (Receipt, error) {
	return c.post(ctx, event.User{Text: in.Text, Prompt: prompt, Attachments: in.Attachments})
}

func (c *Conversation) post(ctx context.Context, message event.User) (Receipt, error) {
	if blocked, err := c.screen(ctx, message.Text); blocked.Blocked || err != nil {
		return blocked, err
	}
	receipt, err := c.accept(message)
	if err != nil {
		return Receipt{}, err
	}
	// The turn has begun, so the first request does not wait for the disk.
	return receipt, c.log.Sync()
}

// screen runs the hooks that may block a message.
func (c *Conversation) screen(ctx context.Context, text string) (Receipt, error) {
	s, err := c.setup()
	if err != nil {
		// The message is kept, and its turn reports what is broken.
		return Receipt{}, nil
	}
	outcome := c.runHooks(ctx, s, hooks.Payload{Event: hooks.UserPromptSubmit, Prompt: &text})
	if !outcome.Blocked {
		return Receipt{}, nil
	}
	reason := "A hook blocked the message: " + outcome.Reason.String()
	return Receipt{Blocked: true, Text: reason}, c.log.Append(event.Notice{Level: event.Warning, Code: "blocked", Text: reason, Draft: text})
}

func (c *Conversation) accept(message event.User) (Receipt, error) {
	c.restoring.Lock()
	defer c.restoring.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.turn == nil {
		return Receipt{Started: true}, c.converse(append(c.takeQueue(), message))
	}
	message.ID = newID()
	// A message sent after Stop is meant for the next turn, not for the queue.
	c.turn.followUp = c.turn.ctx.Err() != nil
	return Receipt{Queued: true}, c.log.Append(event.Queued(message))
}

// takeQueue returns the queued messages as the events that deliver them. It needs mu.
func (c *Conversation) takeQueue() []event.User {
	var messages []event.User
	for _, e := range c.current().queue {
		messages = append(messages, event.User{ID: e.ID, Text: e.Text, Prompt: e.Prompt, Attachments: e.Attachments})
	}
	return messages
}

// SendQueued starts a turn with the messages that a stop or a restart left in the queue.
func (c *Conversation) SendQueued() error {
	c.restoring.Lock()
	defer c.restoring.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.turn != nil || len(c.current().queue) == 0 {
		return nil
	}
	return c.converse(c.takeQueue())
}

// EditQueued replaces the text of a queued message.
func (c *Conversation) EditQueued(ctx context.Context, id, text string) error {
	if err := c.admit(Input{Text: text}); err != nil {
		return err
	}
	if blocked, err := c.screen(ctx, text); err != nil {
		return err
	} else if blocked.Blocked {
		return failf(ErrInvalid, "%s", blocked.Text)
	}
	return c.changeQueued(id, func(old event.Queued) event.Payload {
		return event.Queued{ID: id, Text: text, Attachments: old.Attachments}
	})
}

// Withdraw takes a message out of the queue.
func (c *Conversation) Withdraw(id string) error {
	return c.changeQueued(id, func(event.Queued) event.Payload { return event.Withdrawn{ID: id} })
}

func (c *Conversation) changeQueued(id string, change func(old event.Queued) event.Payload) error {
	c.mu.Lock()
	err := failf(ErrConflict, "that message has already left the queue; send a new one to correct it")
	if i := c.current().queued(id); i >= 0 {
		err = c.log.Append(change(c.view.queue[i]))
	}
	c.mu.Unlock()
	if err != nil {
		return err
	}
	return c.log.Sync()
}
