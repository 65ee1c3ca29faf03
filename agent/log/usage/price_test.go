package usage

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"reasonix/providers"
	"reasonix/providers/catalogue"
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
		p := cmp.Or(test.configured, ListPrice(catalogue.Find("", test.model), test.at))
		if got := shown(p.Cost(millions)) + " " + shown(new(p.Saved(millions))) + " " + shown(p.MissCost(1e6)); got != test.want {
			t.Errorf("%s at %v: got %s, want %s", test.model, test.at, got, test.want)
		}
	}
	if got := shown(new(claudeEquivalent(millions))); got != "26.4" {
		t.Errorf("on Claude: %s", got)
	}
}

func TestALongPromptIsChargedAtItsTier(t *testing.T) {
	price := ListPrice(catalogue.Model{Prices: []catalogue.Price{{Input: 1}, {Above: 1e6, Input: 2}, {Above: 3e6, Input: 5}}}, peak)
	for prompt, want := range map[int]string{1e6: "1", 2e6: "4", 4e6: "20"} {
		if got := shown(price.Cost(providers.Usage{Prompt: prompt})); got != want {
			t.Errorf("%d tokens cost %s", prompt, got)
		}
	}
}

func TestAStatedChargeOutranksAllButAConfiguredPrice(t *testing.T) {
	for price, want := range map[*Price]string{nil: "2", ListPrice(catalogue.Find("", "deepseek-flash"), peak): "2", {Input: 1}: "1"} {
		if got := shown(price.Cost(providers.Usage{Prompt: 1e6, BilledUSD: 2})); got != want {
			t.Errorf("at %+v: %s", price, got)
		}
	}
}
