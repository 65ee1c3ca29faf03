package usage

import (
	"fmt"
	"testing"
	"time"

	"reasonix/providers"
)

func shown(dollars *float64) string {
	if dollars == nil {
		return "unknown"
	}
	return fmt.Sprintf("%.6g", *dollars)
}

var (
	millions = providers.Usage{Prompt: 6e6, CacheHit: 3e6, CacheWrite: 2e6, Completion: 1e6}
	peak     = time.Date(2026, 12, 21, 9, 0, 0, 0, time.FixedZone("Beijing", 8*3600)) // a Monday
)

func TestCosts(t *testing.T) {
	for _, test := range []struct {
		model      string
		configured *Price
		at         time.Time
		want       string // cost, saving, and the cost of missing a million tokens
	}{
		{"deepseek-v4-flash", nil, peak, "2.118 0.882 0.294"},
		{"deepseek-v4-flash", nil, peak.Add(-time.Second), "1.059 0.441 0.147"},
		{"deepseek-v4-pro", nil, peak.Add(5 * time.Hour), "8.052 3.828 1.276"},
		{"deepseek-v4-pro", nil, peak.AddDate(0, 0, -1), "4.026 1.914 0.638"},
		{"claude-haiku-4-5-20251001", nil, peak, "8.8 2.7 1.15"},
		{"claude-opus-9", nil, peak, "unknown 0 unknown"},
		{"deepseek-v4-pro", &Price{}, peak, "0 0 0"},
		{"any", &Price{Input: 6.8, Currency: "cny"}, peak, "3 3 1"},
		{"any", &Price{Input: 1, Currency: "EUR"}, peak, "unknown 0 unknown"},
	} {
		p := PriceOf(test.model, test.configured, test.at)
		if got := shown(p.Cost(millions)) + " " + shown(new(p.Saved(millions))) + " " + shown(p.MissCost(1e6)); got != test.want {
			t.Errorf("%s at %v: got %s, want %s", test.model, test.at, got, test.want)
		}
	}
	if got := shown(new(claudeEquivalent(millions))); got != "26.4" {
		t.Errorf("on Claude: %s", got)
	}
}

func TestUnreportedUsageIsNotFree(t *testing.T) {
	if paid, free := (&Price{Input: 1}).Cost(providers.Usage{}), (&Price{}).Cost(providers.Usage{}); paid != nil || shown(free) != "0" {
		t.Errorf("paid %s, free %s", shown(paid), shown(free))
	}
}

func TestAStatedChargeStandsInForAnUnknownPrice(t *testing.T) {
	u := providers.Usage{Prompt: 1e6, BilledUSD: 2}
	if stated, priced := PriceOf("any", nil, peak).Cost(u), (&Price{Input: 1}).Cost(u); shown(stated) != "2" || shown(priced) != "1" {
		t.Errorf("stated %s, priced %s", shown(stated), shown(priced))
	}
}
