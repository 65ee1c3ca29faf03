package store

import (
	"slices"
	"strings"
	"unicode/utf8"

	"reasonix/agent/log/event"
)

// maxOutput is how much of a running call's output a late joiner gets.
const maxOutput = 16 << 10

// unfinished is the work that live events have told of, and the log does not have yet.
type unfinished struct {
	text, reasoning []byte
	outputs         []output
}

type output struct {
	call string
	text []byte
}

func (u *unfinished) apply(e event.Event) {
	switch p := e.Payload.(type) {
	case event.Delta:
		u.text = append(u.text, p.Text...)
	case event.Thinking:
		u.reasoning = append(u.reasoning, p.Text...)
	case event.Progress:
		u.progress(p.Call, p.Text)
	case event.ToolResult:
		u.outputs = slices.DeleteFunc(u.outputs, func(o output) bool { return o.call == p.Call })
	case event.Discarded:
		u.text, u.reasoning = nil, nil
	case event.Assistant, event.TurnEnd:
		*u = unfinished{}
	}
}

func (u *unfinished) output(call string) int {
	return slices.IndexFunc(u.outputs, func(o output) bool { return o.call == call })
}

func (u *unfinished) progress(call, text string) {
	i := u.output(call)
	if i < 0 {
		i, u.outputs = len(u.outputs), append(u.outputs, output{call: call})
	}
	kept := append(u.outputs[i].text, text...)
	for len(kept) > maxOutput || len(kept) > 0 && !utf8.RuneStart(kept[0]) {
		kept = kept[max(1, len(kept)-maxOutput):]
	}
	u.outputs[i].text = kept
}

// lacks returns the live events that bring u up to now. Output that a reader has
// the start of is left out, since it cannot be told where that ends.
func (u *unfinished) lacks(now unfinished) []event.Event {
	events := u.restOf(string(now.reasoning), string(now.text))
	for _, o := range now.outputs {
		if u.output(o.call) < 0 {
			events = append(events, event.Event{Payload: event.Progress{Call: o.call, Text: string(o.text)}})
		}
	}
	return events
}

// restOf returns the live events that make u's reply into the one given.
func (u *unfinished) restOf(reasoning, text string) (events []event.Event) {
	if strings.HasPrefix(reasoning, string(u.reasoning)) && strings.HasPrefix(text, string(u.text)) {
		reasoning, text = reasoning[len(u.reasoning):], text[len(u.text):]
	} else {
		events = append(events, event.Event{Payload: event.Discarded{}})
	}
	if reasoning != "" {
		events = append(events, event.Event{Payload: event.Thinking{Text: reasoning}})
	}
	if text != "" {
		events = append(events, event.Event{Payload: event.Delta{Text: text}})
	}
	return events
}
