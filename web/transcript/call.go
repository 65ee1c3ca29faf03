package transcript

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/tools"
	"reasonix/web/ui"
)

// call is one use of a tool.
type call struct {
	element
	providers.ToolCall
	// asked is the number of the reply that made it.
	asked int
	// within is the block that shows it: itself, or a run of reads.
	within block
	result *event.ToolResult
	// answered is the number of the result.
	answered int
	// started is set when the calls before it are done, and waiting while a card
	// asks about it.
	started, waiting bool
	decision         event.Decision
	// explained is whether the person gave a reason with the decision.
	explained bool
	// output is the end of what it has printed so far; unsent is the end of that.
	output, unsent string
}

// reads is a run of calls that only look, with the thinking between them.
type reads struct {
	element
	steps []block
}

func callsOf(seq int, e event.Assistant) []*call {
	calls := make([]*call, len(e.Calls))
	for i, c := range e.Calls {
		calls[i] = &call{element: element(fmt.Sprintf("c%d-%d", seq, i)), ToolCall: c, asked: seq}
	}
	return calls
}

func (c *call) reads() bool {
	return c.Name == "read_file" || c.Name == "ls" || c.Name == "grep" || c.Name == "glob"
}

func (c *call) detail() tools.Detail {
	if c.result == nil || c.result.Detail == nil {
		return tools.Detail{}
	}
	return *c.result.Detail
}

func (c *call) failed() bool {
	d := c.detail()
	return c.result != nil && (c.result.Failed || d.TimedOut || d.Denied || d.ExitCode != nil && *d.ExitCode != 0)
}

// printout is a result's text. A failure may be Reasonix's own words.
func (c *call) printout(ctx context.Context) string {
	printed := c.result.Text
	if c.result.Failed {
		printed = ui.Say(ctx, c.result.Phrase.Or(printed))
	}
	return strings.TrimRight(plainText(printed), "\n")
}

// openDiffLines is the longest diff that shows without being asked for.
const openDiffLines = 60

// opens reports whether the call's line starts open.
func (c *call) opens() bool {
	if c.result == nil {
		return c.output != ""
	}
	// A denial without a reason holds only the host's words to the model.
	if c.decision == event.Deny {
		return c.explained
	}
	diff := c.detail().Diff
	short := diff != "" && len(diff) < 200*openDiffLines && strings.Count(diff, "\n") <= openDiffLines
	return short || c.failed() || len(c.result.Attachments) > 0
}

func (c *call) inline() bool {
	return c.result == nil || c.opens() || len(c.Arguments)+len(c.result.Text)+len(c.detail().Diff) <= inlineLimit
}

// advance marks the first unanswered call as started.
func (t *Transcript) advance() {
	if i := slices.IndexFunc(t.calls, func(c *call) bool { return c.result == nil }); i >= 0 && !t.calls[i].started {
		t.calls[i].started = true
		t.touch(t.calls[i].within)
	}
}

func (t *Transcript) finishCall(seq int, e event.ToolResult) {
	if c := t.call(e.Call); c != nil {
		c.result, c.answered, c.output, c.unsent = &e, seq, "", ""
		t.touch(c.within)
		t.advance()
	}
}

// Await marks the calls that cards are asking about.
func (t *Transcript) Await(cards []event.Card) {
	for _, c := range t.calls {
		if waiting := slices.ContainsFunc(cards, func(card event.Card) bool { return card.Call == c.ID }); waiting != c.waiting {
			c.waiting = waiting
			t.touch(c.within)
		}
	}
}

// liveLimit is how much of a running call's output the page holds.
const liveLimit = 32 << 10

func (t *Transcript) progress(e event.Progress) {
	c := t.call(e.Call)
	if c == nil || c.result != nil {
		return
	}
	if c.output == "" {
		t.touch(c.within)
	}
	more := plainText(e.Text)
	c.output, c.unsent = c.output+more, c.unsent+more
	if len(c.output) > liveLimit {
		c.output, c.unsent = strings.ToValidUTF8(c.output[len(c.output)-liveLimit/2:], ""), ""
		t.touch(c.within)
	}
}

func (c *call) takeOutput() string {
	more := c.unsent
	c.unsent = ""
	return more
}

var terminalCodes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]") })

// plainText drops the colours and cursor moves that programs write for terminals.
func plainText(output string) string { return terminalCodes().ReplaceAllString(output, "") }

// arguments are those that a line names, of all the built-in tools together.
type arguments struct {
	Path, Pattern, Command, URL, Query, Name, ID string
	Tasks                                        []struct{}
}

func (c *call) arguments() arguments {
	var a arguments
	// An argument of another type is skipped, and the others are still filled in.
	json.Unmarshal([]byte(c.Arguments), &a)
	return a
}

func (r *reads) calls() []*call {
	var calls []*call
	for _, step := range r.steps {
		if c, ok := step.(*call); ok {
			calls = append(calls, c)
		}
	}
	return calls
}
