package event

import (
	"reasonix/providers"
	"reasonix/providers/phrase"
	"reasonix/tools"
)

// The stored kinds, which are numbered. Fields stand in the order of the lines.

// Prefix fixes the system prompt and the tools. It comes before the first
// request, and again only when a person asks to reload them.
type Prefix struct {
	System string `json:"text,omitempty"`
	// Memory repeats the part of System that is the memory's index.
	Memory string                 `json:"prompt,omitempty"`
	Tools  []providers.ToolSchema `json:"tools,omitempty"`
}

// Configured holds all of the conversation's settings after a change.
type Configured struct {
	Settings Settings `json:"settings"`
}

// Labelled holds the whole label after a change.
type Labelled struct {
	Label Label `json:"label"`
}

// User is a person's message.
type User struct {
	// ID names the Queued event that it came from.
	ID string `json:"id,omitempty"`
	// Profile is the subagent that it goes straight to, as Code says.
	Profile string `json:"name,omitempty"`
	// Text is as typed, and Prompt what the model gets if that is something else.
	Text        string       `json:"text,omitempty"`
	Code        string       `json:"code,omitempty"`
	Prompt      string       `json:"prompt,omitempty"`
	Attachments []Attachment `json:"attachments,omitempty"`
	// Joined is set when it entered a turn that was already running.
	Joined bool `json:"joined,omitempty"`
}

// CodeCarryOn marks a message that stands for a button, whose words are not the user's own.
const CodeCarryOn = "carry_on"

// CarryOn is the message that takes up a turn that broke off.
func CarryOn(prompt string) User { return User{Text: "Carry on", Code: CodeCarryOn, Prompt: prompt} }

// Queued is a message that waits for the next step. A later one with the same ID
// edits it.
type Queued User

// Withdrawn takes a message out of the queue, or an Asked approval away unanswered.
type Withdrawn struct {
	ID string `json:"id,omitempty"`
}

// Note is what Reasonix adds for the model. It never shows as the user's words.
type Note struct {
	// Topic names a standing fact. The latest note of each survives compaction.
	Topic string `json:"name,omitempty"`
	Text  string `json:"text,omitempty"`
	// Code says why it was added.
	Code        string       `json:"code,omitempty"`
	Attachments []Attachment `json:"attachments,omitempty"`
	// Sightings are the files that it shows in full.
	Sightings []tools.Sighting `json:"sightings,omitempty"`
}

// Ran is a command that a person ran as themselves, once it has ended. Both texts are masked.
type Ran struct {
	Command string `json:"command"`
	// Text is the output.
	Text   string `json:"text,omitempty"`
	Millis int64  `json:"ms,omitempty"`
	// ExitCode is nil if it was stopped, or could not start.
	ExitCode *int `json:"exitCode,omitempty"`
}

// Assistant is one reply of the model.
type Assistant struct {
	Text          string               `json:"text,omitempty"`
	ThoughtMillis int64                `json:"ms,omitempty"`
	Reasoning     string               `json:"reasoning,omitempty"`
	Calls         []providers.ToolCall `json:"calls,omitempty"`
	Opaque        *providers.Opaque    `json:"opaque,omitempty"`
	Citations     []Citation           `json:"citations,omitempty"`
	// Partial is set when it was stopped half-way.
	Partial bool `json:"partial,omitempty"`
}

// ToolResult answers a call, with Text as the model gets it.
type ToolResult struct {
	Call        string        `json:"id,omitempty"`
	Tool        string        `json:"name,omitempty"`
	Text        string        `json:"text,omitempty"`
	Millis      int64         `json:"ms,omitempty"`
	Attachments []Attachment  `json:"attachments,omitempty"`
	Failed      bool          `json:"failed,omitempty"`
	Detail      *tools.Detail `json:"detail,omitempty"`
	// Cut is Stopped or Interrupted for a call that failed only since its turn was.
	Cut Outcome `json:"cut,omitempty"`
	// Phrase is Text with its key, for a failure that Reasonix worded for people too.
	Phrase phrase.Phrase `json:"phrase,omitzero"`
}

// NewFailure is the result of a call that failed for a cause.
func NewFailure(cause phrase.Phrase) ToolResult {
	return ToolResult{Text: cause.String(), Failed: true, Phrase: cause.Keyed()}
}

// Billed accounts for one request to a model.
type Billed struct {
	Request Request `json:"request"`
}

// Asked holds a plan's or a question's card while it waits, so that it can still
// be answered if a restart ends the turn. A server stores an approval too, as proof
// that its call has not started. Other cards end with their call.
type Asked struct {
	Card Card `json:"card"`
}

// Decided records the answer to a card.
type Decided struct {
	Card   Card   `json:"card"`
	Answer Answer `json:"answer"`
}

// Notice is for people only.
type Notice struct {
	// Model is the one that CodeWindow or CodeNoImages concerns.
	Model string `json:"name,omitempty"`
	Text  string `json:"text,omitempty"`
	Code  string `json:"code,omitempty"`
	// Window is the model's real one in tokens, for CodeWindow.
	Window int `json:"target,omitempty"`
	// Draft is the message that a hook blocked.
	Draft string `json:"prompt,omitempty"`
	Level Level  `json:"level,omitempty"`
	// Phrase is Text with its key. Lines of the first release have none.
	Phrase phrase.Phrase `json:"phrase,omitzero"`
	// Kept names the entry that can be restored, for CodeKept. Text then ends with the
	// command that does so, and Phrase leaves that to a button.
	Kept string `json:"kept,omitempty"`
}

// NewNotice words a notice.
func NewNotice(level Level, code string, says phrase.Phrase) Notice {
	return Notice{Level: level, Code: code, Text: says.String(), Phrase: says}
}

// Compacted shortens the model's view.
type Compacted struct {
	Summary    string     `json:"text,omitempty"`
	Compaction Compaction `json:"compaction"`
}

// Withheld changes the model's view, in which its provider refused something. The
// originals stay in the log.
type Withheld struct {
	Part Part `json:"part"`
	// Events are the numbers of those whose messages it concerns.
	Events []int `json:"events,omitempty"`
	// Side is the most pixels that PartPixels leaves of an image's longer side.
	Side int `json:"side,omitempty"`
	// Tools are the names of those that it concerns, until the next Prefix.
	Tools []string `json:"tools,omitempty"`
}

// Rewound takes every event from a number on out of the view; see Visible.
type Rewound struct {
	From int `json:"target,omitempty"`
	// Changes lists the files restored with it.
	Changes *Changes `json:"changes,omitempty"`
}

// Clears reports whether it empties only the model's context. No message has the number 1.
func (r Rewound) Clears() bool { return r.From == 1 }

// Undone records that the files of a turn were restored.
type Undone struct {
	Turn    int      `json:"target,omitempty"`
	Changes *Changes `json:"changes,omitempty"`
}

// Redone records that the files of an undone turn were changed again.
type Redone Undone

// Amended holds all that an ended turn has changed, now that its jobs have changed more.
type Amended Undone

// TurnEnd closes a turn.
type TurnEnd struct {
	// Text and Code give the cause of a failure.
	Text string `json:"text,omitempty"`
	Code string `json:"code,omitempty"`
	// Turn is the number of the User event that began it.
	Turn    int      `json:"target,omitempty"`
	Millis  int64    `json:"ms,omitempty"`
	Outcome Outcome  `json:"outcome,omitempty"`
	Changes *Changes `json:"changes,omitempty"`
	// Phrase is Text with its key. Lines of the first release have none.
	Phrase phrase.Phrase `json:"phrase,omitzero"`
}

// GoalSet holds the whole goal after a change.
type GoalSet struct {
	Goal Goal `json:"goal"`
}

// Routed holds what the planner's routing chose.
type Routed struct {
	Route Route `json:"route"`
}

// Planned holds a plan.
type Planned struct {
	Text string `json:"text,omitempty"`
}

// Spawned names a child conversation, and the call that started it if one did.
type Spawned struct {
	Call  string `json:"id,omitempty"`
	Child Child  `json:"child"`
}

// Returned says how a child's work ended. One that could not be started has no ID.
type Returned struct {
	Child   Child   `json:"child"`
	Outcome Outcome `json:"outcome"`
	// Cause is that of a failure.
	Cause phrase.Phrase `json:"cause,omitzero"`
}

// Branched holds the candidates that the next reply was chosen from.
type Branched struct {
	Candidates []Candidate `json:"candidates,omitempty"`
}

// Harvested holds what was read from the reasoning of the event numbered Reply.
type Harvested struct {
	Reply   int     `json:"target,omitempty"`
	Harvest Harvest `json:"harvest"`
}

// The live kinds, which are broadcast but neither numbered nor stored.

// Delta adds to the reply being written.
type Delta struct {
	Text string `json:"text,omitempty"`
}

// Thinking adds to the reasoning of the reply being written.
type Thinking struct {
	Text string `json:"text,omitempty"`
}

// Discarded drops the reply being written, after a failed attempt.
type Discarded struct{}

// Progress adds to the output of a running call.
type Progress struct {
	Call string `json:"id,omitempty"`
	Text string `json:"text,omitempty"`
}

// Changed says that state outside the log has changed: status, cards, grants,
// jobs, a retry's countdown or a model's silence.
type Changed struct{}
