package automation

import (
	"cmp"
	"errors"

	"reasonix/agent/conversation"
	"reasonix/agent/conversation/journal"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
)

// follow keeps a run's record current until it ends.
// A run that a shutdown ends is left for the next server to adopt.
func (s *Runner) follow(id string, c *conversation.Conversation) {
	changed, stop := s.shared.Catalog.Watch()
	defer stop()
	defer c.Automation.Store(nil)
	for shown := ""; s.shared.Life.Err() == nil; {
		switch state := c.State(); {
		case state.Status == catalog.Idle:
			if s.shared.Life.Err() == nil {
				// A job left running would overlap the next run.
				c.StopJobs()
				s.report(id, ending(c.ID(), c.Events(), state.ProblemPhrase.Or(state.Problem)))
			}
			return
		case state.Status == catalog.Waiting && state.Pending[0].ID != shown:
			shown = state.Pending[0].ID
			s.report(id, Run{Conversation: c.ID(), State: Waiting, Phrase: question(state.Pending[0])})
		case state.Status == catalog.Running && shown != "":
			shown = ""
			s.report(id, Run{Conversation: c.ID(), State: Running})
		}
		select {
		case <-changed:
		case <-s.shared.Life.Done():
		}
	}
}

// adopt closes the record of a run that has ended with no server following it, and follows
// one that has gone on after a restart.
func (s *Runner) adopt(id, conversation string) {
	// The lock waits out a server that has recorded the run and not yet started it.
	var end Run
	_ = s.store.Update(id, func(a *Automation) error {
		if atWork, events := s.progress(conversation); !atWork {
			end = ending(conversation, events, phrase.Phrase{})
		} else if c, err := s.shared.Host.Get(conversation); err == nil {
			if c.Automation.CompareAndSwap(nil, new(a.Name)) {
				c.Go(func() { s.follow(id, c) })
			}
			c.Release()
		}
		return errUnchanged
	})
	if end.State != "" {
		s.shared.Life.Go(func() { s.report(id, end) })
	}
}

// ending says how a run ended. The problem is why its end could not be logged.
func ending(id string, events []event.Event, problem phrase.Phrase) Run {
	run := Run{Conversation: id, State: Interrupted}
	var totals event.Totals
	answer, asked := "", ""
	for _, e := range events {
		run.AsOf = e.Time
		switch p := e.Payload.(type) {
		case event.Billed:
			totals.Add(p.Request)
		case event.Assistant:
			answer = cmp.Or(p.Text, answer)
		case event.Asked:
			if !p.Card.Kind.Approves() {
				asked = p.Card.Text
			}
		case event.Decided, event.User:
			asked = ""
		}
	}
	run.CostUSD, run.Unpriced = totals.CostUSD, totals.Unpriced > 0
	last, pursued := event.Last[event.GoalSet](events)
	switch end, _ := journal.LastTurn(events); {
	case !problem.IsZero():
		run.State, run.Phrase = Failed, problem
	case end.Outcome == event.Done && pursued > 0 && last.Goal.Status != event.GoalComplete:
		run.State, run.Phrase = Failed, phrase.New("the goal ended as %s: %s", last.Goal.Status, last.Goal.Phrase.Or(last.Goal.Reason))
	case end.Outcome == event.Done:
		run.State, run.Detail = Done, answer
	case end.Outcome == event.Interrupted && asked != "":
		run.Phrase = phrase.New("You can still answer this: %s", asked)
	case end.Outcome != "":
		run.State, run.Phrase = State(end.Outcome), end.Phrase.Or(end.Text)
	}
	return run
}

func question(card event.Card) phrase.Phrase {
	if card.Action == nil {
		return card.Phrase.Or(card.Text)
	}
	return phrase.Join("\n", phrase.Verbatim(card.Action.Tool+" "+card.Action.Target), card.Phrase.Or(card.Text))
}

// report records a run's new state and passes it on. Only the first report of an
// end counts, so that of two servers one sends the message.
func (s *Runner) report(id string, now Run) {
	var told Automation
	err := s.update(id, func(a *Automation) error {
		run := a.Find(func(run Run) bool { return run.Conversation == now.Conversation })
		if run == nil || !run.State.Live() {
			return errUnchanged
		}
		run.become(now)
		now, told = *run, *a
		return nil
	})
	if err == nil && now.State != Running {
		s.tell(&told, now)
	} else if err != nil && !errors.Is(err, errUnchanged) && !errors.Is(err, refusal.NotFound) {
		s.shared.Logger.Error("a run cannot be recorded", "automation", id, "error", err)
	}
}

// tell calls the outgoing webhook, and keeps a failure for the page to show.
func (s *Runner) tell(a *Automation, run Run) {
	failure := a.Tell(s.shared.Life, run)
	if failure == nil {
		return
	}
	s.shared.Logger.Warn("a notification was not delivered", "automation", a.ID, "error", failure)
	// The line above is all that is left if this cannot be saved.
	_ = s.update(a.ID, func(a *Automation) error {
		if kept := a.Find(func(kept Run) bool { return kept.Time.Equal(run.Time) }); kept != nil {
			kept.Undelivered, kept.UndeliveredPhrase = failure.Error(), phrase.Of(failure)
		}
		return nil
	})
}
