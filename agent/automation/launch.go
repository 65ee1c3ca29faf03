package automation

import (
	"bytes"
	"cmp"
	"errors"
	"time"

	"reasonix/agent/conversation"
	"reasonix/agent/conversation/journal"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/agent/slash"
	"reasonix/providers/phrase"
)

// Whether a run is still at work is never taken from its record, which a crash
// leaves stale, but from its conversation's log and lock. Runs start under the
// automation's lock, so of two servers only one finds the way clear.

// Run starts a run and returns its conversation's id. The payload is a webhook's body.
func (s *Runner) Run(id string, by Trigger, payload []byte) (started string, err error) {
	var refused error
	err = s.update(id, func(a *Automation) error {
		if a.Paused && by != ByHand {
			return refusal.Conflict.Errorf("this automation is paused; resume it on the page")
		}
		started, refused = s.launch(a, by, payload)
		return nil
	})
	return started, cmp.Or(refused, err)
}

// launch starts a run, or records why not. It needs the automation's lock.
func (s *Runner) launch(a *Automation, by Trigger, payload []byte) (string, error) {
	run := Run{Time: time.Now(), Trigger: by, State: Running}
	if before := a.Latest(); before != nil {
		if atWork, _ := s.progress(before.Conversation); atWork {
			if run.State, run.Times = Skipped, 1; by != ByHand {
				a.Record(run)
			}
			return "", refusal.Conflict.Errorf("the run before this one is still at work or waits for an answer; let it end, or stop it")
		}
		if before.State.Live() {
			id, ended := a.ID, before.Conversation
			s.shared.Life.Go(func() { s.adopt(id, ended) })
		}
	}
	c, err := s.shared.Host.Create(conversation.New{Workspace: a.Workspace, Preset: a.Preset, Model: a.Model, CapUSD: a.CapUSD, Title: a.Name})
	if err == nil {
		defer c.Release()
		run.Conversation = c.ID()
		c.Automation.Store(new(a.Name))
	}
	a.Record(run)
	if err == nil {
		// After a crash from here on, the run is known and its time is not used again.
		err = s.store.Save(a)
	}
	if err == nil {
		err = prompt(c, a.Prompt, payload)
	}
	s.shared.Logger.Info("automation triggered", "automation", a.ID, "by", by, "conversation", run.Conversation, "started", err == nil)
	if err != nil {
		a.Runs[0].State = Failed
		a.Runs[0].Describe(phrase.Of(err))
		s.shared.Report(conversation.News{Occasion: conversation.Failed, Workspace: a.Workspace, Automation: a.Name})
		told, failed := *a, a.Runs[0]
		s.shared.Life.Go(func() { s.tell(&told, failed) })
		return "", err
	}
	id := a.ID
	c.Go(func() { s.follow(id, c) })
	return c.ID(), nil
}

// prompt starts a run's turn. Only a prompt without a payload can be a command.
func prompt(c *conversation.Conversation, text string, payload []byte) (err error) {
	var receipt conversation.Receipt
	if len(bytes.TrimSpace(payload)) == 0 {
		receipt, err = slash.Send(c.Life, c, conversation.Input{Text: text})
	} else {
		receipt, err = c.Submit(c.Life, conversation.Input{Text: WithPayload(text, payload)}, "")
	}
	if err == nil && !receipt.Started {
		err = refusal.Conflict.Errorf("the prompt started no work. %s", receipt.Phrase)
	}
	return err
}

// progress reports whether any process is running a turn of a conversation, and if
// none is, gives its events. It takes the conversation only if a turn looks open.
func (s *Runner) progress(id string) (atWork bool, events []event.Event) {
	if _, atWork := s.shared.Catalog.AtWork()[id]; atWork {
		return true, nil
	}
	_, events, _ = s.shared.Catalog.Store.Read(id)
	if _, open := journal.LastTurn(events); !open {
		return false, events
	}
	c, err := s.shared.Host.Get(id)
	if err != nil {
		return errors.Is(err, refusal.Conflict), events
	}
	defer c.Release()
	return c.Busy(), c.Events()
}
