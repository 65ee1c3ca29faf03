package turn

import (
	"context"
	"errors"

	"reasonix/agent"
	"reasonix/agent/conversation/account"
	"reasonix/agent/conversation/citation"
	"reasonix/agent/conversation/team"
	"reasonix/agent/log/event"
	"reasonix/providers"
)

// A Turn is the agent.Host of its loop.

// BeforeStep checks the caps, tells the model what has changed, and lets queued
// messages join.
func (t *Turn) BeforeStep(ctx context.Context) error {
	if err := t.team.BeforeStep(); err != nil {
		return err
	}
	if err := t.checkCaps(ctx); err != nil {
		return err
	}
	t.agent.Sample = t.sampler()
	t.reportServers()
	news := append(StandingNotes(t.Log, t.Workspace), t.toolsNote()...)
	joined, err := t.Log.Deliver(func(queued []event.User) []event.Payload {
		for _, message := range queued {
			message.Joined = true
			news = append(news, message)
		}
		return news
	})
	for _, message := range append(t.fresh, joined...) {
		if err == nil {
			err = t.expand(ctx, message)
		}
	}
	t.fresh = nil
	return err
}

func (t *Turn) checkCaps(ctx context.Context) error {
	// Subagents that reach a cap together put one question, not one each.
	select {
	case t.top.spending <- struct{}{}:
		defer func() { <-t.top.spending }()
	case <-ctx.Done():
		return ctx.Err()
	}
	err := t.Account.CheckCaps(ctx, t.setup.Config.Spending, func(ctx context.Context, card event.Card) (event.Answer, error) {
		return t.Ask(ctx, nil, card)
	})
	if errors.Is(err, account.ErrDeclined) {
		t.top.Cancel(ErrStopped)
		return ErrStopped
	}
	return err
}

// sampler returns how a step's reply is to be got, or nil for the plain way.
func (t *Turn) sampler() func(context.Context, agent.Model, providers.Request) (*agent.Reply, error) {
	n := t.Settings().Branch
	if n < 2 {
		return nil
	}
	return func(ctx context.Context, model agent.Model, req providers.Request) (*agent.Reply, error) {
		reply, err := team.BestOf{N: n, Agent: t.agent, Record: t.Log.Append, Bill: t.Bill}.Sample(ctx, model, req)
		if err == nil && reply.Text != "" {
			t.Log.Broadcast(event.Delta{Text: reply.Text})
		}
		return reply, err
	}
}

// Model is the model to ask now.
func (t *Turn) Model() (agent.Model, error) { return t.Account.Model(t.setup.Config) }

// Bill records a request.
func (t *Turn) Bill(request event.Request) error { return t.Account.Bill(request) }

// Cite checks a reply's citations.
func (t *Turn) Cite(text string) []event.Citation {
	if text == "" {
		return nil
	}
	return citation.Check(text, t.reader())
}

// Retrying shows a countdown.
func (t *Turn) Retrying(retry *agent.Retry) { t.show(func() { t.retry = retry }) }
