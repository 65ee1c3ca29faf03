package store

import (
	"slices"
	"strings"
	"unicode/utf8"

	"reasonix/agent/log/event"
	"reasonix/providers"
)

// cleanText replaces invalid UTF-8 before encoding would, so that the event in
// memory equals the one read back later, and a restart sends the same prefix.
func cleanText(e *event.Event) {
	for _, text := range []*string{&e.Text, &e.Prompt, &e.Reasoning} {
		*text = valid(*text)
	}
	if slices.ContainsFunc(e.Calls, func(c providers.ToolCall) bool { return !utf8.ValidString(c.Arguments) }) {
		e.Calls = slices.Clone(e.Calls)
		for i := range e.Calls {
			e.Calls[i].Arguments = valid(e.Calls[i].Arguments)
		}
	}
}

func valid(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
