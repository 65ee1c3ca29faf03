// Package account buys a conversation's requests: it finds the model, bills each
// request to the log and the ledger, and holds the work to the spending caps.
package account

import (
	"context"
	"strings"
	"time"

	"reasonix/agent"
	"reasonix/agent/conversation/journal"
	"reasonix/agent/gate"
	"reasonix/agent/log/event"
	"reasonix/agent/log/usage"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/config"
	"reasonix/providers"
	"reasonix/providers/phrase"
)

// Account is one conversation's.
type Account struct {
	Log    *journal.Journal
	Home   *workspace.Home
	Ledger *usage.Ledger
	// Counted hears of each request that goes into the ledger.
	Counted func(event.Request)

	// payer is the account of a subagent's parent, which takes its requests as purpose.
	payer   *Account
	purpose event.Purpose
}

// PaidBy returns the account for a subagent's work. The parent pays, so that its
// totals and its cap cover all that it set off.
func (a Account) PaidBy(parent *Account, purpose event.Purpose) *Account {
	a.payer, a.purpose = parent, purpose
	return &a
}

// Model is the conversation's model, ready to be asked.
func (a *Account) Model(terms *Terms) (agent.Model, error) {
	cfg := terms.first
	m, err := a.Log.Model(cfg)
	if err == nil {
		err = cfg.CheckKey(m)
	}
	if err != nil {
		return agent.Model{}, &providers.Error{Fault: providers.FaultAuth, Says: phrase.Of(err)}
	}
	model := terms.priced(m)
	model.Window, model.Effort, model.Temperature = m.ContextWindow, m.Effort, cfg.Agent.Temperature
	model.Provider, err = a.Home.Client(m)
	return model, err
}

// Bill records a request in the conversation and the ledger.
func (a *Account) Bill(request event.Request) error {
	if err := a.Log.Append(event.Billed{Request: request}); err != nil {
		return err
	}
	if a.payer != nil {
		request.Purpose = a.purpose
		return a.payer.Bill(request)
	}
	a.Counted(request)
	if err := a.Ledger.Append(time.Now(), a.Log.Header.ID, request); err != nil {
		a.Log.Notice(event.Warning, "usage", phrase.New("Usage is not being recorded: %v", err))
	}
	return nil
}

// Aside asks the conversation's model a question that is no part of it. Such a
// question is not worth a card, so at a cap it fails.
func (a *Account) Aside(ctx context.Context, cfg *config.Config, purpose event.Purpose, system, question string) (string, error) {
	payer := unattended{a, NewTerms(cfg, func() (*config.Config, error) { return cfg, nil })}
	model, err := a.Model(payer.terms)
	if err != nil {
		return "", err
	}
	answer, err := agent.Ask(ctx, payer, model, purpose, system, question)
	return strings.TrimSpace(answer), err
}

// unattended is an agent.Payer with nobody to ask.
type unattended struct {
	*Account
	terms *Terms
}

func (u unattended) Afford(ctx context.Context, model agent.Model) error {
	return u.CheckCaps(ctx, u.terms, model, func(context.Context, event.Card) (event.Answer, error) { return event.Answer{}, gate.ErrUnattended })
}
