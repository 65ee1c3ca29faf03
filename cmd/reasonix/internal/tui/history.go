package tui

import (
	"slices"

	"reasonix/agent/log/event"
)

// historyDepth is how many of the workspace's other conversations Up reaches into.
const historyDepth = 5

// history is the earlier messages, the latest first. The logs hold them, so it has
// no file of its own.
type history struct {
	entries []string
	// back counts the steps from the draft, which is kept meanwhile.
	back   int
	draft  string
	loaded bool
}

func (m *chat) remember(text string) {
	m.history.entries, m.history.back = slices.Insert(m.history.entries, 0, text), 0
}

// moveRow moves the cursor by a row, or from the first or last one into the history.
func (m *chat) moveRow(rows int) {
	h := &m.history
	if m.composer.MoveRow(m.width-promptWidth, rows) {
		return
	}
	if h.back == 0 {
		m.loadHistory()
		h.draft = m.composer.Text()
	}
	if to := h.back - rows; to >= 0 && to <= len(h.entries) {
		if h.back = to; to == 0 {
			m.composer.Set(h.draft)
		} else {
			m.composer.Set(h.entries[to-1])
		}
		// Suggestions would take the arrow keys for themselves.
		m.suggestions.dismiss(m.word())
	}
}

func (m *chat) loadHistory() {
	h := &m.history
	if !h.loaded {
		h.loaded = true
		h.add(m.conversation.Events())
		read := 0
		for _, s := range m.host.Catalog.List() {
			if s.Workspace == m.state.Workspace && s.ID != m.state.ID && read < historyDepth {
				// A log that cannot be read has no messages to offer.
				_, events, _ := m.host.Catalog.Read(s.ID)
				h.add(events)
				read++
			}
		}
	}
	seen := map[string]bool{"": true}
	h.entries = slices.DeleteFunc(h.entries, func(text string) (repeated bool) {
		repeated, seen[text] = seen[text], true
		return repeated
	})
}

func (h *history) add(events []event.Event) {
	for _, e := range slices.Backward(event.All[event.User](events)) {
		h.entries = append(h.entries, e.Text)
	}
}
