package transcript

import (
	"iter"
	"strings"
)

// passages cuts what a person wrote into its own words and the code that it quotes
// between fences. Nothing else in it is read as Markdown.
func passages(text string) iter.Seq2[string, bool] {
	return func(yield func(passage string, quoted bool) bool) {
		// Words run from start to the open fence, and the quote begins at inside.
		var start, opened, inside, at int
		fence := ""
		for line := range strings.Lines(text) {
			bare := strings.TrimSpace(line)
			rest := strings.TrimLeft(bare, "`")
			switch ticks := bare[:len(bare)-len(rest)]; {
			case fence == "" && len(ticks) >= 3 && !strings.Contains(rest, "`"):
				fence, opened, inside = ticks, at, at+len(line)
			case fence != "" && len(ticks) >= len(fence) && rest == "":
				if opened > start && !yield(strings.TrimSuffix(text[start:opened], "\n"), false) || !yield(strings.TrimSuffix(text[inside:at], "\n"), true) {
					return
				}
				fence, start = "", at+len(line)
			}
			at += len(line)
		}
		if start < len(text) {
			yield(text[start:], false)
		}
	}
}
