// Package spelling finds the name that a mistyped one was meant to be.
package spelling

import (
	"strings"
	"unicode"
)

// Nearest returns a name that was begun, or one that is a slip or two away, or else "".
// Letter case does not count, nor do the marks between words.
func Nearest(typed string, names []string) (nearest string) {
	if typed = fold(typed); typed == "" || len(typed) > 200 {
		return ""
	}
	allowed := min(len(typed)/2, max(2, len(typed)/4))
	least := allowed + 2
	for _, name := range names {
		folded := fold(name)
		slips, near := Within(typed, folded, allowed)
		if folded != typed && strings.HasPrefix(folded, typed) {
			slips, near = 1, true
		}
		if near && slips < least {
			nearest, least = name, slips
		}
	}
	return nearest
}

func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r == '.' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// Within is Distance, if that is at most allowed. It is quick for names of unlike length.
func Within(a, b string, allowed int) (slips int, ok bool) {
	if max(len(a)-len(b), len(b)-len(a)) > allowed {
		return 0, false
	}
	slips = Distance(a, b)
	return slips, slips <= allowed
}

// Distance counts the bytes that are put in, left out, changed or swapped from a to b.
func Distance(a, b string) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, last, row = last, row, older
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = 1 + min(last[j], last[j+1], row[j])
			if a[i] == b[j] {
				row[j+1] = last[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
