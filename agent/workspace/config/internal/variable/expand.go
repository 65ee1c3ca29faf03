// Package variable knows how variables are written: as ${NAME} in a setting, and as
// NAME=value in a .env file.
package variable

import "strings"

// maxNesting is how many defaults may stand one in another.
const maxNesting = 8

// Expand replaces ${VAR}, ${env:VAR} and ${VAR:-default}, whose default may hold more of
// them, and returns the variables that had neither value nor default. Unlike os.Expand it
// leaves $VAR alone, which may be meant for a shell or be part of a password.
func Expand(text string, lookup func(string) string) (expanded string, unset []string) {
	return expand(text, lookup, 0)
}

func expand(text string, lookup func(string) string, depth int) (expanded string, unset []string) {
	var out strings.Builder
	for {
		before, rest, opened := strings.Cut(text, "${")
		end := closing(rest)
		if !opened || end < 0 || depth > maxNesting {
			return out.String() + text, unset
		}
		name, fallback, hasFallback := strings.Cut(strings.TrimPrefix(rest[:end], "env:"), ":-")
		if text = rest[end+1:]; !IsName(name) {
			out.WriteString(before + "${" + rest[:end] + "}")
			if strings.HasPrefix(name, "input:") { // VS Code would ask for it
				unset = append(unset, name)
			}
			continue
		}
		value := lookup(name)
		if value == "" && !hasFallback {
			unset = append(unset, name)
		} else if value == "" {
			var inner []string
			value, inner = expand(fallback, lookup, depth+1)
			unset = append(unset, inner...)
		}
		out.WriteString(before + value)
	}
}

// closing finds the brace that ends a variable, past those of the variables in it.
func closing(text string) int {
	for i, open := 0, 1; i < len(text); i++ {
		if strings.HasPrefix(text[i:], "${") {
			open++
		} else if text[i] == '}' {
			if open--; open == 0 {
				return i
			}
		}
	}
	return -1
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
