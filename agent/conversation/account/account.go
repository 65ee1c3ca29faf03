// Package account buys a conversation's requests: it finds the model, bills each
// request to the log and the ledger, and holds the work to the spending caps.
package account

import (
	"context"
	"strings"
	"time"

	"reasonix/agent"
	"reasonix/agent/conversation/journal"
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
func (a *Account) Model(cfg *config.Config) (agent.Model, error) {
	m, err := a.Log.Model(cfg)
	if err == nil {
		err = cfg.CheckKey(m)
	}
	if err != nil {
		return agent.Model{}, &providers.Error{Fault: providers.FaultAuth, Says: phrase.Of(err)}
	}
	client, err := a.Home.Client(m)
	return agent.Model{
		Ref: m.Ref, Provider: client, Window: m.ContextWindow, Effort: m.Effort, Temperature: cfg.Agent.Temperature,
		Price: usage.PriceOf(m.Model, (*usage.Price)(m.Price), time.Now()),
	}, err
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

// Aside asks the conversation's model a question that is no part of it.
func (a *Account) Aside(ctx context.Context, cfg *config.Config, purpose event.Purpose, system, question string) (string, error) {
	model, err := a.Model(cfg)
	if err != nil {
		return "", err
	}
	reply, err := agent.Ask(ctx, model, providers.Request{
		System: system, Effort: "off", Messages: []*providers.Message{{Role: providers.RoleUser, Content: question}},
	})
	if err != nil {
		return "", err
	}
	return strings.TrimSpace(reply.Text), a.Bill(model.Account(purpose, reply))
}
