package agent

import (
	"crypto/rand"
	"slices"
	"strings"

	"reasonix/agent/internal/mend"
	"reasonix/agent/internal/textcall"
	"reasonix/providers"
	"reasonix/tools"
)

// repair makes a reply fit for the history, which providers refuse as a whole
// for one bad call. It recovers calls that leaked, and marks those that must not
// run.
func (a *Agent) repair(reply *Reply) {
	a.recoverLeaks(reply)
	if reply.Finish == providers.FinishFiltered || reply.looped {
		// The provider has disowned the reply, or the model has lost its way.
		reply.Calls, reply.Opaque = nil, nil
	}
	reply.faults = map[string]string{}
	for i := range reply.Calls {
		call := &reply.Calls[i]
		// The provider keeps ids apart within a request, but not from compacted ones.
		if a.history.callIDs[call.ID] {
			call.ID = "call_" + rand.Text()[:16]
		}
		if call.Name = mend.Name(call.Name, a.history.tools); call.Name == "" {
			call.Name = "unnamed"
		}
		written, ok := strings.TrimSpace(call.Arguments), false
		if call.Arguments, ok = mend.Arguments(call.Arguments); ok {
			continue
		}
		call.Arguments = "{}"
		if reply.Finish == providers.FinishLength {
			reply.faults[call.ID] = "Your reply hit the length limit in the middle of this call, so it was not run. Do the work in smaller calls."
		} else if written != "" {
			reply.faults[call.ID] = "The arguments are not one valid JSON object, so the call was not run. Send it again. You wrote: " + tools.Clip(written, 400, "")
		}
	}
	a.refuseCopies(reply)
}

// refuseCopies keeps a change from being made twice over, as when a gateway repeats a
// call under a new id. The count of steps cannot see inside one reply.
func (a *Agent) refuseCopies(reply *Reply) {
	for i := 1; i < len(reply.Calls); i++ {
		if call := reply.Calls[i]; reply.faults[call.ID] == "" && Signature(call) == Signature(reply.Calls[i-1]) && !a.host.ReadOnly(call) {
			reply.faults[call.ID] = "Not run: this is a copy of the call before it. If you mean it to run twice, make it again in your next reply."
		}
	}
}

// recoverLeaks takes the markup of calls out of a reply's text.
func (a *Agent) recoverLeaks(reply *Reply) {
	rest, leaked := textcall.Recover(reply.Text, a.history.tools)
	if len(reply.Calls) > 0 {
		// Some servers parse a call and leave it in the text as well.
		if !slices.ContainsFunc(leaked, func(l providers.ToolCall) bool {
			return !slices.ContainsFunc(reply.Calls, func(call providers.ToolCall) bool { return call.Name == l.Name })
		}) {
			reply.Text = rest
		}
		return
	}
	reply.Text, reply.garbled = textcall.CutBroken(rest)
	if len(leaked) == 0 && reply.Finish == providers.FinishStop {
		reply.Reasoning, leaked = textcall.Recover(reply.Reasoning, a.history.tools)
	}
	if len(leaked) > 0 {
		reply.Calls, reply.Opaque = leaked, nil
	}
}
