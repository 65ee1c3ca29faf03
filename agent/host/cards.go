package host

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"reasonix/agent/conversation/team"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace/permission"
	"reasonix/tools"
)

// pendingCard is a card that waits. Subagents' cards wait in their parent.
type pendingCard struct {
	event.Card
	grant *permission.Grant
	// answer is closed without a value when the card is withdrawn.
	answer chan event.Answer
}

func (k *call) fill(ctx context.Context, form tools.Form) (tools.FormAnswer, error) {
	answer, err := k.raise(ctx, &pendingCard{Card: event.Card{Kind: event.CardForm, From: form.From, Text: form.Text, Schema: form.Schema, URL: form.URL}})
	return tools.FormAnswer{Accepted: err == nil && answer.Decision != event.Deny, Text: answer.Text, Values: answer.Values}, err
}

func (k *call) raise(ctx context.Context, card *pendingCard) (event.Answer, error) {
	card.Call = k.ID
	if card.Kind == event.CardApproval {
		card.ID = k.card
	}
	began := now()
	answer, err := k.conversation.raise(ctx, card)
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.Waited.Add(now() - began); err == nil && card.Kind == event.CardApproval {
		// A second tab's late answer to this card must not answer the call's next one.
		k.card = newID()
	}
	return answer, err
}

func newID() string { return strings.ToLower(rand.Text()[:12]) }

// raise shows a card and waits for its answer. Nothing else ever answers one.
func (c *Conversation) raise(ctx context.Context, card *pendingCard) (event.Answer, error) {
	if !c.host.opts.Interactive {
		return event.Answer{}, team.ErrUnattended
	}
	c.mu.Lock()
	if c.role != nil && card.From == "" {
		card.From = c.role.Name
	}
	c.mu.Unlock()
	if card.ID == "" {
		card.ID = newID()
	}
	card.answer = make(chan event.Answer, 1)

	root := c.root()
	root.mu.Lock()
	revision := root.current().settings.Revision
	if card.Kind == event.CardApproval && card.Revision != revision {
		root.mu.Unlock()
		return event.Answer{}, tools.ErrStale
	}
	card.Revision = revision
	if c == root && (card.Kind == event.CardPlan || card.Kind == event.CardQuestion) {
		if err := c.log.Append(event.Asked{Card: card.Card}); err != nil {
			root.mu.Unlock()
			return event.Answer{}, err
		}
	}
	root.cards = append(root.cards, card)
	root.changed()
	root.mu.Unlock()

	select {
	case answer, ok := <-card.answer:
		if !ok {
			return answer, tools.ErrStale
		}
		return answer, nil
	case <-ctx.Done():
		root.update(func() { root.cards = slices.DeleteFunc(root.cards, func(p *pendingCard) bool { return p == card }) })
		return event.Answer{}, ctx.Err()
	}
}

// Answer replies to a card. Answers and changes of preset take the same lock, so
// whichever commits first stands.
func (c *Conversation) Answer(id string, answer event.Answer) error {
	if !slices.Contains([]event.Decision{event.Once, event.Session, event.Deny}, answer.Decision) {
		return failf(ErrInvalid, "the decision %q is unknown; use once, session or deny", answer.Decision)
	}
	c.restoring.Lock()
	defer c.restoring.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	var card *pendingCard
	i := slices.IndexFunc(c.cards, func(p *pendingCard) bool { return p.ID == id })
	if i >= 0 {
		card = c.cards[i]
	} else if left := c.leftCard(); left != nil && left.ID == id {
		card = &pendingCard{Card: *left}
	}
	switch {
	case card == nil:
		return failf(ErrConflict, "this card is no longer waiting: it was answered, stopped or overtaken by a change of permissions")
	case answer.Revision != card.Revision:
		return failf(ErrConflict, "the permissions have changed since this card was shown; look at it again")
	case card.Kind == event.CardQuestion && answer.Decision != event.Deny && strings.TrimSpace(answer.Text) == "":
		return failf(ErrInvalid, "the answer is empty; send its text, or deny to skip the question")
	case i < 0:
		return c.answerLate(card.Card, answer)
	case answer.Decision == event.Session && card.grant == nil:
		answer.Decision = event.Once
	}
	// What a person types into a server's form may be a secret, and stays out of the log.
	recorded := answer
	recorded.Values = nil
	if err := c.log.Append(event.Decided{Card: card.Card, Answer: recorded}); err != nil {
		return err
	}
	c.cards = slices.Delete(c.cards, i, i+1)
	card.answer <- answer
	if answer.Decision == event.Session {
		c.grants = append(c.grants, Grant{newID(), card.grant.Scope(), card.grant.String(), *card.grant})
		c.withdrawApprovals()
	}
	c.changed()
	return nil
}

// withdrawApprovals has the waiting calls judged again, after a change of preset
// or grants. It needs mu.
func (c *Conversation) withdrawApprovals() {
	c.cards = slices.DeleteFunc(c.cards, func(card *pendingCard) bool {
		if card.Kind == event.CardApproval {
			close(card.answer)
		}
		return card.Kind == event.CardApproval
	})
	c.changed()
}
