package transcript

import (
	"slices"
	"strings"

	"reasonix/agent/i18n"
	"reasonix/agent/log/event"
)

// Child is a subagent, or the planner, whose transcript is a conversation of its own.
type Child struct {
	key
	event.Child
	// Doing is its latest step while it works, and "" otherwise.
	Doing string
}

func (t *Transcript) spawn(e event.Event, spawned event.Child) {
	c := &Child{key: keyOf(e), Child: spawned}
	t.Children, t.Blocks = append(t.Children, c), append(t.Blocks, c)
}

// Supervise updates the lines of this turn's subagents from their own logs.
func (t *Transcript) Supervise(l i18n.Language, eventsOf func(conversation string) []event.Event) {
	for _, c := range t.Children {
		t.setDoing(c, latestStep(l, eventsOf(c.ID)))
	}
}

func (t *Transcript) setDoing(c *Child, doing string) {
	if c.Doing != doing {
		c.Doing = doing
		t.touch(c)
	}
}

func latestStep(l i18n.Language, events []event.Event) string {
	for _, e := range slices.Backward(events) {
		switch p := e.Payload.(type) {
		case event.TurnEnd:
			return ""
		case event.Assistant:
			if len(p.Calls) > 0 {
				w := (&Call{ToolCall: p.Calls[len(p.Calls)-1]}).wording(l)
				return strings.TrimSpace(w.doing + " " + FirstLine(w.subject))
			}
		case event.User:
			return l.T("Thinking")
		}
	}
	return ""
}
