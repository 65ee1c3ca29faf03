// Package usage prices requests and keeps the ledger of them, usage.jsonl,
// which holds counts and costs but never content.
package usage

import (
	"cmp"
	"strings"
	"time"

	"reasonix/providers"
)

// Price is what a million tokens cost. A nil *Price is an unknown one, and the
// zero Price is a free model.
type Price struct {
	CacheHit float64
	Input    float64
	// CacheWrite is for input that is stored in the cache; zero means Input.
	CacheWrite float64
	Output     float64
	// Currency is dollars when empty. Yuan are converted at yuanPerDollar; a
	// price in any other currency is unknown.
	Currency string
}

// yuanPerDollar is about the rate between DeepSeek's own two price lists.
const yuanPerDollar = 6.8

// PriceOf returns the configured price if there is one, and else the list price
// at that time of a model, named without its provider. It is nil when unknown.
func PriceOf(model string, configured *Price, at time.Time) *Price {
	if configured != nil {
		return configured
	}
	return listPrice(model, at)
}

// Cost is a request's cost in dollars, or nil when it is unknown. That includes
// a paid request whose provider reported no usage. With no price, it is the
// charge that the provider stated, if any.
func (p *Price) Cost(u providers.Usage) *float64 {
	if p == nil && u.BilledUSD > 0 {
		return &u.BilledUSD
	}
	if p == nil || u == (providers.Usage{}) && !p.free() {
		return nil
	}
	plain := max(0, u.Prompt-u.CacheHit-u.CacheWrite)
	return p.dollars(float64(plain)*p.Input + float64(u.CacheHit)*p.CacheHit +
		float64(u.CacheWrite)*p.write() + float64(u.Completion)*p.Output)
}

// Saved is how many more dollars a request's cache hits would have cost as plain
// input, or zero when the price is unknown.
func (p *Price) Saved(u providers.Usage) float64 {
	if p == nil {
		return 0
	}
	return *cmp.Or(p.dollars(float64(u.CacheHit)*max(0, p.Input-p.CacheHit)), new(0.0))
}

// MissCost is how many more dollars it cost to cache tokens again than to hit
// on them, or nil when the price is unknown.
func (p *Price) MissCost(tokens int) *float64 {
	if p == nil {
		return nil
	}
	return p.dollars(float64(tokens) * max(0, p.write()-p.CacheHit))
}

// claudeEquivalent is what the same tokens, with the same cache hits, cost in
// dollars on Claude Sonnet 4.6.
func claudeEquivalent(u providers.Usage) float64 {
	return *cmp.Or(claudePrice("sonnet-4-6").Cost(u), new(0.0))
}

func (p *Price) write() float64 { return cmp.Or(p.CacheWrite, p.Input) }

func (p *Price) free() bool { return *p == Price{Currency: p.Currency} }

// dollars converts a sum of tokens times prices.
func (p *Price) dollars(millionths float64) *float64 {
	switch strings.ToUpper(strings.TrimSpace(p.Currency)) {
	case "", "$", "USD", "US$":
		return new(millionths / 1e6)
	case "¥", "￥", "元", "CNY", "RMB", "CNH":
		return new(millionths / 1e6 / yuanPerDollar)
	}
	if p.free() {
		return new(0.0)
	}
	return nil
}
