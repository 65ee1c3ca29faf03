package tui

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"reasonix/agent/log/catalog"
)

const keyHelp = "In the terminal, `/resume` picks an earlier conversation and `/quit` leaves.\n\n" +
	"- `Enter` sends, and `Ctrl+J` or `Alt+Enter` starts a new line\n" +
	"- `Esc` stops the turn\n" +
	"- `Shift+Tab` cycles Read only, Workspace write, YOLO and Plan; `Ctrl+Y` toggles YOLO\n" +
	"- `Up` recalls a message, or takes a queued one back\n" +
	"- `Ctrl+O` unfolds the last output or reasoning\n" +
	"- `Ctrl+C` twice, or `Ctrl+D`, leaves"

// input takes a key or a paste.
func (m *chat) input(msg tea.Msg) tea.Cmd {
	warned := m.warned
	m.warned = false
	if paste, ok := msg.(tea.PasteMsg); ok {
		if m.dialog != nil {
			m.dialog.paste(paste.Content)
		} else {
			m.composer.Paste(paste.Content)
		}
		return nil
	}
	key := msg.(tea.KeyPressMsg)
	if key.String() == "shift+tab" {
		return m.cycleStance()
	} else if m.settleBy(key.String()) {
		return nil
	}
	switch key.String() {
	case "ctrl+c":
		m.interrupt(warned)
	case "esc":
		m.escape()
	case "ctrl+y":
		m.toggleYOLO()
	case "ctrl+o":
		m.transcript.unfold()
	case "ctrl+l":
		return tea.ClearScreen
	case "ctrl+z":
		return tea.Suspend
	default:
		if m.dialog != nil {
			return m.dialog.press(key)
		}
		if !m.pressSuggestions(key.String()) {
			return m.compose(key)
		}
	}
	return nil
}

// escape closes the nearest thing that is open, and otherwise stops the work.
func (m *chat) escape() {
	switch {
	case m.dialog != nil && m.dialog.card == nil:
		m.dialog = nil
	case m.dialog == nil && len(m.suggestions.items) > 0:
		m.suggestions.dismiss(m.word())
	default:
		if m.abort != nil {
			m.abort()
		}
		m.conversation.Cancel()
	}
}

func (m *chat) interrupt(again bool) {
	switch {
	case m.dialog == nil && !m.composer.Empty():
		m.remember(m.composer.Text())
		m.composer.Set("")
	case again:
		m.quit()
	default:
		m.escape()
		m.warned = true
	}
}

func (m *chat) quit() {
	m.transcript.endReply(m.transcript.reply.text.String())
	m.quitting = true
}

func (m *chat) compose(key tea.KeyPressMsg) tea.Cmd {
	m.typed = time.Now()
	switch name := key.String(); {
	case name == "enter" && strings.HasSuffix(m.composer.Before(), `\`):
		m.composer.Replace(1, "\n")
	case name == "enter":
		return m.submit()
	case name == "ctrl+d" && m.composer.Empty():
		m.quit()
	case name == "up" && m.composer.Empty() && len(m.state.Queue) > 0:
		if last := m.state.Queue[len(m.state.Queue)-1]; m.report(m.conversation.Withdraw(last.ID)) {
			m.restore(last.Text)
			m.refresh()
		}
	case name == "up" || name == "ctrl+p":
		m.moveRow(-1)
	case name == "down" || name == "ctrl+n":
		m.moveRow(1)
	default:
		m.composer.Press(key)
	}
	return nil
}

func (m *chat) submit() tea.Cmd {
	text := strings.TrimRight(m.composer.Text(), " \n")
	m.composer.Set("")
	if strings.TrimSpace(text) == "" {
		if m.state.Status == catalog.Idle {
			m.report(m.conversation.SendQueued())
		}
		return nil
	}
	m.remember(text)
	switch name, id, _ := strings.Cut(text, " "); strings.ToLower(name) {
	case "/quit", "/exit":
		m.quit()
	case "/resume":
		if id != "" {
			return m.open(strings.TrimSpace(id))
		}
		m.offerRecent()
	default:
		m.refresh()
		m.unsent = append(m.unsent, text)
	}
	return m.send()
}
