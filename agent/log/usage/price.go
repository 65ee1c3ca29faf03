// Package usage prices requests and keeps the ledger of them, usage.jsonl,
// which holds counts and costs but never content.
package usage

import (
	"cmp"
	"strings"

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

	// listed is set on a price from the catalogue, which holds for prompts of more than
	// above tokens, up to where the dearer one does.
	listed bool
	above  int
	dearer *Price
}

// yuanPerDollar is about the rate between DeepSeek's own two price lists.
const yuanPerDollar = 6.8

// At is the price of a request with a prompt of so many tokens.
func (p *Price) At(prompt int) *Price {
	for p != nil && p.dearer != nil && prompt > p.dearer.above {
		p = p.dearer
	}
	return p
}

// Known reports whether the price can be told in dollars.
func (p *Price) Known() bool { return p != nil && p.dollars(0) != nil }

// Cost is a request's cost in dollars, or nil when it is unknown. A charge that the
// provider states outranks a list price, but not a configured one.
func (p *Price) Cost(u providers.Usage) *float64 {
	if u.BilledUSD > 0 && (!p.Known() || p.listed) {
		return &u.BilledUSD
	}
	if p = p.At(u.Prompt); p == nil {
		return nil
	}
	plain := max(0, u.Prompt-u.CacheHit-u.CacheWrite)
	return p.dollars(float64(plain)*p.Input + float64(u.CacheHit)*p.CacheHit +
		float64(u.CacheWrite)*p.write() + float64(u.Completion)*p.Output)
}

// Saved is how many more dollars a request's cache hits would have cost as plain
// input, or zero when the price is unknown.
func (p *Price) Saved(u providers.Usage) float64 {
	if p = p.At(u.Prompt); p == nil {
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
	return *(&Price{CacheHit: 0.30, Input: 3, CacheWrite: 3.75, Output: 15}).Cost(u)
}

func (p *Price) write() float64 { return cmp.Or(p.CacheWrite, p.Input) }

func (p *Price) free() bool { return p.CacheHit+p.Input+p.CacheWrite+p.Output == 0 }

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
