package shell

import (
	"context"
	"sync"
	"time"

	"reasonix/tools/egress"
)

// clock is a command's timeout, which stands still while a connection waits for a person.
type clock struct {
	mu    sync.Mutex
	timer *time.Timer
	// due is when the time runs out, and since when the pauses that are on began.
	due, since time.Time
	pauses     int
	waited     time.Duration
}

// startClock calls expire after the limit, unless that is zero.
func startClock(limit time.Duration, expire func()) *clock {
	if limit == 0 {
		return &clock{}
	}
	return &clock{timer: time.AfterFunc(limit, expire), due: time.Now().Add(limit)}
}

// around leaves the time that permit takes off the clock.
func (c *clock) around(permit egress.Permit) egress.Permit {
	return func(ctx context.Context, to egress.Endpoint, listed bool) error {
		c.pause()
		defer c.resume()
		return permit(ctx, to, listed)
	}
}

func (c *clock) pause() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pauses++; c.pauses == 1 {
		if c.since = time.Now(); c.timer != nil {
			c.timer.Stop()
		}
	}
}

func (c *clock) resume() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pauses--; c.pauses == 0 {
		if c.waited += time.Since(c.since); c.timer != nil {
			c.timer.Reset(time.Until(c.due.Add(c.waited)))
		}
	}
}

// stop returns how long the clock stood still.
func (c *clock) stop() time.Duration {
	c.pause()
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.waited + time.Since(c.since)
}
