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
	"reasonix/providers/phrase"
)

// ErrDeclined says that a person chose not to spend more.
var ErrDeclined = errors.New("no more is to be spent")

// Asker puts a card to a person.
type Asker func(context.Context, event.Card) (event.Answer, error)

// CheckCaps comes before a request to a model. It pauses at a cap and asks, and each
// yes allows as much again. It says so if the caps cannot count that model.
func (a *Account) CheckCaps(ctx context.Context, terms *Terms, model agent.Model, ask Asker) error {
	if a.payer != nil {
		return a.payer.CheckCaps(ctx, terms, model, ask)
	}
	view, totals, caps := a.Log.View(), a.Log.Meta().Totals, terms.caps()
	limit := cmp.Or(view.Settings.CapUSD, caps.ConversationUSD)
	goalCapped := terms.first.Agent.GoalMaxUSD > 0 && view.Goal != nil && view.Goal.Status == event.GoalActive
	switch {
	case limit == 0 && caps.DayUSD == 0 && !goalCapped:
	case !model.Price.Known() && !model.StatesCharges:
		a.Log.Notice(event.Warning, "cap", phrase.New("The spending caps cannot hold for %s, whose price in dollars is unknown. Give it a price in the settings, or 0 if it is free.", model.Ref))
	case totals.Unpriced > 0:
		a.Log.Notice(event.Warning, "cap", phrase.New("Some requests of this conversation had no price, and do not count towards the spending caps."))
	}
	allowed := limit
	if limit >= view.Settings.AllowedUnderUSD {
		allowed = max(limit, view.Settings.AllowedUSD)
	}
	if limit > 0 && totals.CostUSD >= allowed {
		reached := phrase.New("This conversation has cost %s, which reaches the cap of %s", Dollars(totals.CostUSD), Dollars(limit))
		if err := askToSpend(ctx, ask, reached, limit, "spending.conversation_usd"); err != nil {
			return err
		}
		if err := a.Log.Adjust(func(s *event.Settings) error {
			s.AllowedUSD, s.AllowedUnderUSD = totals.CostUSD+limit, limit
			return nil
		}); err != nil {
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
	if spent < a.Ledger.Allowed(now, caps.DayUSD) {
		return nil
	}
	reached := phrase.New("Today's work has cost %s, which reaches the cap of %s", Dollars(spent), Dollars(caps.DayUSD))
	if err := askToSpend(ctx, ask, reached, caps.DayUSD, "spending.day_usd"); err != nil {
		return err
	}
	a.Ledger.Allow(now, caps.DayUSD, spent+caps.DayUSD)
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
