package tools

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"net"
	"sync/atomic"

	"reasonix/providers"
	"reasonix/providers/phrase"
	"reasonix/tools/egress"
	"reasonix/tools/sandbox"
)

// MaxResult is the most characters of a result that reach the model. The agent
// cuts a longer one to its head and tail and keeps the whole in a file.
const MaxResult = 32_000

// MaxKept is the most bytes of one result that are kept.
const MaxKept = 50 << 20

// ErrStale comes from Call.Authorize when the permissions changed before the
// action could be judged. The tool returns it without having acted, and is then
// run again under the new boundary.
var ErrStale = errors.New("the permissions changed")

// Call connects one running tool call with its conversation.
type Call struct {
	// ID is the model's id for the call.
	ID string
	// Conversation names the one whose person answers the call's cards.
	Conversation string
	// Boundary is what the call may touch.
	Boundary *sandbox.Boundary
	// Authorize blocks until the action is allowed, by rule or by a person, and
	// otherwise returns the refusal for the model to read.
	Authorize func(context.Context, Action) error
	// Extend replaces Boundary with one for a command: with what grants let commands reach,
	// and with the given actions, which have been authorized.
	Extend func(once []Action)
	// Passage returns what decides about a command's connections. A job's outlasts the call.
	Passage func(command string, job bool) egress.Permit
	// Desk returns what makes the git pushes of a command.
	Desk func(Command) func(context.Context, net.Conn)
	// Sources yields the texts of the conversation that the model did not write: the
	// person's, and what the web tools brought.
	Sources iter.Seq[string]
	// Concealed reports whether a rule keeps a real path out of searches and
	// listings. It is safe to call from many goroutines.
	Concealed func(path string) bool
	// Unmasks reports whether a rule or a grant lets the model see the secrets of a real path.
	Unmasks func(path string) bool
	// Seen returns the hash of a file as the model last saw it, or "".
	Seen func(path string) string
	// Edited, if set, hears of each file that the tool has changed.
	Edited func(Edit)
	// Progress shows more output to whoever watches. It never blocks.
	Progress func(text string)
	// Fill shows a form and waits for its answer, or for the context to end. It is
	// nil when nobody can answer.
	Fill func(context.Context, Form) (FormAnswer, error)
	// Run runs another tool as this call, through hooks and rules.
	Run func(context.Context, Tool, json.RawMessage) (string, error)
	// Waited is the milliseconds spent on cards, which are not the tool's own.
	Waited atomic.Int64

	// Detail and Images are filled in by the tool.
	Detail Detail
	Images []providers.Image
	// Unmasked, set by the tool, says that a person has let the result show its secrets.
	Unmasked bool
	// EndTurn, set by the tool, ends the turn once the step's results are stored.
	EndTurn bool
}

// Command is one that is about to start.
type Command struct {
	Boundary *sandbox.Boundary
	Permit   egress.Permit
	// Job is set if it outlasts its call.
	Job bool
	// Pause stops its timeout while a person is asked.
	Pause func() (resume func())
}

// Edit is a change to the file at a real path, with the text that it had.
type Edit struct {
	Path, Before string
	Created      bool
}

// Form asks a person for values that fit Schema, or else to visit URL.
type Form struct {
	// From names who asks, and Text says what for.
	From, Text string
	Schema     json.RawMessage
	URL        string
}

// FormAnswer is a person's reply to a Form.
type FormAnswer struct {
	Accepted bool
	// Text is what they wrote beside it, and Values the fields as a JSON object.
	Text   string
	Values json.RawMessage
}

// Detail is what a result holds for people and for the host, beside the text
// for the model. It is stored with the result.
type Detail struct {
	// Path is the file or folder concerned, relative to the workspace if inside.
	Path string `json:"path,omitempty"`
	// Count is the lines read, matches found or entries listed.
	Count int `json:"count,omitempty"`
	// Diff is a change as a unified diff, with its counts of lines.
	Diff    string `json:"diff,omitempty"`
	Added   int    `json:"added,omitempty"`
	Removed int    `json:"removed,omitempty"`
	Created bool   `json:"created,omitempty"`
	// ExitCode is set when a command ran to its end.
	ExitCode *int `json:"exitCode,omitempty"`
	TimedOut bool `json:"timedOut,omitempty"`
	// Denied is set when the sandbox stopped a command.
	Denied bool `json:"denied,omitempty"`
	// Job is the id of the background job concerned.
	Job string `json:"job,omitempty"`
	// FromJob is set for a page that the conversation's own commands served.
	FromJob bool `json:"fromJob,omitempty"`
	// Element is the name of what the browser acted on.
	Element string `json:"element,omitempty"`
	// Whole is the name, in the conversation's /tmp, of the full output of a
	// result that was cut.
	Whole string `json:"whole,omitempty"`
	// Todos is the whole to-do list after the call.
	Todos []Todo `json:"todos,omitzero"`
	// Saw is the file that the model now knows in its current state.
	Saw *Sighting `json:"saw,omitempty"`
	// Notes are Reasonix's own words within the text, for a surface to translate.
	Notes []phrase.Phrase `json:"notes,omitempty"`
}

// Note records words that go into the result's text, and returns their English.
func (d *Detail) Note(words phrase.Phrase) string {
	d.Notes = append(d.Notes, words)
	return words.String()
}

// Sighting records the content of a file at the time the model read or wrote it.
type Sighting struct {
	// Path is the file's real path.
	Path string `json:"path"`
	Hash string `json:"hash"`
}

// Todo is one item of the model's to-do list.
type Todo struct {
	Content string `json:"content"`
	// Status is pending, in_progress or completed.
	Status string `json:"status"`
}
