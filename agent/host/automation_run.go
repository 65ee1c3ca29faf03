package host

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"time"

	"reasonix/agent/automation"
	"reasonix/agent/log/event"
	"reasonix/providers/phrase"
)

// Whether a run is still at work is never taken from its record, which a crash
// leaves stale, but from its conversation's log and lock. Runs start under the
// automation's lock, so of two servers only one finds the way clear.

// Run starts a run and returns its conversation's id. The payload is a webhook's body.
func (s *Automations) Run(id string, by automation.Trigger, payload []byte) (conversation string, err error) {
	var refusal error
	err = s.update(id, func(a *automation.Automation) error {
		if a.Paused && by != automation.ByHand {
			return failf(ErrConflict, "this automation is paused; resume it on the page")
		}
		conversation, refusal = s.launch(a, by, payload)
		return nil
	})
	return conversation, cmp.Or(refusal, err)
}

// launch starts a run, or records why not. It needs the automation's lock.
func (s *Automations) launch(a *automation.Automation, by automation.Trigger, payload []byte) (string, error) {
	run := automation.Run{Time: time.Now(), Trigger: by, State: automation.Running}
	if before := a.Latest(); before != nil {
		if atWork, _ := s.host.progress(before.Conversation); atWork {
			if run.State, run.Times = automation.Skipped, 1; by != automation.ByHand {
				a.Record(run)
			}
			return "", failf(ErrConflict, "the run before this one is still at work or waits for an answer; let it end, or stop it")
		}
		if before.State.Live() {
			id, conversation := a.ID, before.Conversation
			s.host.background(func() { s.adopt(id, conversation) })
		}
	}
	c, err := s.host.Create(New{Workspace: a.Workspace, Preset: a.Preset, Model: a.Model, CapUSD: a.CapUSD, Title: a.Name})
	if err == nil {
		defer c.Release()
		run.Conversation = c.id
	}
	a.Record(run)
	if err == nil {
		// After a crash from here on, the run is known and its time is not used again.
		err = s.store.Save(a)
	}
	if err == nil {
		err = c.prompt(a.Prompt, payload)
	}
	s.host.opts.Logger.Info("automation triggered", "automation", a.ID, "by", by, "conversation", run.Conversation, "started", err == nil)
	if err != nil {
		a.Runs[0].State = automation.Failed
		a.Runs[0].Describe(phrase.Of(err))
		told, failed := *a, a.Runs[0]
		s.host.background(func() { s.tell(&told, failed) })
		return "", err
	}
	id := a.ID
	if c.retain(); !s.host.background(func() { s.follow(id, c) }) {
		c.Release()
	}
	return c.id, nil
}

// prompt starts a run's turn. Only a prompt without a payload can be a command.
func (c *Conversation) prompt(text string, payload []byte) (err error) {
	var receipt Receipt
	if len(bytes.TrimSpace(payload)) == 0 {
		receipt, err = c.Send(c.host.ctx, Input{Text: text})
	} else {
		receipt, err = c.submit(c.host.ctx, Input{Text: automation.WithPayload(text, payload)}, "")
	}
	if err == nil && !receipt.Started {
		err = failf(ErrConflict, "the prompt started no work. %s", receipt.Text)
	}
	return err
}

// progress reports whether any process is running a turn of a conversation, and if
// none is, gives its events. It takes the conversation only if a turn looks open.
func (h *Host) progress(id string) (atWork bool, events []event.Event) {
	h.mu.Lock()
	_, mine := h.open[id]
	h.mu.Unlock()
	if !mine {
		if _, events, _ = h.store.Read(id); !event.Is[event.User](lastTurn(events)) {
			return false, events
		}
	}
	c, err := h.Get(id)
	if err != nil {
		return errors.Is(err, ErrConflict), events
	}
	defer c.Release()
	return c.active() != nil, c.Events()
}

// lastTurn is the end of the last turn, or if that is open, a message of it.
func lastTurn(events []event.Event) event.Event {
	for _, e := range slices.Backward(events) {
		if event.Is[event.User](e) || event.Is[event.TurnEnd](e) {
			return e
		}
	}
	return event.Event{}
}
