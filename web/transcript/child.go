package transcript

import (
	"context"
	"slices"
	"strings"

	"reasonix/agent/log/event"
	"reasonix/web/ui"
)

// child is a subagent, or the planner, whose transcript is a conversation of its own.
type child struct {
	element
	event.Child
	// doing is its latest step while it works, and "" otherwise.
	doing string
}

func (t *Transcript) spawn(e event.Event, spawned event.Child) {
	c := &child{element: elementOf(e), Child: spawned}
	t.children, t.blocks = append(t.children, c), append(t.blocks, c)
}

// Delegating reports whether the turn under way has subagents.
func (t *Transcript) Delegating() bool { return len(t.children) > 0 }

// Supervise updates the lines of this turn's subagents from their own logs.
func (t *Transcript) Supervise(ctx context.Context, eventsOf func(conversation string) []event.Event) {
	for _, c := range t.children {
		t.setDoing(c, latestStep(ctx, eventsOf(c.ID)))
	}
}

func (t *Transcript) setDoing(c *child, doing string) {
	if c.doing != doing {
		c.doing = doing
		t.touch(c)
	}
}

func latestStep(ctx context.Context, events []event.Event) string {
	for _, e := range slices.Backward(events) {
		switch p := e.Payload.(type) {
		case event.TurnEnd:
			return ""
		case event.Assistant:
			if len(p.Calls) > 0 {
				w := (&call{ToolCall: p.Calls[len(p.Calls)-1]}).wording(ctx)
				return strings.TrimSpace(w.doing + " " + firstLine(w.subject))
			}
		case event.User:
			return ui.T(ctx, "Thinking")
		}
	}
	return ""
}
