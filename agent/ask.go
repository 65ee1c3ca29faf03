package agent

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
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
	// Usage is nil when the provider reported none.
	Usage *providers.Usage
	// Millis is how long the request took, and ThoughtMillis its reasoning.
	Millis, ThoughtMillis int64

	// faults holds, by call id, why a call must not run.
	faults map[string]string
	// garbled is set when the text holds a call that could not be recovered.
	garbled bool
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

// audience is who watches a request.
type audience struct {
	// show gets the reply as it streams, and retrying each wait and, with nil, its end.
	show     func(event.Payload)
	retrying func(*Retry)
	// answered says that the model has been answering, and is retried with patience.
	answered bool
}

// Ask makes a request outside any loop, retrying faults as the loop does. It neither
// shows, stores nor bills the reply.
func Ask(ctx context.Context, model Model, req providers.Request) (*Reply, error) {
	return audience{show: func(event.Payload) {}, retrying: func(*Retry) {}}.ask(ctx, model, req)
}

// Ask is the function Ask with its retries announced. It is safe for concurrent use.
func (a *Agent) Ask(ctx context.Context, model Model, req providers.Request) (*Reply, error) {
	return audience{show: func(event.Payload) {}, retrying: a.host.Retrying}.ask(ctx, model, req)
}

// ask returns the reply so far along with the error when ctx ends.
func (a audience) ask(ctx context.Context, model Model, req providers.Request) (*Reply, error) {
	for attempt := 1; ; attempt++ {
		reply, err := a.stream(ctx, model, req)
		if err == nil || ctx.Err() != nil {
			return reply, err
		}
		a.show(event.Discarded{})
		fault, ok := errors.AsType[*providers.Error](err)
		if !ok {
			return nil, err
		}
		limit := retries(fault.Fault, a.answered)
		switch {
		case limit == 0:
			return nil, err
		case attempt > limit:
			return nil, phrase.Errorf("%w (tried %d times)", err, attempt)
		case fault.RetryAfter > maxRetryAfter:
			return nil, phrase.Errorf("%w (the provider asks for a wait of %s)", err, fault.RetryAfter.Round(time.Second))
		}
		backoff := min(firstBackoff<<(attempt-1), maxBackoff)
		wait := max(fault.RetryAfter, backoff/2) + rand.N(backoff/2)
		a.retrying(&Retry{attempt, limit, time.Now().Add(wait).UnixMilli(), fault.Error(), fault.Says})
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		}
		a.retrying(nil)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
}

// stream makes one attempt.
func (a audience) stream(ctx context.Context, model Model, req providers.Request) (_ *Reply, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = phrase.Errorf("an internal error (%v) ended the request to %s; try again, and please report it", cause, model.Ref)
		}
	}()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	began := time.Now()
	chunks, err := model.Provider.Stream(ctx, req)
	if err != nil {
		return nil, err
	}
	var text, reasoning strings.Builder
	reply := &Reply{}
	err = &providers.Error{Fault: providers.FaultStream, Says: phrase.New("%s ended its reply half-way", model.Ref)}
	for chunk := range chunks {
		var shown event.Payload
		switch chunk.Type {
		case providers.ChunkText:
			shown = event.Delta{Text: chunk.Text}
			text.WriteString(chunk.Text)
		case providers.ChunkReasoning:
			shown = event.Thinking{Text: chunk.Text}
			reasoning.WriteString(chunk.Text)
			reply.ThoughtMillis = time.Since(began).Milliseconds()
		case providers.ChunkToolCall:
			reply.Calls = append(reply.Calls, *chunk.Call)
		case providers.ChunkDone:
			reply.Finish, reply.Usage, reply.Opaque, err = chunk.Finish, chunk.Usage, chunk.Opaque, nil
		case providers.ChunkError:
			err = chunk.Err
		}
		if shown != nil && chunk.Text != "" {
			a.show(shown)
		}
	}
	reply.Text, reply.Reasoning, reply.Millis = text.String(), reasoning.String(), time.Since(began).Milliseconds()
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	return reply, err
}
