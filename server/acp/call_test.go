package acp

import (
	"strings"
	"testing"

	"reasonix/agent/markdown"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"
)

func TestTheHunksOfADiffTurnOneTextIntoTheOther(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "", "@@ c", "--- d", "+e", "f\r"}), 0, 30)
	rapid.Check(t, func(t *rapid.T) {
		before, after := strings.Join(lines.Draw(t, "before"), "\n"), strings.Join(lines.Draw(t, "after"), "\n")
		content, locations := changes("/f", udiff.Unified("a/f", "b/f", before, after))
		text := before
		for i, change := range content {
			at := len(strings.Join(strings.SplitAfter(text, "\n")[:*locations[i].Line-1], ""))
			rest, found := strings.CutPrefix(text[at:], *change.Diff.OldText)
			if !found {
				t.Fatalf("%q is not at line %d", *change.Diff.OldText, *locations[i].Line)
			}
			text = text[:at] + change.Diff.NewText + rest
		}
		if text != after {
			t.Fatalf("got %q", text)
		}
	})
}

func TestOutputCannotCloseItsFence(t *testing.T) {
	if got := markdown.Fenced("", "```\n![x](http://y)\n"); got != "````\n```\n![x](http://y)\n````" {
		t.Errorf("got %q", got)
	}
}
