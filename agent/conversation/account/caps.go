package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"reasonix/agent"
	"reasonix/agent/gate"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace/config"
	"reasonix/providers/phrase"
)

// ErrDeclined says that a person chose not to spend more.
var ErrDeclined = errors.New("no more is to be spent")

// Asker puts a card to a person.
type Asker func(context.Context, event.Card) (event.Answer, error)

// CheckCaps pauses at a cap and asks. Each yes allows as much again.
func (a *Account) CheckCaps(ctx context.Context, caps config.Spending, ask Asker) error {
	if a.payer != nil {
		return a.payer.CheckCaps(ctx, caps, ask)
	}
	settings, totals := a.Log.Settings(), a.Log.Meta().Totals
	limit := cmp.Or(settings.CapUSD, caps.ConversationUSD)
	if (limit > 0 || caps.DayUSD > 0) && totals.Unpriced > 0 {
		a.Log.Notice(event.Warning, "cap", phrase.New("The price of this model is unknown, so its requests do not count towards the spending caps. Give it a price in the settings."))
	}
	if limit > 0 && totals.CostUSD >= max(limit, settings.AllowedUSD) {
		reached := phrase.New("This conversation has cost %s, which reaches the cap of %s", Dollars(totals.CostUSD), Dollars(limit))
		if err := askToSpend(ctx, ask, reached, limit, "spending.conversation_usd"); err != nil {
			return err
		}
		if err := a.Log.Adjust(func(s *event.Settings) error { s.AllowedUSD = totals.CostUSD + limit; return nil }); err != nil {
			return err
		}
	}
	if caps.DayUSD == 0 {
		return nil
	}
	now := time.Now()
	spent, err := a.Ledger.SpentToday(now)
	if err != nil {
		return phrase.Errorf("the daily cap cannot be checked: %w", err)
	}
	if spent < max(caps.DayUSD, a.Ledger.Allowed(now)) {
		return nil
	}
	reached := phrase.New("Today's work has cost %s, which reaches the cap of %s", Dollars(spent), Dollars(caps.DayUSD))
	if err := askToSpend(ctx, ask, reached, caps.DayUSD, "spending.day_usd"); err != nil {
		return err
	}
	a.Ledger.Allow(now, spent+caps.DayUSD)
	return nil
}

func askToSpend(ctx context.Context, ask Asker, reached phrase.Phrase, limit float64, key string) error {
	question := phrase.New("%s. Carry on for another %s?", reached, Dollars(limit))
	answer, err := ask(ctx, event.Card{Kind: event.CardSpend, Text: question.String(), Phrase: question})
	switch {
	case errors.Is(err, gate.ErrUnattended):
		return &agent.Halt{Code: "cap", Says: phrase.New("%s; raise %s to carry on", reached, key)}
	case err == nil && answer.Decision == event.Deny:
		return ErrDeclined
	}
	return err
}

// Dollars writes an amount with the digits that its size calls for.
func Dollars(usd float64) string {
	if usd > 0 && usd < 0.1 {
		return fmt.Sprintf("$%.4f", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}
