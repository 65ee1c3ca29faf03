package turn

import (
	"context"
	"errors"

	"reasonix/agent"
	"reasonix/agent/conversation/account"
	"reasonix/agent/log/event"
)

// A Turn is the agent.Payer of all that it asks.

// Model is the model to ask now.
func (t *Turn) Model() (agent.Model, error) { return t.Account.Model(t.top.terms) }

// Bill records a request.
func (t *Turn) Bill(request event.Request) error { return t.Account.Bill(request) }

// Afford holds a request to the caps.
func (t *Turn) Afford(ctx context.Context, model agent.Model) error {
	// Subagents that reach a cap together put one question, not one each.
	select {
	case t.top.spending <- struct{}{}:
		defer func() { <-t.top.spending }()
	case <-ctx.Done():
		return ctx.Err()
	}
	err := t.Account.CheckCaps(ctx, t.top.terms, model, func(ctx context.Context, card event.Card) (event.Answer, error) {
		return t.Ask(ctx, nil, card)
	})
	if errors.Is(err, account.ErrDeclined) {
		t.top.Cancel(ErrStopped)
		return ErrStopped
	}
	return err
}
