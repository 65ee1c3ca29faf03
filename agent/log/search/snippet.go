package search

import (
	"strings"
	"unicode/utf8"

	"reasonix/tools/disk/document"
)

// snippet returns one line of about width bytes, from where the most telling
// terms lie closest together.
func (p *pattern) snippet(text string, width int) string {
	lead := width / 5
	start := max(p.densest(text, width-lead)-lead, 0)
	start, end := boundary(text, start), boundary(text, start+width)
	line := document.OneLine(text[start:end])
	if start > 0 {
		line = "…" + line
	}
	if end < len(text) {
		line += "…"
	}
	return line
}

// densest returns where the earliest of the weightiest spans of a width begins.
func (p *pattern) densest(text string, width int) int {
	latest := make([]int, len(p.terms))
	var seen termSet
	best, bestWeight := 0, 0.0
	tokenise(text, func(t token) {
		matched := p.match(&t.term)
		if matched == 0 {
			return
		}
		for i := range matched.each {
			latest[i] = t.start
		}
		seen |= matched
		near, start := matched, t.start
		for i := range seen.each {
			if t.end-latest[i] <= width {
				near, start = near|1<<i, min(start, latest[i])
			}
		}
		if weight := p.weight(near); weight > bestWeight {
			best, bestWeight = start, weight
		}
	})
	return best
}

// boundary moves a cut on to the end of a short word, or else of a character.
func boundary(text string, at int) int {
	if at == 0 || at >= len(text) {
		return min(at, len(text))
	}
	if space := strings.IndexAny(text[at:min(at+12, len(text))], " \n"); space >= 0 {
		return at + space
	}
	for at < len(text) && !utf8.RuneStart(text[at]) {
		at++
	}
	return at
}
