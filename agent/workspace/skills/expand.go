package skills

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

var (
	placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$(\$|ARGUMENTS|[1-9][0-9]*)`) })
	// Quotes count only around a whole word or a name's value, so that "don't" and C:\dir stay whole.
	argument = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:(\w+=)?"([^"]*)"|'([^']*)'|“([^”]*)”|([^\s\pZ]+))(?:[\s\pZ]+|$)`)
	})
)

// Words splits what was typed after a command's name into words and quoted phrases.
func Words(arguments string) (words []string) {
	for _, match := range argument().FindAllStringSubmatch(arguments, -1) {
		words = append(words, strings.Join(match[1:], ""))
	}
	return words
}

// Expand returns the prompt for the text typed after the command's name.
// $ARGUMENTS is that text, $1 to $N are its words and $$ is a dollar sign. It is
// one pass, so a placeholder in an argument stays as typed. Arguments that the
// command has no place for are appended.
func (c Command) Expand(arguments string) string {
	arguments = strings.TrimSpace(arguments)
	words := Words(arguments)
	placed := false
	prompt := placeholder().ReplaceAllStringFunc(c.Body, func(name string) string {
		if name == "$$" {
			return "$"
		}
		placed = true
		if name == "$ARGUMENTS" {
			return arguments
		}
		if n, err := strconv.Atoi(name[1:]); err == nil && n <= len(words) {
			return words[n-1]
		}
		return ""
	})
	if !placed && arguments != "" {
		prompt += "\n\n" + arguments
	}
	return prompt
}
