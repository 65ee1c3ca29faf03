package tui

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"reasonix/agent/i18n"
	"reasonix/agent/log/event"
	fold "reasonix/agent/log/transcript"
	"reasonix/agent/refusal"
	"reasonix/cmd/reasonix/internal/tui/internal/draw"
	"reasonix/tools"
)

// typingPause is how long a card waits for a person in the middle of a sentence.
const typingPause = time.Second

// showCards keeps the dialog in step with the cards that wait.
func (m *chat) showCards() {
	if d := m.dialog; d != nil && d.card != nil {
		same := func(card event.Card) bool { return card.ID == d.card.ID && card.Revision == d.card.Revision }
		if !slices.ContainsFunc(m.state.Pending, same) {
			m.dialog = nil
		}
	}
	// What led to a card is printed before the card is.
	due := len(m.state.Pending) > 0 && m.transcript.seq >= m.state.Seq
	if m.dialog == nil && due && (m.composer.Empty() || time.Since(m.typed) > typingPause) {
		m.dialog = m.cardDialog(m.state.Pending[0])
	}
	if d := m.dialog; d != nil && d.body != nil {
		// No part of what is being approved may be out of reach.
		if lines, _, _ := d.lines(m.width); len(lines) > m.height-3 {
			m.transcript.block(draw.Indent(d.drawn))
			d.body, d.drawn = nil, []string{draw.Dim.Paint("It is printed in full above.")}
		}
	}
}

func (m *chat) cardDialog(card event.Card) *dialog {
	d := &dialog{card: &card, overDraft: !m.composer.Empty()}
	d.body = func(width int) []string { return draw.Markdown(width, card.Text) }
	row := func(label string, decision event.Decision, hint string) choice {
		return choice{label: label, hint: hint, pick: func(words string) tea.Cmd {
			return m.answer(event.Answer{Decision: decision, Text: words})
		}}
	}
	switch card.Kind {
	case event.CardApproval, event.CardNetwork:
		action := *cmp.Or(card.Action, &tools.Action{})
		d.title, d.body = fold.ApprovalTitle(i18n.English, action), func(width int) []string { return approval(width, card, action) }
		if d.choices = []choice{row("Allow once", event.Once, "")}; card.Scope != "" {
			d.choices = append(d.choices, row("Allow for this session: "+card.Scope, event.Session, ""))
		}
		d.choices = append(d.choices, row("Deny", event.Deny, "Give a reason, or just press Enter"))
	case event.CardQuestion:
		d.title = "A question for you"
		d.choices = append(m.answers(d), row("Skip", event.Deny, ""))
	case event.CardPlan:
		m.transcript.showPlan(card.Text)
		refine := choice{label: "Refine", hint: "What should change?", pick: m.worded(event.Deny)}
		d.title, d.body = "Go ahead with this plan?", nil
		d.choices = []choice{row("Approve", event.Once, ""), refine, row("Cancel", event.Deny, "")}
	case event.CardSpend:
		d.title, d.body = "A spending cap was reached", func(width int) []string { return draw.Wrap(width, draw.Normal.Of(card.Text)) }
		d.choices = []choice{row("Carry on", event.Once, ""), row("Stop here", event.Deny, "")}
	default:
		m.startForm(d)
	}
	if d.title = joined(d.title, card.From); d.overDraft {
		d.at = -1
	}
	return d
}

func approval(width int, card event.Card, action tools.Action) []string {
	lines := append(draw.Verbatim(width, draw.Accent.Of(action.Target)), draw.Diff(width, action.Diff)...)
	if action.Preview != action.Target {
		lines = append(lines, draw.Verbatim(width, draw.Normal.Of(action.Preview))...)
	}
	for _, note := range [][2]string{{"Why it asks: ", cmp.Or(card.Text, action.Why)}, {"The model says: ", action.Justification}} {
		if note[1] != "" {
			lines = append(lines, draw.Wrap(width, draw.Dim.Of(note[0]+note[1]))...)
		}
	}
	return lines
}

// answers lists a question's choices, and the row for other words.
func (m *chat) answers(d *dialog) (choices []choice) {
	card, answer := d.card, m.worded(event.Once)
	for _, label := range card.Choices {
		c := choice{label: label}
		if !card.Multiple {
			c.pick = func(string) tea.Cmd { return answer(label) }
		}
		choices = append(choices, c)
	}
	if !card.Multiple {
		return append(choices, choice{label: "In your own words", hint: "Type your answer", pick: answer})
	}
	return append(choices, choice{label: "Answer", hint: "Add your own words, or just press Enter", pick: func(words string) tea.Cmd {
		return answer(strings.TrimSpace(strings.Join(append(d.ticked(card.Choices), words), "\n")))
	}})
}

// worded picks a decision that means nothing without words.
func (m *chat) worded(decision event.Decision) func(words string) tea.Cmd {
	return func(words string) tea.Cmd {
		if words == "" {
			m.dialog.problem = "Write something first, or make another choice."
			return nil
		}
		return m.answer(event.Answer{Decision: decision, Text: words})
	}
}

func (m *chat) answer(answer event.Answer) tea.Cmd {
	d := m.dialog
	answer.Revision = d.card.Revision
	if err := m.conversation.Answer(d.card.ID, answer); errors.Is(err, refusal.Invalid) {
		d.problem = err.Error()
	} else {
		m.report(err)
	}
	m.refresh()
	return nil
}
