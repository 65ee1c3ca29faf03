package event

import "reasonix/providers"

// Purpose is why a model was asked.
type Purpose string

// The purposes. Only ForStep requests measure the conversation's own context.
const (
	ForStep     Purpose = "step"
	ForSummary  Purpose = "summary"
	ForTitle    Purpose = "title"
	ForCommit   Purpose = "commit"
	ForSubagent Purpose = "subagent"
	ForPlanner  Purpose = "planner"
	ForBranch   Purpose = "branch"
	ForHarvest  Purpose = "harvest"
	ForSearch   Purpose = "search"
	// ForNothing is an attempt that broke off, or whose reply could not be used.
	ForNothing Purpose = "wasted"
)

// Request accounts for one request to a model.
type Request struct {
	Purpose Purpose `json:"purpose"`
	// Model is "provider/model".
	Model  string          `json:"model"`
	Effort string          `json:"effort,omitempty"`
	Usage  providers.Usage `json:"usage"`
	// Estimated is set when the provider gave no count, so that Usage is our own.
	Estimated bool  `json:"estimated,omitempty"`
	Millis    int64 `json:"ms"`
	// CostUSD is nil when the price is unknown. SavedUSD is what the cache hits
	// would have cost more as misses.
	CostUSD  *float64 `json:"costUsd,omitempty"`
	SavedUSD float64  `json:"savedUsd,omitempty"`
	Miss     *Miss    `json:"miss,omitempty"`
}

// MissCause is why a request did not find its predecessor in the cache.
type MissCause string

// The causes.
const (
	MissFirst     MissCause = "first"     // nothing had been sent before
	MissCompacted MissCause = "compacted" // the history was shortened
	MissRewound   MissCause = "rewound"   // the history was taken back
	MissModel     MissCause = "model"     // another model has another cache
	MissEffort    MissCause = "effort"    // the reasoning effort changed
	MissTools     MissCause = "tools"     // the tool list changed
	MissUncached  MissCause = "uncached"  // the provider has never reported a hit
	MissDropped   MissCause = "dropped"   // the prefix was intact; the provider no longer had it
)

// Miss explains tokens that were sent before and yet paid for in full.
type Miss struct {
	Cause  MissCause `json:"cause"`
	Tokens int       `json:"tokens"`
	// CostUSD is what they cost more than hits; nil when the price is unknown.
	CostUSD *float64 `json:"costUsd,omitempty"`
}

// Totals sums requests.
type Totals struct {
	Requests   int `json:"requests"`
	Prompt     int `json:"prompt"`
	Completion int `json:"completion"`
	CacheHit   int `json:"cacheHit"`
	// CostUSD leaves out the Unpriced requests, so it is the whole cost only when
	// there are none.
	CostUSD  float64 `json:"costUsd"`
	SavedUSD float64 `json:"savedUsd"`
	Unpriced int     `json:"unpriced"`
}

// Add counts one more request.
func (t *Totals) Add(r Request) {
	t.Requests++
	t.Prompt += r.Usage.Prompt
	t.Completion += r.Usage.Completion
	t.CacheHit += r.Usage.CacheHit
	t.SavedUSD += r.SavedUSD
	if r.CostUSD == nil {
		t.Unpriced++
	} else {
		t.CostUSD += *r.CostUSD
	}
}

// HitRate is the share of all prompt tokens that came from the cache, from 0
// to 1. Every surface shows this figure.
func (t Totals) HitRate() float64 {
	if t.Prompt == 0 {
		return 0
	}
	return float64(t.CacheHit) / float64(t.Prompt)
}
