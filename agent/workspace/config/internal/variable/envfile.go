package variable

import (
	"errors"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/joho/godotenv"
)

var (
	envDollar  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\\$|\$\{[A-Z0-9_]+\}|\$`) })
	envComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^([\w \t]+=[^'"\n]*?)[ \t]+#.*`) })
)

// Parse keeps two things from the parser, each of which would change a key in
// silence: a bare $, which it takes for a variable, and a comment after an empty
// value or with a second #, which it takes for part of the value.
func Parse(text string) (map[string]string, error) {
	const hidden = "\x00"
	text = envDollar().ReplaceAllStringFunc(envComment().ReplaceAllString(text, "$1"), func(found string) string {
		if found == "$" {
			return hidden
		}
		return found
	})
	values, err := godotenv.Unmarshal(text + "\n")
	for name, value := range values {
		if strings.ContainsAny(name, " \t") { // as in Windows' "set NAME=value"
			return nil, errors.New("a name holds a space")
		}
		values[name] = strings.ReplaceAll(value, hidden, "$")
	}
	return values, err
}

// Assignment writes the plainest line that reads back as value, or none for no value.
func Assignment(name, value string) (line string, ok bool) {
	if value == "" {
		return "", true
	}
	if !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsPrint(r) }) {
		for _, line := range []string{name + "=" + value, name + "='" + value + "'"} {
			if values, err := godotenv.Unmarshal(line + "\n"); err == nil && values[name] == value {
				return line, true
			}
		}
	}
	return "", false
}

// Set puts an Assignment in place of the lines that set name, or at the end.
func Set(text, name, assignment string) string {
	nl := "\n"
	if strings.Contains(text, "\r\n") {
		nl = "\r\n"
	}
	if assignment != "" {
		assignment += nl
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		values, _ := godotenv.Unmarshal(line)
		if _, ok := values[name]; ok {
			line, assignment = assignment, ""
		} else if !strings.HasSuffix(line, "\n") {
			line += nl
		}
		out.WriteString(line)
	}
	return out.String() + assignment
}
