package i18n

import (
	"testing"

	"reasonix/agent/log/event"
)

func TestFigures(t *testing.T) {
	for _, c := range [][2]string{
		{English.Cost(event.Totals{Requests: 2, Unpriced: 2}), "cost unknown"},
		{English.Cost(event.Totals{Requests: 2, Unpriced: 1, CostUSD: 1.5}), "$1.50 + unknown"},
		{English.Cost(event.Totals{Requests: 1}), "$0.00"},
		{Dollars(0.0042), "$0.004"},
		{Dollars(0.00001), "<$0.0001"},
		{Count(999), "999"},
		{Count(12_440), "12.4k"},
		{Count(999_999), "1M"},
		{English.Duration(1200), "1.2 s"},
		{English.Duration(125_000), "2 min 5 s"},
		{English.N(1, "1 line", "%d lines"), "1 line"},
		{Chinese.N(1, "1 line", "%d lines"), "1 行"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
