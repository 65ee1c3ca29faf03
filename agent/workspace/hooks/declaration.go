package hooks

import (
	"encoding/json"
	"fmt"
	"time"

	"reasonix/agent/workspace/internal/jsondoc"
)

// Declaration returns h as a settings file would hold it, if h can block, and
// otherwise "". It lets a guard be kept when its own file loses it.
func (h Hook) Declaration() string {
	if !h.Event.blocks() || !h.Broken.IsZero() {
		return ""
	}
	inUnits := func(unit time.Duration) json.Number {
		return json.Number(fmt.Sprint(float64(h.Timeout) / float64(unit)))
	}
	s := setting{Match: h.Match, Command: h.Command, Cwd: h.Dir, Env: h.Env, Timeout: inUnits(time.Millisecond)}
	if h.claude {
		s = setting{Match: h.Match, Hooks: []setting{{Command: h.Command, Cwd: h.Dir, Env: h.Env, Timeout: inUnits(time.Second)}}}
	}
	text, _ := json.Marshal(map[Event]setting{h.Event: s}) // strings and a number cannot fail
	return string(text)
}

// Declared returns the hooks of a Declaration that was made in a project's file.
func Declared(file, declaration string) []Hook {
	var l loader
	root, _ := jsondoc.Read(declaration)
	members, _ := root.Members()
	for _, event := range members {
		l.event(Hook{Source: file, Project: true, Lost: true}, event)
	}
	return l.hooks
}
