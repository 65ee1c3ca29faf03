package transcript

import (
	"context"
	"strings"

	"reasonix/agent/log/event"
	"reasonix/web/ui"
)

// marker is an event that shows as it is.
type marker struct {
	element
	event.Event
}

// switched is a change of settings in the middle of a conversation.
type switched struct {
	element
	from, to event.Settings
}

// words names what changed; it is empty for settings that the page does not mark.
func (s *switched) words(ctx context.Context) string {
	var changes []string
	if s.to.Preset != s.from.Preset {
		changes = append(changes, ui.PresetName(ctx, s.to.Preset))
	}
	if s.to.Mode != s.from.Mode {
		changes = append(changes, ui.T(ctx, "%s mode", ui.ModeName(ctx, s.to.Mode)))
	}
	// The first turn pins the default model, which is no change.
	if s.to.Model != s.from.Model && s.from.Model != "" {
		changes = append(changes, s.to.Model)
	}
	if s.to.Effort != s.from.Effort {
		changes = append(changes, ui.T(ctx, "Effort: %s", ui.EffortName(ctx, s.to.Effort)))
	}
	return strings.Join(changes, " · ")
}

func compaction(ctx context.Context, m event.Compacted) string {
	before, after := ui.Count(m.Compaction.Before), ui.Count(m.Compaction.After)
	if m.Compaction.Stage == event.Summarise {
		return ui.T(ctx, "Earlier messages summarised, %s → %s tokens", before, after)
	}
	return ui.T(ctx, "Old tool results shortened, %s → %s tokens", before, after)
}

func rewound(ctx context.Context, m event.Rewound) string {
	switch {
	case m.From == 1:
		return ui.T(ctx, "Context cleared")
	case m.Changes != nil && len(m.Changes.Files) > 0:
		return ui.T(ctx, "Rewound to here, with the files")
	}
	return ui.T(ctx, "Rewound to here")
}

func route(ctx context.Context, m event.Routed) string {
	switch r := m.Route; {
	case r.Route == "plan-only":
		return ui.T(ctx, "Plan only")
	case r.Route == "plan-for-approval":
		return ui.T(ctx, "Plan for your approval")
	case r.Depth == "light":
		return ui.T(ctx, "Light plan, then execute")
	case r.Depth == "full":
		return ui.T(ctx, "Full plan, then execute")
	}
	return ui.T(ctx, "Straight to the executor")
}

// decision words the answer to a card.
func decision(ctx context.Context, m event.Decided) string {
	refused := m.Answer.Decision == event.Deny
	switch kind := m.Card.Kind; {
	case kind == event.CardPlan && !refused:
		return ui.T(ctx, "You approved the plan")
	case kind == event.CardPlan && m.Answer.Text != "":
		return ui.T(ctx, "You asked for a better plan")
	case kind == event.CardPlan:
		return ui.T(ctx, "You cancelled the plan")
	case refused:
		return ui.T(ctx, "You declined")
	case kind == event.CardQuestion || kind == event.CardForm:
		return ui.T(ctx, "You answered")
	}
	return ui.T(ctx, "You allowed")
}

// asked is what a card was about, in one line.
func asked(m event.Decided) string {
	switch card := m.Card; {
	case card.Kind == event.CardPlan:
		return ""
	case card.Action != nil:
		return firstLine(card.From + " " + card.Action.Tool + " " + card.Action.Target)
	}
	return firstLine(m.Card.Text)
}

func tone(m event.Notice) ui.Tone {
	if m.Level == event.Error {
		return ui.Bad
	}
	return ui.Warn
}
