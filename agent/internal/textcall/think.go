package textcall

import (
	"strings"
	"unicode/utf8"
)

// SplitThought separates reasoning that a server left in the text. Many chat templates
// write the opening <think> themselves, so the reply holds only its end. A tag that
// is quoted, or stands inside a sentence, is being talked about.
func SplitThought(text string) (thought, answer string) {
	if !strings.Contains(text, "</think") {
		return "", text
	}
	start := len(text) - len(strings.TrimLeft(text, spaces))
	opened := -1
	for p := (prose{text: text}); p.seekTag(); p.at++ {
		c := &cursor{text: text, at: p.at}
		switch {
		case p.fence != "" || p.ticks > 0:
		case c.take("<think>") || c.take("<thinking>"):
			if p.at > start && opened < 0 {
				return "", text
			}
			opened = max(opened, c.at)
		case (c.take("</think>") || c.take("</thinking>")) && (opened >= 0 || !p.marked && endsThought(text[:p.at], c.rest()) && !p.closesQuote(c.at)):
			return strings.TrimSpace(text[max(opened, 0):p.at]), strings.TrimLeft(c.rest(), spaces)
		}
	}
	return "", text
}

// endsThought reports whether a lone tag follows a line or a sentence, or ends a paragraph.
func endsThought(before, after string) bool {
	last, size := utf8.DecodeLastRuneInString(strings.TrimRight(before, " "))
	return size == 0 || strings.ContainsRune("\n.!?。！？", last) || strings.HasPrefix(after, "\n\n") && !strings.HasSuffix(before, " ")
}
