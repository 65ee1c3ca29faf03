package tui

import (
	"fmt"
	"slices"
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

// streamed returns what is printed of a text that comes in small pieces.
func streamed(text string) []string {
	s := transcript{width: 80}
	for piece := range slices.Chunk([]byte(text), 64) {
		s.take(event.Event{Payload: event.Delta{Text: string(piece)}})
	}
	s.take(event.Event{Payload: event.Assistant{Text: text}})
	return s.finished
}

func TestLongCodeIsPrintedAsOneBlock(t *testing.T) {
	code := strings.Repeat("# not a *heading*\n", 2500)
	got := ansi.Strip(strings.Join(streamed("```\n"+code+"```\n\n*after*"), "\n"))
	if got = strings.TrimSpace(strings.ReplaceAll(got, "  ", "")); got != code+"\nafter" {
		t.Errorf("%d bytes are printed of %d, ending in %q", len(got), len(code), got[len(got)-40:])
	}
}

func BenchmarkLongReply(b *testing.B) {
	for _, size := range []int{100_000, 1_000_000} {
		for name, unit := range map[string]string{"mixed": "## Step\n\nIt is in `login`, and **this** fixes it.\n\n- one\n- two\n\n", "list": "- an item with `code`\n", "unclosed": "[a]("} {
			b.Run(fmt.Sprintf("%s/%dKB", name, size/1000), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					streamed(strings.Repeat(unit, size/len(unit)))
				}
			})
		}
	}
}
