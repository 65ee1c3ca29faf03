package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"reasonix/agent"
	"reasonix/agent/conversation/team"
	"reasonix/agent/log/event"
	"reasonix/agent/log/usage"
	"reasonix/providers/phrase"
)

// allowance is how far a person has let one day's spending go past its cap. It
// lasts as long as the process.
type allowance struct {
	day string
	usd float64
}

// Usage rolls up the ledger of every request made with this home.
func (h *Host) Usage() (*usage.Report, error) { return h.ledger.Report(time.Now()) }

// checkSpending pauses at a cap and asks. Each yes allows as much again.
func (c *Conversation) checkSpending(ctx context.Context, t *turn) error {
	root, h, caps := c.root(), c.host, t.setup.cfg.Spending
	// Subagents that reach a cap together put one question, not one each.
	asking := t.kit.top.kit.spending
	select {
	case asking <- struct{}{}:
		defer func() { <-asking }()
	case <-ctx.Done():
		return ctx.Err()
	}
	settings, totals := root.settings(), root.log.Meta().Totals
	limit := cmp.Or(settings.CapUSD, caps.ConversationUSD)
	if (limit > 0 || caps.DayUSD > 0) && totals.Unpriced > 0 {
		root.notice(event.Warning, "cap", "The price of this model is unknown, so its requests do not count towards the spending caps. Give it a price in the settings.")
	}
	if limit > 0 && totals.CostUSD >= max(limit, settings.AllowedUSD) {
		if err := c.askToSpend(ctx, "This conversation has cost", totals.CostUSD, limit, "spending.conversation_usd"); err != nil {
			return err
		}
		if err := root.adjust(func(s *event.Settings) { s.AllowedUSD = totals.CostUSD + limit }); err != nil {
			return err
		}
	}
	if caps.DayUSD == 0 {
		return nil
	}
	spent, err := h.ledger.SpentToday(time.Now())
	if err != nil {
		return fmt.Errorf("the daily cap cannot be checked: %w", err)
	}
	today := time.Now().Format(time.DateOnly)
	h.mu.Lock()
	allowed := h.allowance
	h.mu.Unlock()
	if spent < caps.DayUSD || allowed.day == today && spent < allowed.usd {
		return nil
	}
	if err := c.askToSpend(ctx, "Today's work has cost", spent, caps.DayUSD, "spending.day_usd"); err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.allowance = allowance{today, spent + caps.DayUSD}
	return nil
}

func (c *Conversation) askToSpend(ctx context.Context, what string, spent, limit float64, key string) error {
	reached := fmt.Sprintf("%s %s, which reaches the cap of %s", what, dollars(spent), dollars(limit))
	answer, err := c.raise(ctx, &pendingCard{Card: event.Card{Kind: event.CardSpend, Text: fmt.Sprintf("%s. Carry on for another %s?", reached, dollars(limit))}})
	switch {
	case errors.Is(err, team.ErrUnattended):
		return &agent.Halt{Code: "cap", Says: phrase.Verbatim(fmt.Sprintf("%s; raise %s to carry on", reached, key))}
	case err == nil && answer.Decision == event.Deny:
		c.root().Cancel()
		return errStopped
	}
	return err
}

func dollars(usd float64) string {
	if usd > 0 && usd < 0.1 {
		return fmt.Sprintf("$%.4f", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}
