package host

import (
	"cmp"
	"errors"
	"fmt"

	"reasonix/agent/automation"
	"reasonix/agent/log/event"
	"reasonix/providers/phrase"
)

// detailLength is how much of an answer or a cause goes into a record and a message.

// follow keeps a run's record current until it ends, and releases its conversation.
// A run that a shutdown ends is left for the next server to adopt.
func (s *Automations) follow(id string, c *Conversation) {
	defer c.Release()
	changed, stop := s.host.Watch()
	defer stop()
	for shown := ""; s.host.ctx.Err() == nil; {
		switch state := c.State(); {
		case state.Status == Idle:
			if s.host.ctx.Err() == nil {
				// A job left running would overlap the next run.
				c.stopJobs()
				s.report(id, ending(c.id, c.Events(), state.Problem))
			}
			return
		case state.Status == Waiting && state.Pending[0].ID != shown:
			shown = state.Pending[0].ID
			s.report(id, automation.Run{Conversation: c.id, State: automation.Waiting, Detail: question(state.Pending[0])})
		case state.Status == Running && shown != "":
			shown = ""
			s.report(id, automation.Run{Conversation: c.id, State: automation.Running})
		}
		select {
		case <-changed:
		case <-s.host.ctx.Done():
		}
	}
}

// adopt closes the record of a run that has ended with no server following it.
func (s *Automations) adopt(id, conversation string) {
	// The lock waits out a server that has recorded the run and not yet started it.
	var end automation.Run
	_ = s.store.Update(id, func(*automation.Automation) error {
		if atWork, events := s.host.progress(conversation); !atWork {
			end = ending(conversation, events, "")
		}
		return errUnchanged
	})
	if end.State != "" {
		s.host.background(func() { s.report(id, end) })
	}
}

// ending says how a run ended. The problem is why its end could not be logged.
func ending(conversation string, events []event.Event, problem string) automation.Run {
	run := automation.Run{Conversation: conversation, State: automation.Interrupted}
	var totals event.Totals
	var goal *event.Goal
	answer, asked := "", ""
	for _, e := range events {
		switch p := e.Payload.(type) {
		case event.Billed:
			totals.Add(p.Request)
		case event.Assistant:
			answer = cmp.Or(p.Text, answer)
		case event.GoalSet:
			goal = &p.Goal
		case event.Asked:
			asked = p.Card.Text
		case event.Decided, event.User:
			asked = ""
		}
	}
	run.CostUSD, run.Unpriced = totals.CostUSD, totals.Unpriced > 0
	switch end, ended := lastTurn(events).Payload.(event.TurnEnd); {
	case problem != "":
		run.State, run.Detail = automation.Failed, problem
	case end.Outcome == event.Done && goal != nil && goal.Status != event.GoalComplete:
		run.State, run.Detail = automation.Failed, fmt.Sprintf("the goal ended as %s: %s", goal.Status, goal.Reason)
	case end.Outcome == event.Done:
		run.State, run.Detail = automation.Done, answer
	case end.Outcome == event.Interrupted && asked != "":
		run.Detail = "You can still answer this: " + asked
	case ended:
		run.State, run.Detail = automation.State(end.Outcome), end.Text
	}
	return run
}

func question(card event.Card) string {
	if card.Action == nil {
		return card.Text
	}
	return card.Action.Tool + " " + card.Action.Target + "\n" + card.Text
}

// report records a run's new state and passes it on. Only the first report of an
// end counts, so that of two servers one sends the message.
func (s *Automations) report(id string, now automation.Run) {
	var told automation.Automation
	err := s.update(id, func(a *automation.Automation) error {
		run := a.Find(func(run automation.Run) bool { return run.Conversation == now.Conversation })
		if run == nil || !run.State.Live() {
			return errUnchanged
		}
		now.Time, now.Trigger, now.Undelivered, now.UndeliveredPhrase = run.Time, run.Trigger, run.Undelivered, run.UndeliveredPhrase
		now.Describe(now.Phrase.Or(now.Detail))
		*run, told = now, *a
		return nil
	})
	if err == nil && now.State != automation.Running {
		s.tell(&told, now)
	} else if err != nil && !errors.Is(err, errUnchanged) && !errors.Is(err, ErrNotFound) {
		s.host.opts.Logger.Error("a run cannot be recorded", "automation", id, "error", err)
	}
}

// tell calls the outgoing webhook, and keeps a failure for the page to show.
func (s *Automations) tell(a *automation.Automation, run automation.Run) {
	failure := a.Tell(s.host.ctx, run)
	if failure == nil {
		return
	}
	s.host.opts.Logger.Warn("a notification was not delivered", "automation", a.ID, "error", failure)
	// The line above is all that is left if this cannot be saved.
	_ = s.update(a.ID, func(a *automation.Automation) error {
		if kept := a.Find(func(kept automation.Run) bool { return kept.Time.Equal(run.Time) }); kept != nil {
			kept.Undelivered, kept.UndeliveredPhrase = failure.Error(), phrase.Of(failure)
		}
		return nil
	})
}
