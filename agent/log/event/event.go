// Package event defines the entries of a conversation's log. The model's
// request, the page, the API and the terminal are all folded from them.
//
// The JSON form is both the stored format and the event socket's, so fields are
// only ever added. A new kind is a struct in kinds.go and a row in json.go.
package event

import (
	"slices"
	"sort"
)

// Event is one thing that happened.
type Event struct {
	// Seq is zero for a live event.
	Seq int
	// Time is in Unix milliseconds.
	Time    int64
	Payload Payload
}

// Payload is what happened: one of the structs of kinds.go, by value.
type Payload interface{ Type() Type }

// Type names a kind of payload in the JSON form.
type Type string

// Type is empty for the zero Event.
func (e Event) Type() Type {
	if e.Payload == nil {
		return ""
	}
	return e.Payload.Type()
}

// Attachments are the files that an event of any kind refers to.
func (e Event) Attachments() []Attachment {
	switch p := e.Payload.(type) {
	case User:
		return p.Attachments
	case Queued:
		return p.Attachments
	case Note:
		return p.Attachments
	case ToolResult:
		return p.Attachments
	}
	return nil
}

// Is reports whether an event is of a kind.
func Is[P Payload](e Event) bool {
	_, ok := e.Payload.(P)
	return ok
}

// All returns the payloads of a kind, in order.
func All[P Payload](events []Event) (payloads []P) {
	for _, e := range events {
		if p, ok := e.Payload.(P); ok {
			payloads = append(payloads, p)
		}
	}
	return payloads
}

// Last returns the latest payload of a kind with its number, which is zero if
// there is none.
func Last[P Payload](events []Event) (payload P, seq int) {
	for _, e := range slices.Backward(events) {
		if p, ok := e.Payload.(P); ok {
			return p, e.Seq
		}
	}
	return payload, 0
}

// Shown returns the events that no rewind has taken out, in order, as people read them.
// The Rewound events themselves stay, and so does what a rewind cannot take back: the
// prefix, settings, labels, the queue, money spent, and files restored or kept.
func Shown(events []Event) []Event {
	shown := make([]Event, 0, len(events))
	for _, e := range events {
		if rewound, ok := e.Payload.(Rewound); ok && !rewound.Clears() {
			from := sort.Search(len(shown), func(i int) bool { return shown[i].Seq >= rewound.From })
			shown = shown[:from+len(slices.DeleteFunc(shown[from:], rewindable))]
		}
		shown = append(shown, e)
	}
	return shown
}

// Visible is Shown for the model, which sees nothing from before its context was cleared.
func Visible(events []Event) []Event {
	shown := Shown(events)
	for i, e := range slices.Backward(shown) {
		if rewound, ok := e.Payload.(Rewound); ok && rewound.Clears() {
			return append(slices.DeleteFunc(shown[:i:i], rewindable), shown[i:]...)
		}
	}
	return shown
}

func rewindable(e Event) bool {
	switch p := e.Payload.(type) {
	case Notice:
		return p.Kept == ""
	case Prefix, Configured, Labelled, Queued, Withdrawn, Billed, Undone, Redone, Amended:
		return false
	}
	return true
}
