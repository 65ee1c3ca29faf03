package gate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace/permission"
	"reasonix/providers/phrase"
	"reasonix/tools"
)

var (
	// ErrUnattended is the answer to a card when no person can give one.
	ErrUnattended = phrase.Errorf("nobody is here to answer")
	// ErrGone is the error for an answer to a card that does not wait.
	ErrGone = refusal.Conflict.Errorf("this card is no longer waiting: it was answered or stopped")
)

// pending is a card that waits.
type pending struct {
	event.Card
	// request is what an approval asks about, and overtaken says that its preset was no
	// longer in force when the answer came.
	request   Request
	overtaken bool
	// grant is what "for this session" would allow.
	grant *permission.Grant
	// answer is closed without a value when the card is withdrawn.
	answer chan event.Answer
}

// Ask shows a card and waits for its answer. Nothing but a person ever answers one.
func (g *Gate) Ask(ctx context.Context, card event.Card) (event.Answer, error) {
	return g.raise(ctx, &pending{Card: card})
}

func (g *Gate) raise(ctx context.Context, card *pending) (event.Answer, error) {
	if !g.attended {
		return event.Answer{}, ErrUnattended
	}
	if err := g.show(card); err != nil {
		return event.Answer{}, err
	}
	select {
	case answer, ok := <-card.answer:
		if !ok && card.request.Lasting {
			// The call may now start, and the log must not go on saying that it has not.
			return answer, cmp.Or(g.record.Append(event.Withdrawn{ID: card.ID}), tools.ErrStale)
		} else if !ok {
			return answer, tools.ErrStale
		}
		return answer, nil
	case <-ctx.Done():
		g.mu.Lock()
		defer g.mu.Unlock()
		g.remove(func(other *pending) bool { return other == card })
		return event.Answer{}, ctx.Err()
	}
}

func (g *Gate) show(card *pending) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if card.Kind.Approves() && card.Revision != g.revision {
		return tools.ErrStale
	}
	card.ID, card.Revision, card.answer = cmp.Or(card.ID, event.NewID()), g.revision, make(chan event.Answer, 1)
	// These two can still be answered after a restart, unless a subagent asks.
	if card.request.Lasting || card.From == "" && (card.Kind == event.CardPlan || card.Kind == event.CardQuestion) {
		if err := g.record.Append(event.Asked{Card: card.Card}); err != nil {
			return err
		}
	}
	g.cards = append(g.cards, card)
	g.changed(true)
	return nil
}

// Check says why an answer does not suit a card, if it does not.
func Check(card event.Card, answer event.Answer) error {
	switch {
	case !slices.Contains([]event.Decision{event.Once, event.Session, event.Deny}, answer.Decision):
		return refusal.Invalid.Errorf("the decision %q is unknown; use once, session or deny", answer.Decision)
	case card.ID == "":
		return ErrGone
	case answer.Revision != card.Revision:
		return refusal.Conflict.Errorf("the permissions have changed since this card was shown; look at it again")
	case card.Kind == event.CardQuestion && answer.Decision != event.Deny && strings.TrimSpace(answer.Text) == "":
		return refusal.Invalid.Errorf("the answer is empty; send its text, or deny to skip the question")
	}
	return nil
}

// Answer replies to a card.
func (g *Gate) Answer(id string, answer event.Answer) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	card := &pending{}
	if i := slices.IndexFunc(g.cards, func(card *pending) bool { return card.ID == id }); i >= 0 {
		card = g.cards[i]
	}
	if err := Check(card.Card, answer); err != nil {
		return err
	}
	if answer.Decision == event.Session && card.grant == nil {
		answer.Decision = event.Once
	}
	// What a person types into a server's form may be a secret, and stays out of the log.
	recorded := answer
	recorded.Values = nil
	if err := g.record.Append(event.Decided{Card: card.Card, Answer: recorded}); err != nil {
		return err
	}
	card.overtaken = card.request.Preset != g.preset
	card.answer <- answer
	if answer.Decision == event.Session {
		says := card.grant.Phrase()
		g.grants = append(g.grants, Grant{event.NewID(), card.grant.Scope(), says.String(), says, *card.grant})
		defer g.withdrawGranted()
	}
	g.remove(func(other *pending) bool { return other == card })
	return nil
}

// withdrawGranted lets the waiting calls that grants now cover go on. Each is judged by the
// preset that raised its card, so that a wider one has no part in it. It needs mu.
func (g *Gate) withdrawGranted() {
	grants := g.granted()
	g.remove(func(card *pending) bool {
		r := card.request
		covered := r.Policy != nil && r.Policy.Decide(r.Action, r.Preset, grants).Decision == permission.Allow
		if covered {
			close(card.answer)
		}
		return covered
	})
}

// advance starts a new revision. The waiting approvals stay, and take only an answer
// from someone who has seen it. It needs mu.
func (g *Gate) advance() {
	g.revision++
	for _, card := range g.cards {
		if card.Kind.Approves() {
			card.Revision = g.revision
		}
	}
	g.changed(len(g.cards) > 0)
}

// remove needs mu.
func (g *Gate) remove(which func(*pending) bool) {
	g.cards = slices.DeleteFunc(g.cards, which)
	g.changed(len(g.cards) > 0)
}
