package transcript

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"reasonix/agent/log/event"
)

func TestALongAnswerShowsEachWordOnceAtAnySpeed(t *testing.T) {
	var text strings.Builder
	for i, unit := range []string{"A **w%d** of some length, to fill a line.\n\n", "- the item w%d of some length, to fill a line\n", "| w%d | a cell of some length, to fill a line |\n", "code w%d of some length, to fill a line\n"} {
		text.WriteString([]string{"", "", "\n|a|b|\n|-|-|\n", "\n```\n"}[i])
		for range 500 {
			fmt.Fprintf(&text, unit, text.Len())
		}
	}
	marks := func(text string) []string { return regexp.MustCompile(`w\d+`).FindAllString(text, -1) }
	for _, speed := range []int{40, 150, 900} {
		live, page, written := Fold("id", false, nil), show(t, Fold("id", false, nil).Latest()), ""
		for lines := range slices.Chunk(slices.Collect(strings.Lines(text.String())), speed) {
			written += strings.Join(lines, "")
			live.Add(saying(strings.Join(lines, "")))
			if page.apply(live.Patches(t.Context())...); !slices.Equal(marks(page.words()), marks(written)) {
				t.Fatalf("at %d lines an update, the page has %d words of %d", speed, len(marks(page.words())), len(marks(written)))
			}
		}
		if part := live.Part(t.Context(), sectionID(live.Draft.Key(), 0)); part == nil || !strings.Contains(htmlOf(t, part), "<strong>w0</strong>") {
			t.Error("a section of the draft cannot be fetched")
		}
		key := live.Draft.Key()
		live.Add(event.Event{Seq: 1, Payload: event.Assistant{Text: written}})
		if page.apply(live.Patches(t.Context())...); !slices.Equal(marks(page.words()), marks(written)) {
			t.Errorf("at %d lines an update, the reply has %d words of %d", speed, len(marks(page.words())), len(marks(written)))
		}
		if live.Part(t.Context(), sectionID(key, 1)) == nil || live.Part(t.Context(), sectionID(key, 99)) != nil || live.Part(t.Context(), key+"-text-1") != nil {
			t.Error("not just the reply's own sections can be fetched")
		}
	}
}
