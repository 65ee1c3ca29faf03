package host

import (
	"maps"
	"sync"

	"reasonix/agent/log/event"
)

// Counts is what a host has done since it opened, for metrics.
type Counts struct {
	// Open conversations are those in memory, of which some are Running or Waiting.
	Open, Running, Waiting int
	Turns                  map[event.Outcome]int
	Calls, FailedCalls     int
	Requests               event.Totals
}

type counters struct {
	mu sync.Mutex
	Counts
}

// Counts returns the host's figures.
func (h *Host) Counts() Counts {
	h.counts.mu.Lock()
	counts := h.counts.Counts
	counts.Turns = maps.Clone(counts.Turns)
	h.counts.mu.Unlock()

	h.mu.Lock()
	counts.Open = len(h.open)
	h.mu.Unlock()

	h.list.mu.Lock()
	defer h.list.mu.Unlock()
	for _, s := range h.list.summaries {
		switch s.Status {
		case Running:
			counts.Running++
		case Waiting:
			counts.Waiting++
		}
	}
	return counts
}

func (c *counters) turn(outcome event.Outcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.Turns == nil {
		c.Turns = map[event.Outcome]int{}
	}
	c.Turns[outcome]++
}

func (c *counters) call(failed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.Calls++; failed {
		c.FailedCalls++
	}
}

func (c *counters) request(r event.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.Requests.Add(r)
}
