package ui

import (
	"testing"

	"reasonix/agent/i18n"
	"reasonix/agent/log/event"
)

func TestFigures(t *testing.T) {
	ctx := t.Context()
	chinese := WithViewer(ctx, Viewer{Language: i18n.Chinese})
	for _, c := range [][2]string{
		{Cost(ctx, event.Totals{Requests: 2, Unpriced: 2}), "cost unknown"},
		{Cost(ctx, event.Totals{Requests: 2, Unpriced: 1, CostUSD: 1.5}), "$1.50 + unknown"},
		{Cost(ctx, event.Totals{Requests: 1}), "$0.00"},
		{Dollars(0.0042), "$0.004"},
		{Dollars(0.00001), "<$0.0001"},
		{Count(999), "999"},
		{Count(12_440), "12.4k"},
		{Count(999_999), "1M"},
		{Duration(ctx, 1200), "1.2 s"},
		{Duration(ctx, 125_000), "2 min 5 s"},
		{N(ctx, 1, "1 line", "%d lines"), "1 line"},
		{N(chinese, 1, "1 line", "%d lines"), "1 行"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
