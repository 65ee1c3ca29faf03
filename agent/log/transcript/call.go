package transcript

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/tools"
)

// Call is one use of a tool.
type Call struct {
	key
	providers.ToolCall
	// asked and answered are the numbers of the reply that made it and of its result.
	asked, answered int
	// Within is the block that shows it: itself, or a run of reads.
	Within Block
	// Result is nil while it runs.
	Result *event.ToolResult
	// Started is set when the calls before it are done, and Waiting while a card
	// asks about it.
	Started, Waiting bool
	Decision         event.Decision
	// Explained is whether the person gave a reason with the decision.
	Explained bool
	// Output is the end of what it has printed so far; unsent is the end of that.
	Output, unsent string
}

// Reads is a run of calls that only look, with the thinking between them.
type Reads struct {
	key
	Steps []Block
}

func callsOf(seq int, e event.Assistant) []*Call {
	calls := make([]*Call, len(e.Calls))
	for i, c := range e.Calls {
		calls[i] = &Call{key: key(fmt.Sprintf("c%d-%d", seq, i)), ToolCall: c, asked: seq}
	}
	return calls
}

func (c *Call) reads() bool {
	return c.Name == "read_file" || c.Name == "ls" || c.Name == "grep" || c.Name == "glob"
}

// Detail is empty until the result has one.
func (c *Call) Detail() tools.Detail {
	if c.Result == nil || c.Result.Detail == nil {
		return tools.Detail{}
	}
	return *c.Result.Detail
}

// Failed also holds for a command that ran and did not succeed.
func (c *Call) Failed() bool {
	d := c.Detail()
	return c.Result != nil && (c.Result.Failed || d.TimedOut || d.Denied || d.ExitCode != nil && *d.ExitCode != 0)
}

// advance marks the first unanswered call as started.
func (t *Transcript) advance() {
	if i := slices.IndexFunc(t.Calls, func(c *Call) bool { return c.Result == nil }); i >= 0 && !t.Calls[i].Started {
		t.Calls[i].Started = true
		t.touch(t.Calls[i].Within)
	}
}

func (t *Transcript) finishCall(seq int, e event.ToolResult) {
	if c := t.Call(e.Call); c != nil {
		c.Result, c.answered, c.Output, c.unsent = &e, seq, "", ""
		t.touch(c.Within)
		t.advance()
	}
}

// Await marks the calls that cards are asking about.
func (t *Transcript) Await(cards []event.Card) {
	for _, c := range t.Calls {
		if waiting := slices.ContainsFunc(cards, func(card event.Card) bool { return card.Call == c.ID }); waiting != c.Waiting {
			c.Waiting = waiting
			t.touch(c.Within)
		}
	}
}

// liveLimit is how much of a running call's output is held.
const liveLimit = 32 << 10

func (t *Transcript) progress(e event.Progress) {
	c := t.Call(e.Call)
	if c == nil || c.Result != nil {
		return
	}
	if c.Output == "" {
		t.touch(c.Within)
	}
	c.Output, c.unsent = c.Output+e.Text, c.unsent+e.Text
	if len(c.Output) > liveLimit {
		c.Output, c.unsent = strings.ToValidUTF8(c.Output[len(c.Output)-liveLimit/2:], ""), ""
		t.touch(c.Within)
	}
}

// TakeOutput returns what has been added to Output since it was last called.
func (c *Call) TakeOutput() string {
	more := c.unsent
	c.unsent = ""
	return more
}

// Arguments are those that a line names, of all the built-in tools together.
type Arguments struct {
	Path, Pattern, Command, URL, Query, Name, ID string
	Workdir, Host                                string
	Action, Target, Text, Symbol                 string
	Tasks                                        []struct{}
}

// Named picks them from the call.
func (c *Call) Named() Arguments {
	var a Arguments
	// An argument of another type is skipped, and the others are still filled in.
	json.Unmarshal([]byte(c.Arguments), &a)
	return a
}

// Calls leaves out the thinking.
func (r *Reads) Calls() []*Call {
	var calls []*Call
	for _, step := range r.Steps {
		if c, ok := step.(*Call); ok {
			calls = append(calls, c)
		}
	}
	return calls
}
