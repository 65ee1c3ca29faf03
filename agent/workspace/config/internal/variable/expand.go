// Package variable knows how variables are written: as ${NAME} in a setting, and as
// NAME=value in a .env file.
package variable

import (
	"cmp"
	"strings"
)

// Expand replaces ${VAR} and ${VAR:-default}, and returns the variables that had
// neither value nor default. Unlike os.Expand it leaves $VAR alone, which may be
// meant for a shell or be part of a password.
func Expand(text string, lookup func(string) string) (expanded string, unset []string) {
	var out strings.Builder
	for {
		before, rest, opened := strings.Cut(text, "${")
		inside, after, closed := strings.Cut(rest, "}")
		if !opened || !closed {
			return out.String() + text, unset
		}
		name, fallback, hasFallback := strings.Cut(inside, ":-")
		if text = after; !IsName(name) {
			out.WriteString(before + "${" + inside + "}")
			continue
		}
		value := lookup(name)
		if value == "" && !hasFallback {
			unset = append(unset, name)
		}
		out.WriteString(before + cmp.Or(value, fallback))
	}
}

// References names the variables that text would expand.
func References(text string) (names []string) {
	Expand(text, func(name string) string {
		names = append(names, name)
		return ""
	})
	return names
}

// IsName reports whether a variable may be called that.
func IsName(name string) bool {
	const letters = "_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	return name != "" && strings.Contains(letters, name[:1]) && strings.Trim(name, letters+"0123456789") == ""
}
