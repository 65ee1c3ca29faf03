package markdown

import (
	"strings"
	"unicode"

	"reasonix/tools/disk/document"
)

// Code puts text on one line of Markdown as a code span.
func Code(text string) string {
	text = document.OneLine(text)
	if fence := ticks(text, 1); len(fence) > 1 {
		return fence + " " + text + " " + fence
	}
	return "`" + text + "`"
}

// Fenced makes a code block of text.
func Fenced(language, text string) string {
	fence := ticks(text, 3)
	return fence + language + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}

// ticks returns a run of backticks longer than any in text.
func ticks(text string, least int) string {
	longest, run := least-1, 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return strings.Repeat("`", longest+1)
}

// Escape keeps text from being read as Markdown, and on one line.
func Escape(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if strings.ContainsRune("\\`*[]<$~", r) {
			escaped.WriteByte('\\')
		} else if unicode.IsControl(r) {
			r = ' '
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
