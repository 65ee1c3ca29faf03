package transcript

import (
	"slices"
	"strings"

	"reasonix/agent/i18n"
	"reasonix/agent/log/event"
)

// Message is what a person said.
type Message struct {
	key
	Seq  int
	Time int64
	event.User
}

// Reply is what the model said and thought in one step.
type Reply struct {
	key
	Seq int
	event.Assistant
}

// Spoke reports whether the reply has words, and not only thoughts or calls.
func (r *Reply) Spoke() bool { return strings.TrimSpace(r.Text) != "" }

// Thought is the line that stands for the reasoning.
func (r *Reply) Thought(l i18n.Language) string {
	if r.ThoughtMillis < 1000 {
		return l.T("Thought briefly")
	}
	return l.T("Thought for %s", l.Duration(r.ThoughtMillis))
}

// Broken returns the citations that do not hold.
func (r *Reply) Broken() []event.Citation {
	return slices.DeleteFunc(slices.Clone(r.Citations), func(c event.Citation) bool { return c.OK })
}

// Draft is the reply being written.
type Draft struct {
	key
	Reasoning, Text strings.Builder
}

func (t *Transcript) writing() *Draft {
	if t.Draft == nil {
		t.Draft = &Draft{key: t.nextReply()}
	}
	return t.Draft
}
