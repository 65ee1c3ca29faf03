package tui

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"reasonix/agent/log/event"
	"reasonix/agent/slash"
	"reasonix/tools"
)

// Each overlay is listed here, with whether it hides the composer.
var overlays = map[string]struct {
	modal bool
	open  func(*chat)
}{
	"none":        {false, func(*chat) {}},
	"suggestions": {false, func(m *chat) { m.suggestions.items = make([]slash.Completion, 30) }},
	"recent":      {true, func(m *chat) { m.dialog = &dialog{title: "Carry on with", choices: make([]choice, maxRecent)} }},
	"approval":    {true, waiting(event.Card{Kind: event.CardApproval, Action: &tools.Action{Target: strings.Repeat("宽 long\n", 40)}})},
	"question":    {true, waiting(event.Card{Kind: event.CardQuestion, Text: "Which?", Choices: make([]string, 12)})},
	"plan":        {true, waiting(event.Card{Kind: event.CardPlan, Text: "Bake."})},
	"spend":       {true, waiting(event.Card{Kind: event.CardSpend, Text: "More?"})},
	"form":        {true, waiting(event.Card{Kind: event.CardForm, Schema: []byte(`{"properties":{"a":{"type":"string"}}}`)})},
}

func waiting(card event.Card) func(*chat) {
	return func(m *chat) { m.state.Pending = []event.Card{card} }
}

func TestLayout(t *testing.T) {
	for name, overlay := range overlays {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			m := &chat{ctx: t.Context(), width: rapid.IntRange(10, 120).Draw(t, "width"), height: rapid.IntRange(4, 50).Draw(t, "height")}
			m.transcript = transcript{width: m.width}
			m.transcript.take(event.Event{Payload: event.Delta{Text: strings.Repeat("words ", 300)}})
			m.composer.Set(strings.Repeat("draft\n", rapid.IntRange(0, 10).Draw(t, "lines")))
			overlay.open(m)
			m.showCards()

			view := m.View()
			lines := strings.Split(view.Content, "\n")
			if hidden := !strings.Contains(view.Content, "❯"); hidden != overlay.modal || m.hideComposer() != overlay.modal {
				t.Fatalf("the composer is hidden: %v\n%s", hidden, view.Content)
			}
			if len(lines) >= m.height || view.Cursor != nil && (view.Cursor.Y >= len(lines)-1 || view.Cursor.X > m.width) {
				t.Fatalf("%d lines, with the cursor at %v", len(lines), view.Cursor)
			}
			for _, line := range lines {
				if ansi.StringWidth(line) > m.width {
					t.Fatalf("too wide: %q", line)
				}
			}
		}))
	}
}
