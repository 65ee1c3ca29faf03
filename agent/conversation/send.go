package conversation

import (
	"context"
	"strings"

	"reasonix/agent/conversation/turn"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace/hooks"
	"reasonix/providers/phrase"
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
	// Text is a command's output, in Markdown, and Phrase the same with its keys.
	Text   string        `json:"text,omitempty"`
	Phrase phrase.Phrase `json:"phrase,omitzero"`
	// Open is the id of the conversation that the surface should go to.
	Open string `json:"open,omitempty"`
	// StartedThere says that a turn began in that one.
	StartedThere bool `json:"startedThere,omitempty"`
}

// Saying returns the receipt with a text.
func (r Receipt) Saying(says phrase.Phrase) Receipt {
	r.Text, r.Phrase = says.String(), says
	return r
}

// Admit says why an input cannot be taken, if it cannot.
func (c *Conversation) Admit(in Input) error {
	switch {
	case c.Log.Header.Parent != "":
		return refusal.Conflict.Errorf("this is a subagent's transcript; write in the conversation that started it")
	case len(in.Text) > MaxMessage:
		return refusal.TooLarge.Errorf("the message is over 2 MB; attach it as a file instead")
	case strings.TrimSpace(in.Text) == "" && len(in.Attachments) == 0:
		return refusal.Invalid.Errorf("the message is empty; write what you want done")
	}
	return c.Log.CheckAttachments(in.Attachments)
}

// Submit takes a message for the model, never as a command, and returns once it is on
// disk. The model gets prompt in place of the typed text, if there is one.
func (c *Conversation) Submit(ctx context.Context, in Input, prompt string) (Receipt, error) {
	return c.post(ctx, event.User{Text: in.Text, Prompt: prompt, Attachments: in.Attachments})
}

// Delegate starts a turn in which a subagent profile does a task, without the
// conversation's own model. With readOnly it can change nothing.
func (c *Conversation) Delegate(ctx context.Context, profile, task string, readOnly bool) (Receipt, error) {
	if err := c.Admit(Input{Text: task}); err != nil {
		return Receipt{}, err
	}
	if c.Busy() {
		return Receipt{}, ErrBusy
	}
	message := event.User{Text: "/skill " + profile + " " + task, Prompt: task, Code: turn.CodeDelegate, Profile: profile}
	if readOnly {
		message.Code = turn.CodeTry
	}
	return c.post(ctx, message)
}

func (c *Conversation) post(ctx context.Context, message event.User) (Receipt, error) {
	if blocked, err := c.runPromptHooks(ctx, message.Text); blocked.Blocked || err != nil {
		return blocked, err
	}
	receipt, err := c.accept(message)
	if err != nil {
		return Receipt{}, err
	}
	// The turn has begun, so the first request does not wait for the disk.
	return receipt, c.Log.Sync()
}

// runPromptHooks runs the hooks that may block a message.
func (c *Conversation) runPromptHooks(ctx context.Context, text string) (Receipt, error) {
	s, err := c.Setup()
	if err != nil {
		// The message is kept, and its turn reports what is broken.
		return Receipt{}, nil
	}
	outcome := c.parts.RunHooks(ctx, s, hooks.Payload{Event: hooks.UserPromptSubmit, Prompt: &text})
	if !outcome.Blocked {
		return Receipt{}, nil
	}
	notice := event.NewNotice(event.Warning, "blocked", phrase.New("A hook blocked the message: %s", outcome.Reason))
	notice.Draft = text
	return Receipt{Blocked: true}.Saying(notice.Phrase), c.Log.Append(notice)
}

func (c *Conversation) accept(message event.User) (Receipt, error) {
	if held, err := c.holdBack(message); held {
		return Receipt{Queued: true}, err
	}
	c.restoring.Lock()
	defer c.restoring.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.active == nil {
		return Receipt{Started: true}, c.startAnswering(nil, false, message)
	}
	message.ID = event.NewID()
	// A message sent after Stop is meant for the next turn, not for the queue.
	c.active.followUp = c.active.Cause() != nil
	return Receipt{Queued: true}, c.Log.Append(event.Queued(message))
}

// SendQueued starts a turn with the messages that a stop or a restart left in the queue.
func (c *Conversation) SendQueued() error {
	if c.behindGit() {
		return errGitting
	}
	c.restoring.Lock()
	defer c.restoring.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.active != nil {
		return nil
	}
	return c.startAnswering(nil, false)
}

// EditQueued replaces the text of a queued message.
func (c *Conversation) EditQueued(ctx context.Context, id, text string) error {
	if err := c.Admit(Input{Text: text}); err != nil {
		return err
	}
	if blocked, err := c.runPromptHooks(ctx, text); err != nil {
		return err
	} else if blocked.Blocked {
		return refusal.Invalid.Mark(blocked.Phrase.Err())
	}
	return c.Log.ChangeQueued(id, func(old event.Queued) event.Payload {
		return event.Queued{ID: id, Text: text, Attachments: old.Attachments}
	})
}

// Withdraw takes a message out of the queue.
func (c *Conversation) Withdraw(id string) error {
	return c.Log.ChangeQueued(id, func(event.Queued) event.Payload { return event.Withdrawn{ID: id} })
}
