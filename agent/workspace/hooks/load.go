// Package hooks runs the user's own commands at four points of a turn. They run
// outside the sandbox, so the caller passes only those that it trusts.
package hooks

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"reasonix/agent/workspace/internal/jsondoc"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/document"
)

// Event is a point at which hooks run.
type Event string

// The events. Hooks can block the first two.
const (
	PreToolUse       Event = "PreToolUse"
	UserPromptSubmit Event = "UserPromptSubmit"
	PostToolUse      Event = "PostToolUse"
	Stop             Event = "Stop"
)

var events = []Event{PreToolUse, UserPromptSubmit, PostToolUse, Stop}

func (e Event) blocks() bool { return e == PreToolUse || e == UserPromptSubmit }

// Hook is one command and when to run it.
type Hook struct {
	Event       Event         `json:"event"`
	Match       string        `json:"match,omitempty"`
	Command     string        `json:"command"`
	Description string        `json:"description,omitempty"`
	Timeout     time.Duration `json:"timeout"`
	// Dir is where it runs, from the workspace, and Env are more variables for it.
	Dir string            `json:"cwd,omitempty"`
	Env map[string]string `json:"-"`
	// Source is its settings file. Project says that this is the project's, which
	// the agent may have written.
	Source  string `json:"source"`
	Project bool   `json:"project"`

	// pattern is nil for every tool.
	pattern *regexp.Regexp
	// claude marks a hook in Claude Code's nested form, which expects its names.
	claude bool
}

// setting is one element of an event's list: a hook, or a group of them.
type setting struct {
	Match       string            `json:"match"`
	Matcher     string            `json:"matcher"`
	Command     string            `json:"command"`
	Description string            `json:"description"`
	Timeout     json.Number       `json:"timeout"`
	Cwd         string            `json:"cwd"`
	Env         map[string]string `json:"env"`
	Hooks       []setting         `json:"hooks"`
}

// Load returns the project's hooks and then the user's. A bad file or hook becomes
// a Problem. The project's file is opened through open; with an empty workspace
// it is not read.
func Load(home, workspace string, open document.Opener) ([]Hook, []document.Problem) {
	var l loader
	global := filepath.Join(home, "settings.json")
	if project := filepath.Join(workspace, ".reasonix", "settings.json"); workspace != "" && project != global {
		l.file(Hook{Source: project, Project: true}, open)
	}
	l.file(Hook{Source: global}, nil)
	return l.hooks, l.problems
}

type loader struct {
	hooks    []Hook
	problems []document.Problem
}

// file loads base.Source. Each of its hooks starts as a copy of base.
func (l *loader) file(base Hook, open document.Opener) {
	text, err := open.Read(base.Source)
	if document.Absent(err) {
		return
	}
	var settings struct {
		Hooks map[string]json.RawMessage `json:"hooks"`
		// Passed over in silence, these would leave their author feeling guarded.
		Permissions, PreToolUse, UserPromptSubmit, PostToolUse, Stop json.RawMessage
	}
	if err == nil {
		err = explain(jsondoc.Unmarshal(text, &settings))
	}
	if err != nil {
		l.problems = append(l.problems, document.Failed(base.Source, err))
		return
	}
	if settings.Permissions != nil {
		l.problems = append(l.problems, document.Problem{Path: base.Source, Reason: phrase.New(`"permissions" is not read here; put the rules under [permissions] in config.toml or reasonix.toml`)})
	}
	if len(slices.Concat(settings.PreToolUse, settings.UserPromptSubmit, settings.PostToolUse, settings.Stop)) > 0 {
		l.problems = append(l.problems, document.Problem{Path: base.Source, Reason: phrase.New(`hooks at the top of the file never run; put the events inside {"hooks": {…}}`)})
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Hooks)) {
		for _, err := range l.event(base, name, settings.Hooks[name]) {
			l.problems = append(l.problems, document.Failed(base.Source, err))
		}
	}
}

func (l *loader) event(base Hook, name string, raw json.RawMessage) (errs []error) {
	known := slices.IndexFunc(events, func(e Event) bool { return strings.EqualFold(string(e), name) })
	if known < 0 {
		return []error{phrase.Errorf("hooks for %q never run; the events are %v", name, events)}
	}
	base.Event = events[known]
	var list []json.RawMessage
	if json.Unmarshal(raw, &list) != nil {
		list = []json.RawMessage{raw} // one hook, without the brackets
	}
	for i, item := range list {
		var s setting
		err := json.Unmarshal(item, &s)
		if err != nil {
			err = phrase.Errorf(`it must look like {"match": "bash", "command": "./check.sh", "timeout": 5000}`)
		} else {
			err = l.add(base, s)
		}
		if err != nil {
			errs = append(errs, phrase.Errorf("%s hook %d is skipped: %w", name, i+1, err))
		}
	}
	return errs
}

func (l *loader) add(hook Hook, s setting) (err error) {
	hook.Match = cmp.Or(strings.TrimSpace(cmp.Or(s.Match, s.Matcher)), hook.Match)
	if len(s.Hooks) > 0 {
		hook.claude = true
		for _, inner := range s.Hooks {
			err = cmp.Or(l.add(hook, inner), err)
		}
		return err
	}
	hook.Command, hook.Description, hook.Dir, hook.Env = s.Command, s.Description, s.Cwd, s.Env
	if strings.TrimSpace(s.Command) == "" {
		return phrase.Errorf(`it has no "command"`)
	}
	if hook.Match != "" && hook.Match != "*" {
		if _, err := regexp.Compile(hook.Match); err != nil {
			return phrase.Errorf(`its "match" must be a regular expression, such as .*_file: %w`, err)
		}
		if hook.pattern, err = regexp.Compile("^(?:" + hook.Match + ")$"); err != nil {
			return err
		}
	}
	if hook.Timeout, err = hook.timeout(s.Timeout); err == nil {
		l.hooks = append(l.hooks, hook)
	}
	return err
}

func (h Hook) timeout(number json.Number) (time.Duration, error) {
	unit := time.Millisecond
	if h.claude {
		unit = time.Second
	}
	switch n, _ := number.Float64(); {
	case n < 0:
		return 0, phrase.Errorf(`its "timeout" is negative`)
	case n > 0:
		return time.Duration(min(n*float64(unit), float64(24*time.Hour))), nil
	case h.Event.blocks():
		return 5 * time.Second, nil
	}
	return 30 * time.Second, nil
}

// explain gives an error in a settings file its line and its remedy.
func explain(err error) error {
	if syntax, ok := errors.AsType[*jsondoc.SyntaxError](err); ok {
		return phrase.Errorf("line %d: %w; none of its hooks run until it is JSON", syntax.Line, err)
	} else if err != nil {
		return phrase.Errorf(`it must look like {"hooks": {"PreToolUse": [{"command": "./check.sh"}]}}`)
	}
	return nil
}
