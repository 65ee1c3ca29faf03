package conversation

import (
	"maps"
	"sync"

	"reasonix/agent/log/event"
)

// Counts is what a process has done since it started, for metrics.
type Counts struct {
	Turns              map[event.Outcome]int
	Calls, FailedCalls int
	Requests           event.Totals
}

// Counters keeps the Counts. The zero value is ready.
type Counters struct {
	mu     sync.Mutex
	counts Counts
}

// Read returns the figures so far.
func (c *Counters) Read() Counts {
	c.mu.Lock()
	defer c.mu.Unlock()
	counts := c.counts
	counts.Turns = maps.Clone(counts.Turns)
	return counts
}

func (c *Counters) turn(outcome event.Outcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.counts.Turns == nil {
		c.counts.Turns = map[event.Outcome]int{}
	}
	c.counts.Turns[outcome]++
}

func (c *Counters) call(failed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.counts.Calls++; failed {
		c.counts.FailedCalls++
	}
}

func (c *Counters) request(r event.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts.Requests.Add(r)
}
