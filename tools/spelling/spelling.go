// Package spelling finds the name that a mistyped one was meant to be.
package spelling

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns a name that was begun, or one that is a slip or two away, or else "".
func Nearest(typed string, names []string) string {
	if len(names) == 0 || len(typed) > 200 {
		return ""
	}
	typed = strings.ToLower(typed)
	distance := func(name string) int {
		if name = strings.ToLower(name); name != typed && strings.HasPrefix(name, typed) {
			return 1
		}
		return levenshtein.ComputeDistance(typed, name)
	}
	nearest := slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) > max(2, len(nearest)/3) {
		return ""
	}
	return nearest
}
