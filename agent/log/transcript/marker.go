package transcript

import (
	"strings"

	"reasonix/agent/i18n"
	"reasonix/agent/log/event"
)

// Marker is an event that shows as it is.
type Marker struct {
	key
	event.Event
	// An undo or redo comes after the notice of what it kept, and the two make one line:
	// the notice is Joined, and is the other's Notice. A notice that a later one repeats is Joined too.
	Joined bool
	Notice event.Notice
}

// Switched is a change of settings in the middle of a conversation.
type Switched struct {
	key
	from, to event.Settings
}

// Words names what changed; it is empty for settings that are not worth a line.
func (s *Switched) Words(l i18n.Language) string {
	var changes []string
	if s.to.Preset != s.from.Preset {
		changes = append(changes, l.PresetName(s.to.Preset))
	}
	if s.to.Mode != s.from.Mode {
		changes = append(changes, l.T("%s mode", l.ModeName(s.to.Mode)))
	}
	// The first turn pins the default model, which is no change.
	if s.to.Model != s.from.Model && s.from.Model != "" {
		changes = append(changes, s.to.Model)
	}
	if s.to.Effort != s.from.Effort {
		changes = append(changes, l.T("Effort: %s", l.EffortName(s.to.Effort)))
	}
	return strings.Join(changes, " · ")
}

// Compaction words a shortening of the history.
func Compaction(l i18n.Language, m event.Compacted) string {
	before, after := i18n.Count(m.Compaction.Before), i18n.Count(m.Compaction.After)
	if m.Compaction.Stage == event.Summarise {
		return l.T("Earlier messages summarised, %s → %s tokens", before, after)
	}
	return l.T("Old tool results shortened, %s → %s tokens", before, after)
}

// Ending words how a person's command ended.
func Ending(l i18n.Language, m event.Ran) string {
	if m.ExitCode == nil {
		return l.T("did not finish")
	}
	return l.T("exit %d", *m.ExitCode)
}

// Rewind words the place that a conversation was taken back to.
func Rewind(l i18n.Language, m event.Rewound) string {
	switch {
	case m.Clears():
		return l.T("Context cleared")
	case m.Changes.Any():
		return l.T("Rewound to here, with the files")
	}
	return l.T("Rewound to here")
}

// Route words what the planner's routing chose.
func Route(l i18n.Language, m event.Routed) string {
	switch r := m.Route; {
	case r.Route == "plan-only":
		return l.T("Plan only")
	case r.Route == "plan-for-approval":
		return l.T("Plan for your approval")
	case r.Depth == "light":
		return l.T("Light plan, then execute")
	case r.Depth == "full":
		return l.T("Full plan, then execute")
	}
	return l.T("Straight to the executor")
}
