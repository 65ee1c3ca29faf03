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

// Report reads the whole ledger. Days are those of now's time zone.
func (l *Ledger) Report(now time.Time) (*Report, error) {
	today := midnight(now)
	since := func(days int) int64 { return today.AddDate(0, 0, 1-days).UnixMilli() }
	periods := []*rollup{newRollup("today", since(1)), newRollup("week", since(7)), newRollup("month", since(monthDays)), newRollup("all-time", 0)}
	report, days, tomorrow := &Report{}, groups{}, since(0)
	err := l.each(&report.Skipped, func(r *record) bool {
		days.add(time.UnixMilli(r.Millis).In(now.Location()).Format(time.DateOnly), r)
		for _, p := range periods {
			// A line from a clock that ran ahead counts only for all-time.
			if p.from == 0 || p.from <= r.Millis && r.Millis < tomorrow {
				p.add(r)
			}
		}
		return true
	})
	if err != nil {
		return nil, phrase.Errorf("read usage: %w", err)
	}
	for _, p := range periods {
		report.Periods = append(report.Periods, Period{p.name, p.totals, p.models.ranked(), p.sessions.ranked()})
	}
	for i := range monthDays {
		date := today.AddDate(0, 0, i+1-monthDays).Format(time.DateOnly)
		report.Days = append(report.Days, Group{date, days[date]})
	}
	return report, nil
}

func (l *Ledger) each(skipped *Skipped, visit func(*record) bool) error {
	f, err := os.Open(l.path)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	_, err = scan(f, skipped, visit)
	return err
}

// rollup is a Period in the making.
type rollup struct {
	name             string
	from             int64
	totals           Totals
	models, sessions groups
}

func newRollup(name string, from int64) *rollup {
	return &rollup{name: name, from: from, models: groups{}, sessions: groups{}}
}

func (p *rollup) add(r *record) {
	p.totals.add(r)
	p.models.add(r.Model, r)
	p.sessions.add(r.Session, r)
}

type groups map[string]Totals

func (g groups) add(name string, r *record) {
	totals := g[name]
	totals.add(r)
	g[name] = totals
}

func (g groups) ranked() []Group {
	list := make([]Group, 0, len(g))
	for name, totals := range g {
		list = append(list, Group{name, totals})
	}
	slices.SortFunc(list, func(a, b Group) int {
		return cmp.Or(cmp.Compare(b.CostUSD, a.CostUSD), cmp.Compare(b.Prompt, a.Prompt), cmp.Compare(a.Name, b.Name))
	})
	return list
}
