package host

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"reasonix/agent"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace/hooks"
	"reasonix/providers"
	"reasonix/providers/phrase"
)

// turn is one stretch of work, from a message to the model's last word.
type turn struct {
	// id is the number of the message that began it.
	id     int
	ctx    context.Context
	cancel context.CancelCauseFunc
	done   chan struct{}

	// message is the last of those that began it.
	message event.User
	// setup and kit are made by the turn's goroutine before it runs anything.
	setup *setup
	kit   *kit

	// The fields below are guarded by the conversation's mutex.

	// fresh are the messages whose references have not been expanded yet.
	fresh []event.User
	// followUp is set by a message that came after Stop.
	followUp bool
	// err is how the turn ended, once done is closed.
	err error
}

// converse starts a turn that answers messages. It needs mu.
func (c *Conversation) converse(messages []event.User) error {
	if err := c.recover(); err != nil {
		return err
	}
	var lead []event.Payload
	if meta := c.log.Meta(); meta.Label.Title == "" {
		meta.Label.Title = firstTitle(messages[0])
		lead = append(lead, event.Labelled{Label: meta.Label})
	}
	lead = append(lead, c.standingNotes()...)
	for i := range messages[1:] {
		messages[i+1].Joined = true
	}
	return c.begin(c.answer, append(lead, payloads(messages)...))
}

func payloads[P event.Payload](list []P) (all []event.Payload) {
	for _, p := range list {
		all = append(all, p)
	}
	return all
}

// begin logs events and starts a turn that does work. It needs mu.
func (c *Conversation) begin(work func(*turn) error, events []event.Payload) error {
	if c.closed {
		return errShutdown
	}
	t := &turn{id: c.current().folded + 1, done: make(chan struct{})}
	parent := c.host.ctx
	if c.role != nil {
		parent = c.role.ctx
	}
	if err := c.log.Append(events...); err != nil {
		return err
	}
	if open := c.current().open; open != 0 {
		t.id = open
	}
	for _, e := range events {
		if message, ok := e.(event.User); ok {
			t.fresh = append(t.fresh, message)
		}
	}
	if len(t.fresh) > 0 {
		t.message = t.fresh[len(t.fresh)-1]
	}
	t.ctx, t.cancel = context.WithCancelCause(parent)
	c.retain()
	if !c.host.background(func() { c.run(t, work) }) {
		// The message is in the log, and the next opening closes its turn.
		t.cancel(errShutdown)
		c.Release()
		return nil
	}
	c.turn, c.problem = t, ""
	c.changed()
	return nil
}

func (c *Conversation) run(t *turn, work func(*turn) error) {
	defer c.Release()
	began := time.Now()
	err := c.host.shield(func() error {
		if err := c.equip(t); err != nil {
			return err
		}
		return work(t)
	})
	end := turnEnd(t, err)
	end.Millis = time.Since(began).Milliseconds()
	if end.Outcome == event.Done && c.header.Parent == "" && len(t.setup.hooks) > 0 {
		c.runHooks(t.ctx, t.setup, hooks.Payload{Event: hooks.Stop, LastAssistantText: new(c.Result())})
	}
	c.host.counts.turn(end.Outcome)
	c.host.opts.Logger.Info("turn ended", "conversation", c.id, "outcome", end.Outcome, "code", end.Code, "ms", end.Millis)
	c.finish(t, end, err)
}

// shield turns a panic into an error, so that it ends one turn and no more.
func (h *Host) shield(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			h.opts.Logger.Error("panic", "stack", string(debug.Stack()))
			err = fmt.Errorf("an internal error (%v) ended this work; the conversation is intact, so try again and please report it", cause)
		}
	}()
	return f()
}

func turnEnd(t *turn, err error) event.TurnEnd {
	end := event.TurnEnd{Turn: t.id, Outcome: event.Done}
	switch cause := context.Cause(t.ctx); {
	case err == nil:
	case errors.Is(cause, errShutdown):
		end.Outcome = event.Interrupted
	case errors.Is(cause, errStopped), errors.Is(cause, context.Canceled), errors.Is(err, errStopped):
		end.Outcome = event.Stopped
	default:
		if cause != nil {
			err = cause
		}
		end.Outcome, end.Text, end.Phrase = event.Failed, err.Error(), phrase.Of(err).Keyed()
		if refusal, ok := errors.AsType[*providers.Error](err); ok {
			end.Code = string(refusal.Fault)
		} else if halt, ok := errors.AsType[*agent.Halt](err); ok {
			end.Code = halt.Code
		}
	}
	return end
}

// finish closes a turn and, in the same breath, starts the next if a message
// waits, so that nobody sees the conversation idle in between.
func (c *Conversation) finish(t *turn, end event.TurnEnd, err error) {
	t.cancel(nil)
	if t.kit != nil && t.kit.tracker != nil && c.header.Parent == "" {
		end.Changes = changesOf(t.kit.tracker.End(t.id))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	defer close(t.done)
	if saveErr := c.log.Append(c.closing(end)...); saveErr != nil {
		// Watchers must still learn that the turn is over, and why.
		c.problem, end.Outcome, end.Text, end.Phrase, err = saveErr.Error(), event.Failed, saveErr.Error(), phrase.Of(saveErr), saveErr
		c.log.Broadcast(end)
	}
	c.turn, c.retry, t.err = nil, nil, err
	c.settleWindow()
	if (end.Outcome == event.Done || t.followUp) && len(c.current().queue) > 0 && !c.closed {
		if err := c.converse(c.takeQueue()); err != nil {
			c.problem = err.Error()
		}
	}
	c.changed()
	if end.Outcome == event.Done {
		c.considerTitle(t)
	}
}

// changesOf reports a checkpoint's failure as something that undo does not cover.
func changesOf(changes *event.Changes, err error) *event.Changes {
	if err == nil {
		return changes
	}
	if changes == nil {
		changes = &event.Changes{Files: []event.FileChange{}}
	}
	changes.Uncover(phrase.Of(err))
	return changes
}

// Cancel stops the running turn, with its request, commands and subagents, or puts
// away the card that a restart left. Queued messages stay queued.
func (c *Conversation) Cancel() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.turn != nil {
		c.turn.cancel(errStopped)
	} else if card := c.leftCard(); card != nil {
		// A card whose refusal cannot be saved stays in sight.
		_ = c.answerLate(*card, event.Answer{Decision: event.Deny, Revision: card.Revision})
	}
}

// Wait returns once the conversation is idle.
func (c *Conversation) Wait(ctx context.Context) error {
	for {
		c.mu.Lock()
		t := c.turn
		c.mu.Unlock()
		if t == nil {
			return nil
		}
		select {
		case <-t.done:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
