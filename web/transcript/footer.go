package transcript

import (
	"html"
	"net/url"
	"strconv"
	"strings"

	"reasonix/agent/log/event"
	fold "reasonix/agent/log/transcript"
	"reasonix/web/ui"
)

// review is the side panel's query for the turn's changes, or for one file's.
func review(f *fold.Footer, path string) url.Values {
	query := url.Values{"tab": {"changes"}, "turn": {strconv.Itoa(f.End.Turn)}}
	if path != "" {
		query.Set("path", path)
	}
	return query
}

// withCode returns plain text as HTML, in which what stood in backticks is code.
func withCode(text string) string {
	parts := strings.Split(html.EscapeString(text), "`")
	if len(parts)%2 == 0 {
		return html.EscapeString(text)
	}
	for i := 1; i < len(parts); i += 2 {
		parts[i] = "<code>" + parts[i] + "</code>"
	}
	return strings.Join(parts, "")
}

func tone(m event.Notice) ui.Tone {
	if m.Level == event.Error {
		return ui.Bad
	}
	return ui.Warn
}
