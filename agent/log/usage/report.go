package usage

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"time"

	"reasonix/agent/log/event"
	"reasonix/providers/phrase"
)

// Totals sums requests, with what they would have cost on Claude.
type Totals struct {
	event.Totals
	ClaudeUSD float64 `json:"claudeEquivUsd"`
}

func (t *Totals) add(r *record) {
	t.Add(r.request())
	t.ClaudeUSD += r.Claude
}

func (t *Totals) merge(other Totals) {
	t.Requests += other.Requests
	t.Prompt += other.Prompt
	t.Completion += other.Completion
	t.CacheHit += other.CacheHit
	t.CostUSD += other.CostUSD
	t.SavedUSD += other.SavedUSD
	t.Unpriced += other.Unpriced
	t.ClaudeUSD += other.ClaudeUSD
}

// Group is the totals of one model, conversation or day.
type Group struct {
	// Name is "provider/model", a conversation's id, or a date like 2026-01-31.
	Name string `json:"name"`
	Totals
}

// Period is a stretch of time up to the end of today.
type Period struct {
	// Name is "today", "week" (7 days), "month" (30 days) or "all-time".
	Name string `json:"name"`
	Totals
	// Models and Sessions have the dearest first.
	Models   []Group `json:"models"`
	Sessions []Group `json:"sessions"`
}

// Report is the ledger rolled up.
type Report struct {
	// Periods are today, week, month and all-time, in that order.
	Periods []Period `json:"periods"`
	// Days has each of the last 30, idle ones too, oldest first.
	Days    []Group `json:"days"`
	Skipped Skipped `json:"skipped"`
}

const monthDays = 30

// Report sums up the whole ledger. Days are those of now's time zone.
func (l *Ledger) Report(now time.Time) (*Report, error) {
	// From noon, adding days never meets an hour that a change of the clocks has skipped.
	noon := midnight(now).Add(12 * time.Hour)
	since := func(days int) time.Time { return midnight(noon.AddDate(0, 0, 1-days)) }
	d := &digest{}
	f, err := os.Open(l.path)
	if err == nil {
		defer f.Close()
		d, err = l.digest(f, since(monthDays))
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, phrase.Errorf("read usage: %w", err)
	}
	// A line from a clock that ran ahead counts only for all-time.
	report, names, running := &Report{Skipped: d.Skipped}, map[int]string{1: "today", 7: "week", monthDays: "month"}, sums{}
	for days := 1; days <= monthDays; days++ {
		day := *d.dayOf(since(days).UnixMilli(), now.Location())
		report.Days = append(report.Days, Group{since(days).Format(time.DateOnly), day.Totals})
		if running.merge(day); names[days] != "" {
			report.Periods = append(report.Periods, running.period(names[days]))
		}
	}
	slices.Reverse(report.Days)
	report.Periods = append(report.Periods, d.AllTime.period("all-time"))
	return report, nil
}

func (s sums) period(name string) Period {
	return Period{name, s.Totals, s.Models.ranked(), s.Sessions.ranked()}
}

func (g groups) ranked() []Group {
	list := append([]Group{}, g.List...)
	slices.SortFunc(list, func(a, b Group) int {
		return cmp.Or(cmp.Compare(b.CostUSD, a.CostUSD), cmp.Compare(b.Prompt, a.Prompt), cmp.Compare(a.Name, b.Name))
	})
	return list
}
