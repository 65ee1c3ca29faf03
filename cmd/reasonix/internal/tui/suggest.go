package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"reasonix/agent/conversation"
	"reasonix/agent/slash"
	"reasonix/cmd/reasonix/internal/tui/internal/draw"
)

const maxSuggestions = 7

// suggestions are the ways to complete the word at the cursor.
type suggestions struct {
	items []slash.Completion
	at    int
	// asked is the word that was last looked up, and word the one that items complete.
	asked, word string
}

// dismiss hides the list until the word changes.
func (s *suggestions) dismiss(word string) { *s = suggestions{asked: word, word: word} }

// word is what the host can complete at the cursor: a reference, or a command with
// the start of its argument.
func (m *chat) word() string {
	text := m.composer.Before()
	if at := strings.LastIndex(text, `@"`); at >= 0 && !strings.ContainsAny(text[at+2:], "\"\n") {
		return text[at:]
	}
	if last := text[strings.LastIndexAny(text, " \n")+1:]; strings.HasPrefix(last, "@") {
		return last
	}
	if strings.HasPrefix(text, "/") && strings.Count(text, " ") < 2 && !strings.Contains(text, "\n") {
		return text
	}
	return ""
}

// suggest looks a new word up in the background.
func (m *chat) suggest() tea.Cmd {
	s, word, c := &m.suggestions, m.word(), m.conversation
	if word == "" {
		s.dismiss(word)
	}
	if word == s.asked {
		return nil
	}
	s.asked = word
	return func() tea.Msg {
		items := m.complete(c, word)
		return then(func() tea.Cmd {
			if word == s.asked && word != s.word {
				*s = suggestions{items: items, asked: word, word: word}
			}
			return nil
		})
	}
}

func (m *chat) complete(c *conversation.Conversation, word string) []slash.Completion {
	own := []slash.Completion{
		{Insert: "/quit ", Label: "/quit", Detail: "Leave the chat"},
		{Insert: "/resume ", Label: "/resume", Detail: "Pick an earlier conversation"},
	}
	own = slices.DeleteFunc(own, func(item slash.Completion) bool { return !strings.HasPrefix(item.Label, word) })
	items := slash.Complete(m.ctx, c.Workspace, c.Dir(), word)
	// The host lists the names that start with the word before those that only hold it.
	starts := slices.IndexFunc(items, func(item slash.Completion) bool { return !strings.HasPrefix(item.Insert, word) })
	if starts < 0 {
		starts = len(items)
	}
	return slices.Insert(items, starts, own...)
}

// pressSuggestions reports whether the list had a use for a key.
func (m *chat) pressSuggestions(key string) bool {
	s, word := &m.suggestions, m.word()
	if key == "tab" && word != "" && (word != s.word || len(s.items) == 0) {
		*s = suggestions{items: m.complete(m.conversation, word), asked: word, word: word}
	}
	if len(s.items) == 0 || word != s.word {
		return false
	}
	switch key {
	case "up", "ctrl+p":
		s.at = (s.at + len(s.items) - 1) % len(s.items)
	case "down", "ctrl+n":
		s.at = (s.at + 1) % len(s.items)
	case "enter":
		whole := func(item slash.Completion) bool { return strings.TrimSpace(item.Insert) == word }
		if whole(s.items[s.at]) || s.at == 0 && (slices.ContainsFunc(s.items, whole) || strings.HasSuffix(word, "/")) {
			return false
		}
		fallthrough
	case "tab":
		m.composer.Replace(len(word), s.items[s.at].Insert)
		*s = suggestions{}
	default:
		return false
	}
	return true
}

func (s *suggestions) view(height int) (lines []string) {
	if height = min(height, maxSuggestions); height < 1 {
		return nil
	}
	top := max(0, s.at+1-height)
	shown, column := s.items[top:min(len(s.items), top+height)], 0
	for _, item := range shown {
		column = min(max(column, ansi.StringWidth(item.Label)), 28)
	}
	for i, item := range shown {
		label := "  " + draw.Normal.Paint(item.Label)
		if top+i == s.at {
			label = draw.Accent.Paint("› " + item.Label)
		}
		gap := strings.Repeat(" ", max(2, column+4-ansi.StringWidth(label)))
		lines = append(lines, label+gap+draw.Dim.Paint(item.Detail))
	}
	return lines
}
