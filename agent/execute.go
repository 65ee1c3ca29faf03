package agent

import (
	"context"
	"slices"

	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/providers/phrase"
)

// maxParallel bounds the read-only calls of one step that run at once.
const maxParallel = 8

// Result is what came of a call.
type Result struct {
	// ToolResult is what to store; the loop fills in Call and Tool.
	event.ToolResult
	// EndTurn ends the turn once the step's results are stored.
	EndTurn bool
	// Parked leaves the call, which has not started, and those after it without a result.
	Parked bool
}

// execute answers every call of a reply, in order, also after a stop, unless one is parked.
func (a *Agent) execute(ctx context.Context, reply *Reply) ([]Result, error) {
	var results []Result
	for rest := reply.Calls; len(rest) > 0; {
		// Read-only neighbours run together; any other call runs alone.
		size := 0
		for size < min(len(rest), maxParallel) && a.host.ReadOnly(rest[size]) {
			size++
		}
		if size == 0 {
			// With the call on disk, a crash can never make it run twice.
			if err := a.log.Sync(); err != nil {
				return nil, err
			}
			size = 1
		}
		batch, err := a.executeBatch(ctx, reply, rest[:size], endsTurn(results))
		if err != nil {
			return nil, err
		}
		results, rest = append(results, batch...), rest[size:]
	}
	return results, ctx.Err()
}

func (a *Agent) executeBatch(ctx context.Context, reply *Reply, calls []providers.ToolCall, ended bool) ([]Result, error) {
	pending := make([]chan Result, len(calls))
	for i, call := range calls {
		pending[i] = make(chan Result, 1)
		switch fault := reply.faults[call.ID]; {
		case ended || ctx.Err() != nil:
			pending[i] <- Result{ToolResult: event.NewFailure(phrase.New("Not run: the turn was ended first."))}
		case fault != "":
			pending[i] <- Result{ToolResult: event.NewFailure(phrase.Verbatim(fault))}
		default:
			go func() { pending[i] <- a.host.Execute(ctx, call) }()
		}
	}
	var err error
	results := make([]Result, len(calls))
	for i, call := range calls {
		results[i] = <-pending[i]
		results[i].Call, results[i].Tool = call.ID, call.Name
		if err == nil && results[i].Parked {
			err = ctx.Err()
		} else if err == nil {
			err = a.log.Append(results[i].ToolResult)
		}
	}
	return results, err
}

func endsTurn(results []Result) bool {
	return slices.ContainsFunc(results, func(r Result) bool { return r.EndTurn })
}

// Interrupted returns a result for each call of the last reply that has none,
// as after a crash. Once these are stored, the calls are never run.
func Interrupted(events []event.Event) []event.ToolResult {
	answered := map[string]bool{}
	for _, e := range slices.Backward(events) {
		switch p := e.Payload.(type) {
		case event.ToolResult:
			answered[p.Call] = true
		case event.Rewound:
			return nil
		case event.Assistant:
			var results []event.ToolResult
			for _, call := range p.Calls {
				if !answered[call.ID] {
					result := event.NewFailure(phrase.New("Interrupted: Reasonix stopped before this call's result was saved. It may have run in whole, in part or not at all; check before you repeat it."))
					result.Call, result.Tool, result.Cut = call.ID, call.Name, event.Interrupted
					results = append(results, result)
				}
			}
			return results
		}
	}
	return nil
}
