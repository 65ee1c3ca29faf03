package search

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"iter"
	"strings"

	"reasonix/agent/log/event"
)

// ToolName is the tool that searches. Its calls and results are left out, or
// each search would find the one before it.
const ToolName = "history"

// maxIndexed is how many bytes of a call or a result are searched: its head and tail.
const maxIndexed = 8000

// Text is all that an event says, or "" for one that is not searched.
func Text(e event.Event) string { return textOf(e, func(text string) string { return text }) }

func indexedText(e event.Event) string {
	return textOf(e, func(text string) string {
		if len(text) <= maxIndexed {
			return text
		}
		return text[:boundary(text, maxIndexed*3/4)] + " … " + text[boundary(text, len(text)-maxIndexed/4):]
	})
}

func textOf(e event.Event, bound func(string) string) string {
	switch p := e.Payload.(type) {
	case event.User:
		return p.Text
	case event.Compacted:
		return p.Summary
	case event.Planned:
		return p.Text
	case event.Ran:
		return p.Command + "\n" + bound(p.Text)
	case event.ToolResult:
		if p.Tool != ToolName {
			return bound(p.Text)
		}
	case event.Assistant:
		text := p.Text
		for _, call := range p.Calls {
			if call.Name != ToolName {
				text += "\n" + call.Name + bound(values(call.Arguments))
			}
		}
		return strings.TrimSpace(text)
	}
	return ""
}

// values lists the strings in a call's arguments, without their keys and escapes.
func values(arguments string) string {
	var text strings.Builder
	decoder := json.NewDecoder(strings.NewReader(arguments))
	for {
		token, err := decoder.Token()
		if err != nil {
			return text.String()
		}
		rest := strings.TrimSpace(arguments[decoder.InputOffset():])
		if value, ok := token.(string); ok && !strings.HasPrefix(rest, ":") {
			text.WriteString(" " + value)
		}
	}
}

// entry is a line of a log, with its event's searchable text if it has any.
type entry struct {
	seq  int
	kind event.Type
	// from is where a rewind goes back to.
	from       int
	text       string
	start, end int64
}

// entriesIn reads the whole lines between two offsets. A line that is still being
// written is left for the next time.
func entriesIn(log io.ReaderAt, start, end int64) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		lines := bufio.NewReader(io.NewSectionReader(log, start, end-start))
		for at := start; ; {
			line, err := lines.ReadBytes('\n')
			if err != nil {
				return
			}
			var e event.Event
			// The prefix is the longest line of a short log, and is not worth decoding.
			if bytes.Contains(line[:min(len(line), 40)], []byte(`"type":"prefix"`)) || e.UnmarshalJSON(line) != nil {
				e = event.Event{}
			}
			rewound, _ := e.Payload.(event.Rewound)
			if at += int64(len(line)); !yield(entry{e.Seq, e.Type(), rewound.From, indexedText(e), at - int64(len(line)), at}) {
				return
			}
		}
	}
}

func (e entry) isRewind() bool {
	return e.kind == event.Rewound{}.Type() && !event.Rewound{From: e.from}.Clears()
}
