package turn

import (
	"context"
	"time"
)

// windUp is how long a call that has changed nothing is waited for after a stop.
const windUp = 500 * time.Millisecond

// leaveable does a call's work on a goroutine of its own, and reports whether that ended.
// A library's parser or a dead network disk heeds no context. So after a stop, a call that
// has not been allowed any change is left to end by itself, and is allowed none later.
func (k *call) leaveable(ctx context.Context, work func()) (ended bool) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	select {
	case <-done:
		return true
	case <-ctx.Done():
	}
	select {
	case <-done:
		return true
	case <-time.After(windUp):
	}
	k.mu.Lock()
	acting := k.acting
	k.mu.Unlock()
	if acting {
		<-done
	}
	return acting
}
