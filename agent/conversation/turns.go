package conversation

import (
	"cmp"
	"context"
	"errors"

	"reasonix/agent"
	"reasonix/agent/conversation/turn"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
)

// ErrBusy refuses what cannot be done while a turn runs.
var ErrBusy = refusal.Conflict.Errorf("a turn is running; wait for it to end, or stop it first")

// activeTurn is the running turn, as the conversation keeps track of it.
type activeTurn struct {
	*turn.Turn
	// followUp is set, under the conversation's mutex, by a message that came after Stop.
	followUp bool
	// err is how the turn ended, once done is closed.
	done chan struct{}
	err  error
}

// startAnswering starts a turn that answers messages: those of the queue first, unless skipQueue
// leaves them to join at its first step. It needs mu.
func (c *Conversation) startAnswering(role *turn.Role, skipQueue bool, messages ...event.User) error {
	if err := c.ready(); err != nil {
		return err
	}
	notes := turn.StandingNotes(c.Log, c.Workspace)
	delivered, err := c.Log.Deliver(func(queued []event.User) (payloads []event.Payload) {
		if !skipQueue {
			messages = append(queued, messages...)
		}
		if len(messages) == 0 {
			return nil
		}
		if label := c.Log.Meta().Label; label.Title == "" || label.UnseenFailure {
			label.Title, label.UnseenFailure = cmp.Or(label.Title, firstTitle(messages[0])), false
			payloads = append(payloads, event.Labelled{Label: label})
		}
		payloads = append(payloads, notes...)
		for i, message := range messages {
			message.Joined = i > 0
			payloads = append(payloads, message)
		}
		return payloads
	})
	if err == nil && len(delivered) > 0 {
		c.begin(turn.New(c.Life, c.Log.View().Open, c.parts, role, delivered), (*turn.Turn).Answer)
	}
	return err
}

// ready says why no turn can begin, if none can. It needs mu.
func (c *Conversation) ready() error {
	if c.closed {
		return turn.ErrShutdown
	}
	return c.parts.Recover("")
}

// begin needs mu.
func (c *Conversation) begin(t *turn.Turn, work func(*turn.Turn) error) {
	active := &activeTurn{Turn: t, done: make(chan struct{})}
	if c.Resumes && c.Log.Header.Parent == "" {
		c.Working.of(c.ID()).Set() // If that fails, a restart closes the turn as interrupted.
	}
	if !c.Go(func() { c.run(active, work) }) {
		// Its message is in the log, and the next opening deals with the turn.
		t.Cancel(turn.ErrShutdown)
		return
	}
	c.active = active
	c.presence.setRunning(true, nil)
}

// run ends a turn and, in the same breath, starts the next if a message waits, so
// that nobody sees the conversation idle in between.
func (c *Conversation) run(active *activeTurn, work func(*turn.Turn) error) {
	end, err := active.Run(work)
	c.Counters.turn(end.Outcome)
	c.Logger.Info("turn ended", "conversation", c.ID(), "outcome", end.Outcome, "code", end.Code, "ms", end.Millis)

	c.mu.Lock()
	defer c.mu.Unlock()
	defer close(active.done)
	if active.Suspended {
		c.active, active.err = nil, errors.Join(err, c.Log.Sync())
		return
	}
	if end.Outcome == event.Interrupted && c.Resumes && c.Log.Header.Parent == "" && c.Log.View().Open != 0 {
		end.Code = event.CodeStalled
	}
	if end.Outcome == event.Failed && c.Served && c.Log.Header.Parent == "" {
		// What keeps this from being saved is reported for the end itself.
		_ = c.Log.Relabel(func(label *event.Label) { label.UnseenFailure = true })
	}
	problem := c.parts.LogEnd(end)
	if problem != nil {
		// Watchers must still learn that the turn is over, and why.
		end, err = turn.Failure(end, problem), problem
		c.Log.Broadcast(end)
	}
	c.active, active.err = nil, err
	c.Jobs.EndTurn()
	if (end.Outcome == event.Done || active.followUp) && len(c.Log.View().Queue) > 0 && !c.closed {
		problem = cmp.Or(c.startAnswering(nil, false), problem)
	}
	if c.active == nil {
		if c.Life.Err() == nil { // Otherwise the next server has something to do or to tell.
			c.Working.of(c.ID()).Clear()
		}
		if occasion, ok := map[event.Outcome]Occasion{event.Done: Ended, event.Failed: Failed}[end.Outcome]; ok {
			c.report(occasion)
		}
		c.presence.setRunning(false, problem)
	}
	if end.Outcome == event.Done {
		c.considerTitle(active.ID)
	}
}

// Busy reports whether a turn is running.
func (c *Conversation) Busy() bool { return c.running() != nil }

func (c *Conversation) running() *activeTurn {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.active
}

// Retrying returns the wait before another attempt at a request, if one is on.
func (c *Conversation) Retrying() (retry *agent.Retry) {
	if active := c.running(); active != nil {
		_, retry = active.Activity()
	}
	return retry
}

// Silences lists the requests whose models have been silent for a while.
func (c *Conversation) Silences() []*agent.Silence {
	if active := c.running(); active != nil {
		return active.Silences()
	}
	return nil
}

// Cancel stops the running turn, with its request, commands and subagents, or puts away
// the card or the work that a restart left. It refuses what jobs ask. Queued messages stay queued.
func (c *Conversation) Cancel() {
	c.mu.Lock()
	defer c.mu.Unlock()
	// A card whose refusal cannot be saved stays in sight.
	cards, _ := c.Gate.Open()
	for _, card := range cards {
		if card.Kind == event.CardNetwork && card.Call == "" {
			_ = c.Gate.Answer(card.ID, event.Answer{Decision: event.Deny, Revision: card.Revision})
		}
	}
	if c.dismiss != nil {
		c.dismiss(turn.ErrStopped)
	}
	if c.active != nil {
		c.active.Cancel(turn.ErrStopped)
	} else if card := c.leftCard(); card.ID != "" {
		_ = c.answerLate(card, event.Answer{Decision: event.Deny, Revision: card.Revision})
	} else if c.Log.Meta().Stalled {
		_ = c.Log.Tell(event.CodeStalled, "The user chose not to carry on the work that a restart broke off.")
		c.presence.announce()
	}
}

// Wait returns once the conversation is idle.
func (c *Conversation) Wait(ctx context.Context) error {
	for active := c.running(); active != nil; active = c.running() {
		select {
		case <-active.done:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// WhileIdle makes a change while no turn runs and none can begin. The messages that
// it returns, if any, then begin one.
func (c *Conversation) WhileIdle(change func() (next []event.User, err error)) error {
	if c.Log.Header.Parent != "" {
		return refusal.Conflict.Errorf("this is a subagent's transcript; do that in the conversation that started it")
	}
	if c.behindGit() {
		return errGitting
	}
	c.restoring.Lock()
	defer c.restoring.Unlock()
	if c.Busy() {
		return ErrBusy
	}
	defer c.presence.announce()
	next, err := change()
	if err != nil || len(next) == 0 {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.startAnswering(nil, true, next...)
}

// Begin starts a turn that no message began, such as a compaction.
func (c *Conversation) Begin(work func(*turn.Turn) error) error {
	return c.WhileIdle(func() ([]event.User, error) {
		c.mu.Lock()
		defer c.mu.Unlock()
		err := c.ready()
		if err == nil {
			c.begin(turn.New(c.Life, c.Log.View().Seq+1, c.parts, nil, nil), work)
		}
		return nil, err
	})
}
