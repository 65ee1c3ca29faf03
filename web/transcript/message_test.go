package transcript

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"reasonix/agent/markdown"
)

func TestQuotesComeOutOfAMessageWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.StringMatching("[a-z *`]{0,2}[a-z]")
		before, after := words.Draw(t, "before"), words.Draw(t, "after")+"\n```\nnever closed"
		quote := strings.TrimRight(rapid.StringMatching("[`\n a]{0,30}").Draw(t, "quote"), "\n")
		var got []string
		for passage, quoted := range passages(before + "\n" + markdown.Fenced("go", quote) + "\n" + after) {
			if got = append(got, passage); quoted != (len(got) == 2) {
				t.Fatalf("%q: quoted is %v", passage, quoted)
			}
		}
		if len(got) != 3 || got[0] != before || got[1] != quote || got[2] != after {
			t.Fatalf("got %q", got)
		}
	})
}
