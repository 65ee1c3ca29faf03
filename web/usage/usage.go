// Package usage holds the Usage screen: what requests cost, by period, day, model
// and conversation. Its charts are SVG, drawn on the server.
package usage

import (
	"context"
	"net/url"
	"slices"

	"reasonix/agent/i18n"
	"reasonix/agent/log/usage"
	"reasonix/web/ui"
)

// mostConversations are listed until a person asks for all.
const mostConversations = 15

// View is the screen's data.
type View struct {
	*usage.Report
	// Period names the chosen one of Periods; the week stands in for any other name.
	Period    string
	Workspace string
	// All lists every conversation.
	All bool
	// Titles has the conversations that still exist, by id.
	Titles    map[string]string
	DayCapUSD float64
}

func (v View) chosen() usage.Period {
	if i := slices.IndexFunc(v.Periods, func(p usage.Period) bool { return p.Name == v.Period }); i >= 0 {
		return v.Periods[i]
	}
	return v.Periods[1]
}

func (v View) link(ctx context.Context, period string) string {
	return ui.URL(ctx, "/usage?", url.Values{"workspace": {v.Workspace}, "period": {period}}.Encode())
}

func (v View) conversations() []usage.Group {
	list := v.chosen().Sessions
	if v.All {
		return list
	}
	return list[:min(len(list), mostConversations)]
}

func periodName(ctx context.Context, name string) string {
	switch name {
	case "today":
		return ui.T(ctx, "Today")
	case "week":
		return ui.T(ctx, "Last 7 days")
	case "month":
		return ui.T(ctx, "Last 30 days")
	}
	return ui.T(ctx, "All time")
}

// saved words what the cache saved, which needs a price just as the cost does.
func saved(ctx context.Context, t usage.Totals) string {
	switch {
	case t.Unpriced == 0:
		return i18n.Dollars(t.SavedUSD)
	case t.Unpriced == t.Requests:
		return ui.T(ctx, "unknown")
	}
	return ui.T(ctx, "%s + unknown", i18n.Dollars(t.SavedUSD))
}

// hitRate has no value where nothing was sent, or counted.
func hitRate(t usage.Totals) string {
	if t.Prompt == 0 {
		return "–"
	}
	return i18n.Percent(t.HitRate())
}
