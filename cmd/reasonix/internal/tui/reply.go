package tui

import (
	"slices"
	"strings"
	"time"

	"reasonix/agent/i18n"
	"reasonix/agent/log/event"
	"reasonix/agent/markdown"
	"reasonix/cmd/reasonix/internal/tui/internal/draw"
)

// reply is the one being written.
type reply struct {
	text, reasoning strings.Builder
	// printed is how much of the text is in the scrollback already. If that ends within a
	// block, lead opens it again, and inCode says whether it is code.
	printed int
	lead    string
	inCode  bool
	// unsettled is how long the rest was when none of it could be printed.
	unsettled int
	began     time.Time
	// thought is set once the line that stands for the reasoning is printed.
	thought bool
}

// rest is the text that is still to be printed.
func (r *reply) rest() string { return r.text.String()[r.printed:] }

func (t *transcript) writing() *reply {
	if t.reply.began.IsZero() {
		t.reply.began = time.Now()
	}
	return &t.reply
}

func (t *transcript) stream(e event.Delta) {
	r := t.writing()
	t.thought(r.reasoning.String(), time.Since(r.began).Milliseconds())
	r.text.WriteString(e.Text)
	for len(r.rest()) > markdown.SectionSize {
		first, rest := markdown.Section{Lead: r.lead, Text: r.rest()}.Cut()
		t.print(first.Text)
		r.lead, r.inCode = rest.Lead, first.CodeGoesOn
	}
	// Reading a long block again for each of its lines would cost the square of its length.
	rest := r.rest()
	if !strings.Contains(e.Text, "\n") || len(rest) > shortBlock && len(rest) < r.unsettled+r.unsettled/8 {
		return
	}
	if settled := draw.Settled(r.lead+rest) - len(r.lead); settled > 0 {
		t.print(rest[:settled])
	}
	r.unsettled = len(r.rest())
}

// shortBlock is the size up to which a block is printed as soon as it has ended.
const shortBlock = 1 << 10

// print moves the start of the reply's rest to the scrollback.
func (t *transcript) print(text string) {
	r := &t.reply
	if r.inCode {
		t.finished = append(t.finished, t.markdown(r.lead+text)...)
	} else {
		t.prose(r.lead + text)
	}
	r.printed, r.lead, r.inCode, r.unsettled = r.printed+len(text), "", false, 0
}

func (t *transcript) discard() {
	if t.reply.printed > 0 {
		t.remark("That reply broke off, and starts again.")
	}
	t.reply = reply{}
}

// thought folds the reasoning into one line.
func (t *transcript) thought(reasoning string, millis int64) {
	if t.reply.thought || strings.TrimSpace(reasoning) == "" {
		return
	}
	t.reply.thought = true
	t.remark("Thought for " + i18n.English.Duration(millis))
	t.folded = func() []string { return t.marked(draw.Dim.Of("·"), draw.Dim.Of(strings.TrimSpace(reasoning))) }
}

func (t *transcript) endReply(text string) {
	if rest, ok := strings.CutPrefix(text, t.reply.text.String()[:t.reply.printed]); ok {
		t.print(rest)
	} else {
		t.prose(text)
	}
	t.reply = reply{}
}

func (t *transcript) answer(e event.Assistant) {
	t.thought(e.Reasoning, e.ThoughtMillis)
	t.endReply(e.Text)
	var broken []string
	for _, citation := range e.Citations {
		if !citation.OK {
			broken = append(broken, "Broken citation "+citation.Target+": "+citation.Reason)
		}
	}
	t.notice(event.Warning, strings.Join(broken, "\n"))
}

// liveReasoning is more of the reasoning than its two lines show.
const liveReasoning = 2 << 10

func (t *transcript) liveReply() []string {
	r, lines := &t.reply, []string(nil)
	if r.text.Len() == 0 && r.reasoning.Len() > 0 {
		latest := draw.Wrap(t.width-2, draw.Dim.And(draw.Italic).Of(strings.TrimSpace(tail(r.reasoning.String(), liveReasoning))))
		lines = slices.Concat(t.marked(draw.Dim.Of("·"), draw.Dim.Of("Thinking")), draw.Indent(last(latest, 2)))
	} else {
		lines = t.markdown(r.lead + r.rest())
	}
	if len(lines) == 0 {
		return nil
	}
	return slices.Insert(lines, 0, "")
}

// tail is at most the last n bytes of a text, from the start of a line if one is near.
func tail(text string, n int) string {
	if len(text) <= n {
		return text
	}
	text = text[len(text)-n:]
	return strings.ToValidUTF8(text[strings.IndexByte(text[:n/2], '\n')+1:], "")
}
