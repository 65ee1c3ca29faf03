package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"reasonix/agent/conversation"
	"reasonix/agent/i18n"
	"reasonix/agent/log/event"
	fold "reasonix/agent/log/transcript"
	"reasonix/cmd/reasonix/internal/tui/internal/draw"
)

// transcript draws a conversation's events as lines.
type transcript struct {
	fold  fold.Transcript
	width int
	// seq is the number of the last stored event that it has seen.
	seq int
	// finished are the lines that wait to be printed.
	finished []string
	// compact is set after a lone line of a call, which the next one follows closely.
	compact bool

	reply reply
	// plan is the last one printed, and folded draws what was last left out.
	plan   string
	folded func() []string
}

// replayed is about how many events of a stored conversation are printed.
const replayed = 300

func (t *transcript) replay(events []event.Event) {
	visible := event.Shown(events)
	start := max(0, len(visible)-replayed)
	for start > 0 && !event.Is[event.User](visible[start]) {
		start--
	}
	if slices.ContainsFunc(visible[:start], event.Is[event.User]) {
		t.remark("Earlier messages are left out; the page shows them all.")
	}
	for _, e := range visible[start:] {
		t.take(e)
	}
}

func (t *transcript) take(e event.Event) {
	t.seq = max(t.seq, e.Seq)
	t.fold.Add(e)
	switch p := e.Payload.(type) {
	case event.User:
		t.message(p)
	case event.Thinking:
		t.writing().reasoning.WriteString(p.Text)
	case event.Delta:
		t.stream(p)
	case event.Discarded:
		t.discard()
	case event.Assistant:
		t.answer(p)
	case event.ToolResult:
		t.result(p)
	case event.Decided:
		t.decided(p)
	case event.Notice:
		t.notice(p.Level, p.Text)
	case event.Ran:
		t.remark(joined("You ran "+headline(p.Command), fold.Ending(i18n.English, p)))
	case event.Planned:
		t.showPlan(p.Text)
	case event.Spawned:
		t.remark(joined(p.Child.Name+" started", headline(p.Child.Task)))
	case event.GoalSet:
		status := i18n.English.GoalState(p.Goal.Status)
		t.remark(joined(status, fmt.Sprintf("round %d", p.Goal.Round), cmp.Or(p.Goal.Reason, p.Goal.Objective)))
	case event.Compacted:
		t.remark(fold.Compaction(i18n.English, p))
	case event.Routed:
		t.remark(fold.Route(i18n.English, p))
	case event.Rewound:
		if p.Clears() {
			t.remark(fold.Rewind(i18n.English, p))
		} else {
			t.remark("Rewound: the model no longer sees the messages that were taken back.")
		}
	case event.TurnEnd:
		t.end(p)
	}
}

// live draws what is not finished yet.
func (t *transcript) live(state conversation.State) []string {
	return append(t.liveReply(), t.liveCalls(state.Running)...)
}

// block finishes lines, with a blank one above them.
func (t *transcript) block(lines []string) {
	if len(lines) > 0 {
		t.finished, t.compact = append(append(t.finished, ""), lines...), false
	}
}

// marked draws text that hangs from a sign.
func (t *transcript) marked(sign draw.Span, text ...draw.Span) []string {
	return draw.Hang(sign.Style.Paint(sign.Text)+" ", "  ", draw.Wrap(t.width-2, text...))
}

func (t *transcript) markdown(text string) []string {
	return draw.Indent(draw.Markdown(t.width-2, text))
}

func (t *transcript) prose(text string) { t.block(t.markdown(text)) }

func (t *transcript) remark(text string) { t.block(t.marked(draw.Dim.Of("·"), draw.Dim.Of(text))) }

func (t *transcript) problem(text string) { t.notice(event.Error, text) }

func (t *transcript) notice(level event.Level, text string) {
	switch level {
	case event.Error:
		t.block(t.marked(draw.Bad.Of("✗"), draw.Bad.Of(text)))
	case event.Warning:
		t.block(t.marked(draw.Warn.Of("!"), draw.Warn.Of(text)))
	default:
		t.remark(text)
	}
}

const messageLines = 20

func (t *transcript) message(e event.User) {
	for _, attachment := range e.Attachments {
		e.Text += "\n[" + cmp.Or(attachment.Name, attachment.MediaType) + "]"
	}
	text := strings.TrimLeft(e.Text, "\n")
	t.block(t.head(messageLines, func() []string { return t.marked(draw.Accent.Of(">"), draw.Bold.Of(text)) }))
}

// head keeps the first lines of a drawing, and the rest for Ctrl+O.
func (t *transcript) head(keep int, whole func() []string) []string {
	lines := whole()
	if len(lines) <= keep+1 {
		return lines
	}
	t.folded = whole
	return append(lines[:keep], more(len(lines)-keep))
}

func more(lines int) string {
	return draw.Dim.Paint(fmt.Sprintf("  … %d more lines · Ctrl+O", lines))
}

func (t *transcript) unfold() {
	if t.folded != nil {
		t.block(t.folded())
		t.folded = nil
	}
}

// showPlan prints a plan once, though an event and a card may both bring it.
func (t *transcript) showPlan(text string) {
	if text != t.plan {
		t.plan = text
		t.block([]string{draw.Accent.Paint("◆ ") + draw.Bold.Paint("Plan")})
		t.prose(text)
	}
}

func (t *transcript) decided(e event.Decided) {
	words := strings.TrimSuffix(fold.Decision(i18n.English, e)+": "+fold.Asked(e), ": ")
	if e.Card.Kind == event.CardPlan {
		t.showPlan(e.Card.Text)
	}
	if e.Answer.Decision == event.Session {
		words = "You allowed " + e.Card.Scope + " for this session"
	}
	t.remark(strings.TrimSpace(words + "\n" + e.Answer.Text))
}

func (t *transcript) end(e event.TurnEnd) {
	t.endReply(t.reply.text.String())
	switch e.Outcome {
	case event.Failed:
		t.problem(e.Text + "\nThe message is kept: /retry tries again.")
	case event.Stopped:
		t.remark("Stopped")
	case event.Interrupted:
		t.remark("Interrupted, because Reasonix was closed")
	}
	if e.Changes == nil {
		return
	}
	if files := len(e.Changes.Files) + e.Changes.More; files > 0 {
		t.remark(joined(i18n.English.N(files, "1 file changed", "%d files changed"), "/undo reverts"))
	}
	if len(e.Changes.Git) > 0 {
		t.remark("Changed in git: " + strings.Join(e.Changes.Git, ", "))
	}
	for _, gap := range e.Changes.Uncovered {
		t.remark(gap)
	}
}

// headline is the first line of a text, marked if there is more.
func headline(text string) string {
	line, _, cut := strings.Cut(strings.TrimSpace(text), "\n")
	if cut {
		return line + " …"
	}
	return line
}
