package pathglob

import (
	"github.com/bmatcuk/doublestar/v4"

	"reasonix/providers/phrase"
)

const (
	maxLength = 4096
	// maxReadings bounds the work of one match, which tries each way of taking the braces.
	maxReadings = 1000
)

// Check refuses a glob that is malformed, or that one name could take hours to match.
func Check(glob string) error {
	switch {
	case len(glob) > maxLength:
		return phrase.Errorf("a pattern may have %d bytes; use several shorter ones", maxLength)
	case !doublestar.ValidatePattern(glob):
		return phrase.Errorf("a [ or { is not closed; close it, or put a backslash before it")
	case readings(glob) > maxReadings:
		return phrase.Errorf("its braces stand for more than %d patterns; use * or [abc] in place of some", maxReadings)
	}
	return nil
}

// readings counts the patterns that a glob's braces stand for, up to just past the limit.
func readings(glob string) int {
	// Of an open group, done counts its finished alternatives and current the one being read.
	type group struct{ done, current int }
	open := []group{{0, 1}}
	for i := 0; i < len(glob); i++ {
		top := &open[len(open)-1]
		switch c := glob[i]; {
		case c == '\\':
			i++
		case c == '{':
			open = append(open, group{0, 1})
		case c == ',' && len(open) > 1:
			*top = group{top.done + top.current, 1}
		case c == '}' && len(open) > 1:
			ways := top.done + top.current
			open = open[:len(open)-1]
			open[len(open)-1].current = min(open[len(open)-1].current*min(ways, maxReadings+1), maxReadings+1)
		}
	}
	// A brace inside [] opens no group, and must not hide those after it.
	total := 1
	for _, g := range open {
		total = min(total*min(g.done+g.current, maxReadings+1), maxReadings+1)
	}
	return total
}
