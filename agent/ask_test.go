package agent

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/providers/scripted"
)

func TestABrokenStreamIsTakenBackAndAskedForAgain(t *testing.T) {
	t.Parallel()
	model := scripted.New(t, scripted.Reply{Text: "Lost.", Cut: true}, scripted.Text("Whole."))
	r := newRig(t, model.Provider(), 0)
	live := r.log.Subscribe(1)
	r.play("Go.")
	events, _ := live.Take()
	want := []event.Delta{{Text: "Lost."}, {Text: "Whole."}}
	if !slices.Equal(event.All[event.Delta](events), want) || !event.Is[event.Discarded](events[3]) || len(all[event.Assistant](r)) != 1 {
		t.Errorf("a reader got %+v", events)
	}
	if lost := all[event.Billed](r)[0].Request; lost.Purpose != event.ForNothing || !lost.Estimated || lost.Usage.Prompt == 0 || lost.Usage.Completion == 0 {
		t.Errorf("the first attempt is billed as %+v", lost)
	}
}

func TestAStopEndsTheWaitThatAProviderAskedFor(t *testing.T) {
	model := scripted.New(t, scripted.Reply{Status: 429, Header: http.Header{"Retry-After": {"300"}}})
	r := newRig(t, model.Provider(), 0)
	ctx, stop := context.WithCancel(t.Context())
	var shown []*Retry
	r.retrying = func(retry *Retry) { shown = append(shown, retry); stop() }
	began := time.Now()
	if err := r.turn(ctx, "Go."); !errors.Is(err, context.Canceled) || len(shown) != 2 || shown[0].At < began.Add(300*time.Second).UnixMilli() || shown[1] != nil {
		t.Errorf("%v, after %+v", err, shown)
	}
}

// failing is a model that needs no socket, so that its waits can pass on synctest's clock.
type failing struct {
	providers.Provider
	fault    error
	attempts int
}

func (f *failing) Stream(context.Context, providers.Request) (<-chan providers.Chunk, error) {
	f.attempts++
	return nil, f.fault
}

func TestHowOftenEachFaultIsRetried(t *testing.T) {
	for _, c := range []struct {
		fault    providers.Error
		answered bool
		attempts int
		cause    string
	}{
		{providers.Error{Fault: providers.FaultAuth}, true, 1, ""},
		{providers.Error{Fault: providers.FaultAddress}, false, 3, "tried 3 times"},
		{providers.Error{Fault: providers.FaultServer}, false, 6, "tried 6 times"},
		{providers.Error{Fault: providers.FaultAddress}, true, 11, "tried 11 times"},
		{providers.Error{Fault: providers.FaultRateLimit, RetryAfter: time.Hour}, true, 1, "a wait of 1h"},
	} {
		synctest.Test(t, func(t *testing.T) {
			model := &failing{fault: &c.fault}
			r := newRig(t, model, 0)
			if c.answered {
				r.Bill(event.Request{Purpose: event.ForStep})
			}
			if err := r.turn(t.Context(), "Go."); !errors.Is(err, model.fault) || model.attempts != c.attempts || !strings.Contains(err.Error(), c.cause) {
				t.Errorf("%s: %v after %d attempts, want %d", c.fault.Fault, err, model.attempts, c.attempts)
			}
		})
	}
}
