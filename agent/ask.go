package agent

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/providers/phrase"
)

// Reply is one whole answer of a model.
type Reply struct {
	Text      string
	Reasoning string
	Calls     []providers.ToolCall
	Opaque    *providers.Opaque
	Finish    providers.Finish
	// Usage is the provider's count, or else our estimate.
	Usage *providers.Usage
	// Millis is how long the request took, and ThoughtMillis its reasoning.
	Millis, ThoughtMillis int64

	// faults holds, by call id, why a call must not run.
	faults map[string]string
	// garbled is the markup of a call that could not be recovered.
	garbled string
	// looped is set when it repeated itself until it was cut off.
	looped, estimated bool
	// shown is the text that has been broadcast, and written counts all bytes that came.
	shown   string
	written int
	// answers holds, if a filter stopped it, the results that it was the first to read.
	answers event.Withheld
}

// Retry is a wait before another attempt at a request.
type Retry struct {
	// Attempt is the coming retry, from 1 to Of.
	Attempt int `json:"attempt"`
	Of      int `json:"of"`
	// At is when it starts, in Unix milliseconds.
	At    int64  `json:"at"`
	Cause string `json:"cause"`
	// Phrase is Cause with its key.
	Phrase phrase.Phrase `json:"phrase,omitzero"`
}

const (
	firstBackoff = 500 * time.Millisecond
	maxBackoff   = 30 * time.Second
	// maxRetryAfter is the longest that a provider may make a turn wait.
	maxRetryAfter = 10 * time.Minute
)

// retries is how often a fault is worth another attempt. A model that has been
// answering gets minutes, so that unattended work outlasts an outage; one that
// never has is more likely set up wrongly, and a person is waiting to hear it.
func retries(fault providers.Fault, answered bool) int {
	switch fault {
	case providers.FaultRateLimit, providers.FaultServer, providers.FaultStream, providers.FaultAddress:
		if answered {
			return 10
		}
		if fault == providers.FaultAddress {
			return 2
		}
		return 5
	}
	return 0
}

// Payer is who pays for requests.
type Payer interface {
	// Afford comes before every attempt at a request. At a spending cap it fails, or
	// waits for a person.
	Afford(ctx context.Context, model Model) error
	// Bill records a request.
	Bill(request event.Request) error
}

// asker makes requests for those who watch and pay for them. It bills the attempts
// that break off, and leaves a whole reply to its caller, who knows what it was for.
type asker struct {
	payer Payer
	// show gets the reply as it streams. Host describes the other two.
	show     func(event.Payload)
	retrying func(*Retry)
	silent   func(*Silence, bool)
	// answered says that the model has been answering, and is retried with patience.
	answered bool
	// cached is how much of the prompt the provider's cache should hold.
	cached int
}

// Ask makes a request outside any loop, retrying faults as the loop does, and bills it.
func Ask(ctx context.Context, payer Payer, model Model, purpose event.Purpose, system, question string) (string, error) {
	req := providers.Request{
		System: system, Messages: []*providers.Message{{Role: providers.RoleUser, Content: question}},
		Effort: "off", Purpose: string(purpose), Tokens: int(float64(len(system)+len(question)) * defaultTokensPerByte),
	}
	unwatched := asker{payer: payer, show: func(event.Payload) {}, retrying: func(*Retry) {}, silent: func(*Silence, bool) {}}
	reply, err := unwatched.ask(ctx, model, req)
	if err != nil {
		return "", err
	}
	return reply.Text, payer.Bill(model.Account(purpose, reply))
}

// Ask makes a request with the conversation's prefix. It neither shows, stores nor bills
// the reply, and is safe for concurrent use within a step.
func (a *Agent) Ask(ctx context.Context, model Model, req providers.Request) (*Reply, error) {
	reply, err := a.asker(model).ask(ctx, model, req)
	if err != nil {
		return nil, err
	}
	return reply, nil
}

func (a *Agent) asker(model Model) asker {
	return asker{payer: a.host, show: func(event.Payload) {}, retrying: a.host.Retrying, silent: a.host.Silent, cached: a.history.cache.holds(model)}
}

// ask returns the reply so far along with the error when ctx ends.
func (a asker) ask(ctx context.Context, model Model, req providers.Request) (*Reply, error) {
	for attempt := 1; ; {
		if err := a.payer.Afford(ctx, model); err != nil {
			return nil, err
		}
		reply, err := a.stream(ctx, model, req)
		if err == nil {
			return reply, nil
		}
		fault, isFault := errors.AsType[*providers.Error](err)
		// A provider charges for a request that it took up, unless it refused before a word.
		if reply != nil && (reply.written > 0 || !isFault || fault.Fault == providers.FaultStream) {
			if unbilled := a.payer.Bill(model.Account(event.ForNothing, reply)); unbilled != nil {
				return nil, unbilled
			}
		}
		if ctx.Err() != nil {
			return reply, err
		}
		if a.show(event.Discarded{}); err == errAgain {
			continue
		} else if !isFault {
			return nil, err
		}
		if err := a.backOff(ctx, fault, attempt); err != nil {
			return nil, err
		}
		attempt++
	}
}

// backOff waits before another attempt, or says why there is to be none.
func (a asker) backOff(ctx context.Context, fault *providers.Error, attempt int) error {
	limit := retries(fault.Fault, a.answered)
	switch {
	case limit == 0:
		return fault
	case attempt > limit:
		return phrase.Errorf("%w (tried %d times)", fault, attempt)
	case fault.RetryAfter > maxRetryAfter:
		return phrase.Errorf("%w (the provider asks for a wait of %s)", fault, fault.RetryAfter.Round(time.Second))
	}
	backoff := min(firstBackoff<<(attempt-1), maxBackoff)
	wait := max(fault.RetryAfter, backoff/2) + rand.N(backoff/2)
	a.retrying(&Retry{attempt, limit, time.Now().Add(wait).UnixMilli(), fault.Error(), fault.Says})
	defer a.retrying(nil)
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
	return ctx.Err()
}
