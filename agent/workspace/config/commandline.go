package config

import (
	"os/exec"
	"path/filepath"
	"strings"
	"unicode"

	"reasonix/agent/workspace/config/internal/place"
	"reasonix/agent/workspace/config/internal/variable"
)

// Words splits a command line that no shell reads: quotes group words, and ${VAR} and
// backslashes stay as they are. It reports false if a quote is left open.
func Words(line string) (words []string, ok bool) {
	var word strings.Builder
	var quote rune
	begun := false
	for _, r := range line + " " {
		switch {
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote, begun = r, true
		case quote != 0 || !unicode.IsSpace(r):
			word.WriteRune(r)
			begun = true
		case begun:
			words, begun = append(words, word.String()), false
			word.Reset()
		}
	}
	return words, quote == 0
}

// splitCommand takes a whole command line in command, as people paste it from a
// server's README. A program's path with a space in it stays whole.
func (p Plugin) splitCommand(workspace string, lookup func(string) string) Plugin {
	words, ok := Words(p.Command)
	if !ok || len(words) == 0 || len(p.Args) > 0 {
		return p
	}
	whole, _ := variable.Expand(p.Command, lookup)
	first, _, _ := strings.Cut(whole, " ")
	if _, err := exec.LookPath(place.Absolute(whole, workspace)); err != nil || filepath.Base(first) == first {
		p.Command, p.Args = words[0], append(p.Args, words[1:]...)
	}
	return p
}
