package tui

import (
	"slices"
	"strings"
	"time"

	"reasonix/agent/i18n"
	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/tui/internal/draw"
)

// reply is the one being written.
type reply struct {
	text, reasoning string
	// printed is the start of the text that is in the scrollback already.
	printed string
	began   time.Time
	// thought is set once the line that stands for the reasoning is printed.
	thought bool
}

// rest is the text that is still to be printed.
func (r *reply) rest() string {
	return r.text[len(r.printed):]
}

func (t *transcript) writing() *reply {
	if t.reply.began.IsZero() {
		t.reply.began = time.Now()
	}
	return &t.reply
}

func (t *transcript) stream(e event.Delta) {
	r := t.writing()
	t.thought(r.reasoning, time.Since(r.began).Milliseconds())
	if r.text += e.Text; !strings.Contains(e.Text, "\n") {
		return
	}
	rest := r.rest()
	if settled := draw.Settled(rest); settled > 0 {
		t.prose(rest[:settled])
		r.printed += rest[:settled]
	}
}

func (t *transcript) discard() {
	if t.reply.printed != "" {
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
	t.prose(strings.TrimPrefix(text, t.reply.printed))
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

// liveBytes is more of a growing block than any screen shows.
const liveBytes = 16 << 10

func (t *transcript) liveReply() []string {
	r, lines := &t.reply, []string(nil)
	switch rest := r.rest(); {
	case r.text == "" && r.reasoning != "":
		latest := draw.Wrap(t.width-2, draw.Dim.And(draw.Italic).Of(strings.TrimSpace(tail(r.reasoning, liveBytes/8))))
		lines = slices.Concat(t.marked(draw.Dim.Of("·"), draw.Dim.Of("Thinking")), draw.Indent(last(latest, 2)))
	case len(rest) > liveBytes:
		// The first line says what kind of block this is.
		opening, _, _ := strings.Cut(rest[:200], "\n")
		lines = t.markdown(opening + "\n" + tail(rest, liveBytes/2))
	default:
		lines = t.markdown(rest)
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
