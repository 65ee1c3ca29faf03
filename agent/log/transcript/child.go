package transcript

import (
	"slices"
	"strings"

	"reasonix/agent/i18n"
	"reasonix/agent/log/event"
	"reasonix/providers/phrase"
)

// Child is a subagent, or the planner, whose transcript is a conversation of its own.
// One that could not be started has no ID.
type Child struct {
	key
	event.Child
	ChildProgress
	// Outcome is how it ended, if that is known, and Cause why it failed.
	Outcome event.Outcome
	Cause   phrase.Phrase
}

// ChildProgress is where a child stands until it ends, and is zero from then on.
type ChildProgress struct {
	// Live is set throughout, Queued until it begins, and Waiting while it has a card.
	Live, Queued, Waiting bool
	// Doing is its latest step.
	Doing string
}

// RoleName translates the names that Reasonix gives a child itself. Any other is a profile's.
func RoleName(l i18n.Language, name string) string {
	switch role, number, _ := strings.Cut(name, " "); role {
	case "subagent":
		return strings.TrimSpace(l.T("subagent") + " " + number)
	case "planner":
		return l.T("planner")
	}
	return name
}

// State words where the child stands, or is "" if an old log does not say.
func (c *Child) State(l i18n.Language) string {
	switch {
	case c.Waiting:
		return l.T("Needs you")
	case c.Queued:
		return l.T("Queued")
	case c.Live:
		return l.T("Running")
	case c.Outcome == event.Done:
		return l.T("Finished")
	case c.Outcome == event.Failed:
		return l.T("Failed")
	case c.Outcome == event.Stopped:
		return l.T("Stopped")
	case c.Outcome == event.Interrupted:
		return l.T("Interrupted")
	}
	return ""
}

func (t *Transcript) spawn(e event.Event, spawned event.Child) {
	c := &Child{key: keyOf(e), Child: spawned, ChildProgress: ChildProgress{Live: true}}
	t.Children, t.Blocks = append(t.Children, c), append(t.Blocks, c)
}

func (t *Transcript) welcomeBack(e event.Event, back event.Returned) {
	i := slices.IndexFunc(t.Children, func(c *Child) bool { return c.ID == back.Child.ID })
	if i < 0 {
		i = len(t.Children)
		t.spawn(e, back.Child)
	}
	c := t.Children[i]
	c.ChildProgress, c.Outcome, c.Cause = ChildProgress{}, back.Outcome, back.Cause
	t.Children = slices.Delete(t.Children, i, i+1)
	t.touch(c)
}

// Supervise updates the lines of the subagents that have not ended, from their own logs
// and the cards that wait.
func (t *Transcript) Supervise(l i18n.Language, cards []event.Card, eventsOf func(conversation string) []event.Event) {
	for _, c := range t.Children {
		events := eventsOf(c.ID)
		t.setProgress(c, ChildProgress{
			Live: true, Queued: !slices.ContainsFunc(events, event.Is[event.User]), Doing: latestStep(l, events),
			Waiting: slices.ContainsFunc(cards, func(card event.Card) bool { return card.From == c.Name }),
		})
	}
}

func (t *Transcript) setProgress(c *Child, now ChildProgress) {
	if c.ChildProgress != now {
		c.ChildProgress = now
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
