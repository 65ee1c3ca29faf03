// Package event defines the entries of a conversation's log. The model's
// request, the page, the API and the terminal are all folded from them.
//
// The JSON form is both the stored format and the event socket's, so fields are
// only ever added.
package event

import (
	"slices"
	"sort"

	"reasonix/providers"
	"reasonix/tools"
)

// Type tells what happened, and so which fields of an Event are set.
type Type string

// Stored events, which are numbered.
const (
	// Prefix fixes the system prompt (Text) and Tools. It comes before the first
	// request, and again only when a person asks to reload them. Prompt repeats
	// the part of Text that is the memory's index.
	Prefix Type = "prefix"
	// Configured holds all of the conversation's Settings after a change.
	Configured Type = "settings"
	// Labelled holds the whole Label after a change.
	Labelled Type = "label"
	// Queued holds a message that waits for the next step: ID and the fields of
	// User. A later one with the same ID edits it, and Withdrawn removes it.
	Queued    Type = "queued"
	Withdrawn Type = "withdrawn"
	// User is a person's message: Text as typed, Prompt if the model gets
	// something else, and Attachments. ID names the Queued event it came from.
	// Joined is set when it entered a turn that was already running.
	User Type = "user"
	// Note is Text, and perhaps Attachments, that the host adds for the model.
	// Code says why. It never shows as the user's words. A note with a Name
	// states a standing fact, and the latest of each name survives compaction.
	Note Type = "note"
	// Assistant is one reply: Text, Reasoning (which took Millis), Calls, Opaque
	// and Citations. Partial is set when it was stopped half-way.
	Assistant Type = "assistant"
	// ToolResult answers the call ID to the tool Name after Millis: Text as the
	// model gets it, Failed, Detail and Attachments.
	ToolResult Type = "tool_result"
	// Billed accounts for one Request to a model.
	Billed Type = "usage"
	// Asked holds a plan's or a question's Card while it waits, so that it can still
	// be answered if a restart ends the turn. Other cards end with their call.
	Asked Type = "card"
	// Decided records the Answer to a Card.
	Decided Type = "decision"
	// Notice is Text for people only, with a Level and perhaps a Code.
	Notice Type = "notice"
	// Compacted shortens the model's view as its Compaction says. Text is the
	// summary, if there is one.
	Compacted Type = "compaction"
	// Rewound takes every event from the number Target on out of the view; see
	// Visible. Changes lists the files restored with it.
	Rewound Type = "rewind"
	// Undone records that the files of the turn Target were restored, or with
	// Redone changed again; Changes lists them.
	Undone Type = "undo"
	Redone Type = "redo"
	// TurnEnd closes the turn that the User event Target began, with its
	// Outcome, Changes and Millis. After a failure, Text and Code give the cause.
	TurnEnd Type = "turn_end"
	// GoalSet holds the whole Goal after a change.
	GoalSet Type = "goal"
	// Routed holds the Route that the planner's routing chose.
	Routed Type = "route"
	// Planned holds a plan as Text.
	Planned Type = "plan"
	// Spawned names a Child conversation, started by the call ID if there is one.
	Spawned Type = "subagent"
	// Branched holds the Candidates that the next Assistant event was chosen from.
	Branched Type = "branch"
	// Harvested holds the Harvest from the reasoning of the event Target.
	Harvested Type = "harvest"
)

// Live events, which are broadcast but neither numbered nor stored.
const (
	// Delta and Thinking add Text to the reply being written and its reasoning.
	Delta    Type = "delta"
	Thinking Type = "reasoning_delta"
	// Discarded drops the reply being written, after a failed attempt.
	Discarded Type = "discard"
	// Progress adds Text to the output of the running call ID.
	Progress Type = "progress"
	// Changed says that state outside the log has changed: status, cards, grants,
	// jobs or a retry's countdown.
	Changed Type = "state"
)

// Event is one thing that happened. The constants of Type say which fields each
// kind uses.
type Event struct {
	Seq  int  `json:"seq,omitempty"`
	Type Type `json:"type"`
	// Time is in Unix milliseconds.
	Time int64 `json:"ts,omitempty"`

	ID     string `json:"id,omitempty"`
	Name   string `json:"name,omitempty"`
	Text   string `json:"text,omitempty"`
	Code   string `json:"code,omitempty"`
	Target int    `json:"target,omitempty"`
	Millis int64  `json:"ms,omitempty"`

	Prompt      string       `json:"prompt,omitempty"`
	Attachments []Attachment `json:"attachments,omitempty"`
	Joined      bool         `json:"joined,omitempty"`

	Reasoning string               `json:"reasoning,omitempty"`
	Calls     []providers.ToolCall `json:"calls,omitempty"`
	Opaque    *providers.Opaque    `json:"opaque,omitempty"`
	Citations []Citation           `json:"citations,omitempty"`
	Partial   bool                 `json:"partial,omitempty"`

	Failed bool          `json:"failed,omitempty"`
	Detail *tools.Detail `json:"detail,omitempty"`
	// Sightings are the files that a Note shows in full.
	Sightings []tools.Sighting `json:"sightings,omitempty"`

	Level   Level    `json:"level,omitempty"`
	Outcome Outcome  `json:"outcome,omitempty"`
	Changes *Changes `json:"changes,omitempty"`

	Tools      []providers.ToolSchema `json:"tools,omitempty"`
	Settings   *Settings              `json:"settings,omitempty"`
	Label      *Label                 `json:"label,omitempty"`
	Request    *Request               `json:"request,omitempty"`
	Card       *Card                  `json:"card,omitempty"`
	Answer     *Answer                `json:"answer,omitempty"`
	Compaction *Compaction            `json:"compaction,omitempty"`
	Goal       *Goal                  `json:"goal,omitempty"`
	Route      *Route                 `json:"route,omitempty"`
	Child      *Child                 `json:"child,omitempty"`
	Candidates []Candidate            `json:"candidates,omitempty"`
	Harvest    *Harvest               `json:"harvest,omitempty"`
}

// Visible returns the events that no rewind has taken out, in order. The
// Rewound events themselves stay, and so does what a rewind cannot take back:
// the prefix, settings, labels, the queue, money spent and files restored.
func Visible(events []Event) []Event {
	visible := make([]Event, 0, len(events))
	for _, e := range events {
		if e.Type == Rewound {
			from := sort.Search(len(visible), func(i int) bool { return visible[i].Seq >= e.Target })
			kept := slices.DeleteFunc(visible[from:], func(earlier Event) bool { return !survivesRewind(earlier.Type) })
			visible = visible[:from+len(kept)]
		}
		visible = append(visible, e)
	}
	return visible
}

func survivesRewind(t Type) bool {
	switch t {
	case Prefix, Configured, Labelled, Queued, Withdrawn, Billed, Undone, Redone:
		return true
	}
	return false
}

// Complete reports whether e has the payload that its type promises, so that
// readers of a stored log need not check for nil.
func (e Event) Complete() bool {
	switch e.Type {
	case Configured:
		return e.Settings != nil
	case Labelled:
		return e.Label != nil
	case Billed:
		return e.Request != nil
	case Asked:
		return e.Card != nil
	case Decided:
		return e.Card != nil && e.Answer != nil
	case Compacted:
		return e.Compaction != nil
	case GoalSet:
		return e.Goal != nil
	case Routed:
		return e.Route != nil
	case Spawned:
		return e.Child != nil
	case Harvested:
		return e.Harvest != nil
	}
	return e.Type != ""
}
