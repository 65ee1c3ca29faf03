package tui

import (
	"fmt"
	"slices"
	"strings"

	"reasonix/agent/conversation/turn"
	"reasonix/agent/i18n"
	"reasonix/agent/log/event"
	fold "reasonix/agent/log/transcript"
	"reasonix/cmd/reasonix/internal/tui/internal/draw"
	"reasonix/tools"
)

// How many lines of a call show without being asked for.
const (
	outputLines  = 4
	failureLines = 10
	diffLines    = 40
)

func (t *transcript) liveCalls(running []turn.RunningCall) (lines []string) {
	for _, c := range t.fold.Calls {
		if c.Result == nil && slices.ContainsFunc(running, func(r turn.RunningCall) bool { return r.ID == c.ID }) {
			lines = append(lines, t.callLine(draw.Accent.Of("○"), c.Line(i18n.English))[0])
			lines = append(lines, last(t.output(tail(c.Output, 2000)), outputLines)...)
		}
	}
	if len(lines) > 0 && !t.compact {
		return slices.Insert(lines, 0, "")
	}
	return lines
}

func (t *transcript) callLine(sign draw.Span, w fold.Line) []string {
	verb := draw.Normal.Of(w.Verb + " ")
	if w.Verb == "" {
		verb = draw.Dim.Of("$ ")
	}
	if w.Outcome != "" {
		w.Outcome = " · " + w.Outcome
	}
	if w.Subject == "" {
		verb.Text = w.Verb
	}
	return t.marked(sign, verb, draw.Bold.Of(fold.FirstLine(w.Subject)), draw.Dim.Of(w.Outcome))
}

func (t *transcript) result(e event.ToolResult) {
	c := t.fold.Call(e.Call)
	if c == nil {
		return
	}
	detail, w, sign := c.Detail(), c.Line(i18n.English), draw.Good.Of("●")
	var body []string
	switch {
	case c.Decision == event.Deny:
		sign = draw.Bad.Of("✗")
	case c.Failed():
		sign, body = draw.Bad.Of("✗"), t.outputEnd(e.Text, failureLines)
	case detail.Diff != "":
		w.Outcome = fmt.Sprintf("+%d −%d", detail.Added, detail.Removed)
		body = t.head(diffLines, func() []string { return draw.Diff(t.width, detail.Diff) })
	case detail.Todos != nil:
		body = t.todos(detail.Todos)
	case detail.ExitCode != nil:
		body = t.outputEnd(e.Text, outputLines)
	default:
		t.folded = func() []string { return t.output(e.Text) }
	}
	if lines := append(t.callLine(sign, w), body...); t.compact {
		t.finished = append(t.finished, lines...)
	} else {
		t.block(lines)
	}
	t.compact = len(body) == 0
}

// output draws what a tool printed. Of a line that redraws itself, as a progress
// bar does, the last state shows.
func (t *transcript) output(text string) (lines []string) {
	for line := range strings.Lines(strings.TrimRight(text, "\r\n")) {
		line = strings.TrimRight(line, "\r\n")
		lines = append(lines, draw.Verbatim(t.width-2, draw.Dim.Of(line[strings.LastIndexByte(line, '\r')+1:]+"\n"))...)
	}
	return draw.Indent(lines)
}

func (t *transcript) outputEnd(text string, keep int) []string {
	lines := t.output(text)
	if len(lines) <= keep+1 {
		return lines
	}
	t.folded = func() []string { return t.output(text) }
	return append([]string{more(len(lines) - keep)}, last(lines, keep)...)
}

func (t *transcript) todos(todos []tools.Todo) (lines []string) {
	for _, todo := range todos {
		box, style := draw.Dim.Of("[ ]"), draw.Normal
		switch todo.Status {
		case "completed":
			box, style = draw.Good.Of("[x]"), draw.Dim
		case "in_progress":
			box, style = draw.Accent.Of("[>]"), draw.Bold
		}
		lines = append(lines, draw.Hang("  "+box.Style.Paint(box.Text)+" ", "      ", draw.Wrap(t.width-6, style.Of(todo.Content)))...)
	}
	return lines
}
