package tui

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"reasonix/agent/log/event"
)

func TestAReplyIsPrintedOnceAndAgainAfterARetry(t *testing.T) {
	s := transcript{width: 60}
	delta := func(text string) { s.take(event.Event{Payload: event.Delta{Text: text}}) }
	delta("lost\n\nhalf\n")
	s.take(event.Event{Payload: event.Discarded{}})
	delta("one\n\ntwo\n")
	delta("\nthree\n")
	s.take(event.Event{Payload: event.Assistant{Text: "one\n\ntwo\n\nthree\nfour"}})
	got := strings.Join(strings.Fields(ansi.Strip(strings.Join(s.finished, "\n"))), " ")
	if want := "lost · That reply broke off, and starts again. one two three four"; got != want {
		t.Errorf("printed %q", got)
	}
}
