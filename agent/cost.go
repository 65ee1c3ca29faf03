package agent

import (
	"reasonix/agent/log/event"
	"reasonix/providers"
)

// Account prices a reply for Host.Bill.
func (m Model) Account(purpose event.Purpose, reply *Reply) event.Request {
	request := event.Request{Purpose: purpose, Model: m.Ref, Usage: *reply.Usage, Estimated: reply.estimated, Millis: reply.Millis}
	request.CostUSD, request.SavedUSD = m.Price.Cost(request.Usage), m.Price.Saved(request.Usage)
	return request
}

// cacheSlack is how many tokens may miss without meaning anything, because
// providers cache in blocks of up to 128 and leave out the last.
const cacheSlack = 256

// cacheWatch follows what the provider's prefix cache should hold.
type cacheWatch struct {
	last *event.Request
	// broken is what has rewritten the prefix since.
	broken event.MissCause
	// hit is whether the last model has ever reported a hit, and steps how often
	// it was asked.
	hit   bool
	steps int
}

func (c *cacheWatch) apply(e event.Event) {
	switch p := e.Payload.(type) {
	case event.Compacted:
		c.broken = event.MissCompacted
	case event.Withheld:
		if c.broken = event.MissCompacted; len(p.Tools) > 0 {
			c.broken = event.MissTools
		}
	case event.Rewound:
		c.broken = event.MissRewound
	case event.Prefix:
		c.broken = event.MissTools
	case event.Billed:
		if p.Request.Purpose != event.ForStep {
			return
		}
		if c.last == nil || c.last.Model != p.Request.Model {
			c.hit, c.steps = false, 0
		}
		c.last, c.broken = new(p.Request), ""
		c.hit = c.hit || p.Request.Usage.CacheHit > 0
		c.steps++
	}
}

// holds guesses how many tokens of the next prompt will hit.
func (c *cacheWatch) holds(model Model) int {
	if c.last == nil || c.last.Model != model.Ref || c.broken != "" || !c.hit {
		return 0
	}
	return c.last.Usage.Prompt
}

// explain says why a step paid again for tokens that had been sent before, or
// returns nil if it did not.
func (c *cacheWatch) explain(model Model, usage *providers.Usage) *event.Miss {
	miss := &event.Miss{Cause: event.MissFirst, Tokens: usage.Prompt - usage.CacheHit}
	if c.last != nil {
		miss.Cause, miss.Tokens = c.cause(model, usage), min(usage.Prompt, c.last.Usage.Prompt)-usage.CacheHit
	}
	if miss.Tokens <= cacheSlack {
		return nil
	}
	miss.CostUSD = model.Price.At(usage.Prompt).MissCost(miss.Tokens)
	return miss
}

func (c *cacheWatch) cause(model Model, usage *providers.Usage) event.MissCause {
	switch {
	case c.last.Model != model.Ref:
		return event.MissModel
	case c.broken != "":
		return c.broken
	case c.last.Effort != model.Effort:
		return event.MissEffort
	case !c.hit && usage.CacheHit == 0 && c.steps > 1:
		return event.MissUncached
	}
	return event.MissDropped
}
