package agent

import (
	"context"
	"slices"

	"reasonix/agent/log/event"
)

// Resume is Run for a log whose last reply may have calls without results, none of which
// has started. Asked are the ids of those that were waiting on a card.
func (a *Agent) Resume(ctx context.Context, asked []string) error {
	events := a.log.Since(0)
	last, _ := event.Last[event.Assistant](events)
	reply := &Reply{faults: map[string]string{}}
	reply.Calls = last.Calls
	for _, call := range reply.Calls {
		// The log has this in place of arguments that could not be read.
		if call.Arguments == "{}" && !slices.Contains(asked, call.ID) {
			reply.faults[call.ID] = "Not run: Reasonix was restarted first. Make the call again if you still need it."
		}
	}
	a.refuseCopies(reply)
	reply.Calls = reply.Calls[len(reply.Calls)-len(Interrupted(events)):]
	if results, err := a.execute(ctx, reply); err != nil || endsTurn(results) {
		return err
	}
	return a.Run(ctx)
}
