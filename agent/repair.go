package agent

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	"reasonix/agent/internal/textcall"
	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/providers/phrase"
	"reasonix/tools"
)

const (
	// maxNudges is how many empty, cut or garbled replies in a row are asked for again.
	maxNudges = 3
	// maxCopies is how often in a row one reply may make the same change.
	maxCopies = 3
)

// repair makes a reply fit for the history, which providers refuse as a whole
// for one bad call. It recovers calls that leaked, and marks those that must not
// run.
func (a *Agent) repair(reply *Reply) {
	if len(reply.Calls) == 0 && reply.Finish == providers.FinishStop {
		a.recoverLeaks(reply)
		reply.garbled = len(reply.Calls) == 0 && textcall.Broken(reply.Text)
	}
	reply.faults = map[string]string{}
	for i := range reply.Calls {
		call := &reply.Calls[i]
		// The provider keeps ids apart within a request, but not from compacted ones.
		if a.history.callIDs[call.ID] {
			call.ID = "call_" + rand.Text()[:16]
		}
		if call.Name == "" {
			call.Name = "unnamed"
		}
		written := strings.TrimSpace(call.Arguments)
		if strings.HasPrefix(written, "{") && json.Valid([]byte(written)) {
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

// refuseCopies stops a storm inside one reply, which the count of steps cannot see.
func (a *Agent) refuseCopies(reply *Reply) {
	copies := 0
	for i, call := range reply.Calls {
		if copies++; i == 0 || Signature(call) != Signature(reply.Calls[i-1]) {
			copies = 1
		}
		if copies > maxCopies && !a.host.ReadOnly(call) {
			reply.faults[call.ID] = "Not run: this reply keeps repeating the same call."
		}
	}
}

func (a *Agent) recoverLeaks(reply *Reply) {
	offered := func(name string) bool {
		return slices.ContainsFunc(a.history.tools, func(t providers.ToolSchema) bool { return t.Name == name })
	}
	if rest, calls := textcall.Recover(reply.Text, offered); len(calls) > 0 {
		reply.Text, reply.Calls, reply.Opaque = rest, calls, nil
	} else if rest, calls := textcall.Recover(reply.Reasoning, offered); len(calls) > 0 {
		reply.Reasoning, reply.Calls, reply.Opaque = rest, calls, nil
	}
}

// whole reports whether a reply without calls can end a turn.
func (r *Reply) whole() bool {
	return strings.TrimSpace(r.Text) != "" && r.Finish == providers.FinishStop && !r.garbled
}

// nudge asks the model to make up for a reply that is not whole.
func (r *Reply) nudge() []event.Payload {
	notice, note := phrase.New("The model sent an empty reply, and is asked again."), "Your last reply was empty. Carry on with the task, or give your answer."
	switch {
	case r.garbled:
		notice, note = phrase.New("The model wrote a tool call that cannot be read, and is asked again."), "Your last reply wrote a tool call as text, and it is incomplete or malformed, so nothing ran. Make the call properly."
	case r.Finish == providers.FinishFiltered:
		notice, note = phrase.New("The provider's content filter cut the reply short."), "The provider's content filter cut your last reply short. Tell the user briefly where the task stands."
	case r.Finish == providers.FinishLength && strings.TrimSpace(r.Text) == "":
		notice, note = phrase.New("The model reached its length limit while reasoning, and is asked again."), "Your reasoning hit the length limit before any answer. Think less and take the next step."
	case r.Finish == providers.FinishLength:
		notice, note = phrase.New("The reply reached the length limit, so the model is asked to continue it."), "Your reply was cut at the length limit. Continue from exactly where it stopped, without repeating anything."
	}
	return []event.Payload{event.NewNotice(event.Info, HaltReply, notice), event.Note{Code: HaltReply, Text: note}}
}

func (r *Reply) giveUp() error {
	const times = maxNudges + 1
	cause := phrase.New("the model sent %d empty replies in a row; send a message to try again, or choose another model", times)
	switch {
	case r.garbled:
		cause = phrase.New("the model wrote a tool call that cannot be read %d times in a row; check that the server parses this model's calls, or choose another model", times)
	case r.Finish == providers.FinishLength:
		cause = phrase.New("the model reached its length limit %d times in a row; ask for less at once, or raise max_output_tokens", times)
	case r.Finish == providers.FinishFiltered:
		cause = phrase.New("the model was stopped by its provider's content filter %d times in a row; reword the task, or choose another model", times)
	}
	return &Halt{HaltReply, cause}
}
