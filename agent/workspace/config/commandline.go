package config

import (
	"os/exec"
	"path/filepath"
	"strings"

	"reasonix/agent/workspace/config/internal/place"
	"reasonix/agent/workspace/config/internal/variable"
	"reasonix/tools/script"
)

// splitCommand takes a whole command line in command, as people paste it from a
// server's README. A program's path with a space in it stays whole.
func (p Plugin) splitCommand(workspace string, lookup func(string) string) Plugin {
	words, ok := script.Fields(p.Command)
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
