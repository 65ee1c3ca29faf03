package turn

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"reasonix/agent"
	"reasonix/agent/conversation/team"
	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/providers/phrase"
)

// A server goes on with a turn that a restart broke off, if something waits on it and that
// repeats no side effect. Such a turn is left open at a shutdown, as a crash leaves it, so
// that one reading of the log decides in both cases.

const codeResumed = "resumed"

// maxFruitless is how often a turn is taken up with no reply in between. More would keep a
// server down whose crash the turn itself brings about.
const maxFruitless = 3

// Breakpoint is where the open turn of a log stands.
type Breakpoint struct {
	// Messages are those that the model has yet to take in.
	Messages []event.User
	// begun is set once the first request has been prepared for.
	begun bool
	// cards wait for approval of calls that have not started.
	cards []event.Card
}

// Resumable reports whether the open turn can go on by itself, and from where.
func (p Parts) Resumable() (at Breakpoint, ok bool) {
	v := p.Log.View()
	if v.Open == 0 || p.Log.Header.Parent != "" || p.Log.Meta().Asking {
		return at, false
	}
	events, fruitless := p.Log.Since(v.Open-1), 0
	for _, e := range events {
		switch e := e.Payload.(type) {
		case event.User:
			if e.Code == CodeDelegate || e.Code == CodeTry {
				return at, false
			}
			at.Messages = append(at.Messages, e)
		case event.Assistant:
			if at.Messages, at.begun = nil, true; !e.Partial {
				fruitless = 0
			}
		case event.Routed, event.GoalSet:
			at.begun = true
		case event.Notice:
			if e.Code == codeResumed {
				fruitless++
			}
		}
	}
	if unanswered := agent.Interrupted(events); len(unanswered) > 0 {
		// Calls start in order, and only those that change nothing run side by side. So if
		// one still waits for leave, no other without a result has changed anything.
		at.cards = slices.DeleteFunc(waitingApprovals(events), func(card event.Card) bool {
			return !slices.ContainsFunc(unanswered, func(r event.ToolResult) bool { return r.Call == card.Call })
		})
		return at, len(at.cards) > 0
	}
	queued := len(v.Queue) > 0 || slices.ContainsFunc(at.Messages, func(m event.User) bool { return m.ID != "" })
	return at, (queued || v.Settings.Mode == event.ModeGoal) && fruitless < maxFruitless && !team.Planning(events)
}

// waitingApprovals lists the cards that were stored, and neither answered nor withdrawn.
func waitingApprovals(events []event.Event) (cards []event.Card) {
	for _, e := range events {
		var settled string
		switch e := e.Payload.(type) {
		case event.Asked:
			if e.Card.Kind.Approves() {
				cards = append(cards, e.Card)
			}
		case event.Decided:
			settled = e.Card.ID
		case event.Withdrawn:
			settled = e.ID
		}
		cards = slices.DeleteFunc(cards, func(card event.Card) bool { return card.ID == settled })
	}
	return cards
}

// lasts reports whether the turn is one that a restart may take up.
func (t *Turn) lasts() bool { return t.Resumes && t.role == nil }

// parks reports whether a call that has just ended is to be left without a result, because
// a shutdown found it waiting on its card. It notes any other that may have been cut short.
func (t *Turn) parks(k *call, request providers.ToolCall) bool {
	if !t.lasts() || !errors.Is(t.Cause(), ErrShutdown) {
		return false
	}
	if slices.ContainsFunc(waitingApprovals(t.Log.Since(t.ID)), func(card event.Card) bool { return card.Call == k.ID }) {
		return true
	}
	k.mu.Lock()
	acting := k.acting
	k.mu.Unlock()
	if acting || !t.ReadOnly(request) {
		t.cut.Store(true)
	}
	return false
}

// suspends reports whether a turn that has ended is to stay open for the next server.
func (t *Turn) suspends(end event.TurnEnd) bool {
	if end.Outcome != event.Interrupted || !t.lasts() || t.cut.Load() {
		return false
	}
	_, ok := t.Resumable()
	return ok
}

// Resume is the work of a turn that goes on from a breakpoint.
func (at Breakpoint) Resume(t *Turn) error {
	payloads := []event.Payload{
		event.NewNotice(event.Info, codeResumed, phrase.New("Reasonix was restarted, and carries on.")),
		event.Note{Code: codeResumed, Text: "Reasonix was restarted, which ended any background job. Carry on from where you were."},
	}
	var asked []string
	for _, card := range at.cards {
		// If a rule has come to allow the call, it starts without another card.
		payloads, asked = append(payloads, event.Withdrawn{ID: card.ID}), append(asked, card.Call)
	}
	if err := cmp.Or(t.Log.Append(payloads...), t.Log.Sync()); err != nil {
		return err
	}
	if !at.begun {
		return t.Answer()
	}
	t.startSurvey()
	return t.team.Resume(t.Log.Since(t.ID), resumed{t.agent, asked}, t.agent).Run(t.ctx)
}

// resumed runs the loop from the calls that were asked about.
type resumed struct {
	agent *agent.Agent
	asked []string
}

func (r resumed) Run(ctx context.Context) error { return r.agent.Resume(ctx, r.asked) }
