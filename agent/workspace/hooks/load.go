// Package hooks runs the user's own commands at four points of a turn. The caller
// says in which boundary, and passes only those that may run at all.
package hooks

import (
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"reasonix/agent/workspace/internal/jsondoc"
	"reasonix/agent/workspace/internal/ruletext"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/document"
	"reasonix/tools/spelling"
	"reasonix/tools/toolname"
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
	// Line is where it stands in that file.
	Line int `json:"-"`
	// Lost is set for a guard that is kept although its file no longer has it.
	Lost bool `json:"-"`
	// Broken is set for a stand-in for blocking hooks that could not be read. Since nobody
	// knows what they would let pass, it blocks all.
	Broken phrase.Phrase `json:"-"`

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
// a Problem and, if it might block, a Broken hook. The project's file is opened through open; with an empty workspace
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
	} else if err != nil {
		l.fail(base, document.Failed(base.Source, err).Reason, PreToolUse)
		return
	}
	root, err := jsondoc.Read(text)
	if syntax, ok := errors.AsType[*jsondoc.SyntaxError](err); ok {
		base.Line = syntax.Line
		l.fail(base, phrase.New("%s; correct the JSON there", syntax), mentioned(text)...)
		return
	}
	members, ok := root.Members()
	if base.Line = root.Line(); !ok {
		l.fail(base, phrase.New(`it must look like {"hooks": {"PreToolUse": [{"command": "./check.sh"}]}}`), mentioned(text)...)
	}
	for _, member := range members {
		base.Line = member.Line()
		inner, isObject := member.Members()
		switch key := toolname.Fold(member.Key); {
		case key == "hooks" && !isObject && len(member.Items()) > 0:
			l.fail(base, phrase.New(`it must look like {"hooks": {"PreToolUse": [{"command": "./check.sh"}]}}`), mentioned(text)...)
		case key == "permissions":
			var rules struct{ Deny, Ask []string }
			var unguarded []Event
			if jsondoc.Decode(member, &rules) != nil || len(rules.Deny)+len(rules.Ask) > 0 {
				unguarded = []Event{PreToolUse}
			}
			l.fail(base, phrase.New(`"permissions" is not read here; put the rules under [permissions] in config.toml or reasonix.toml`), unguarded...)
		case eventNamed(key) != "":
			l.event(base, member)
		case key == "hooks" || spelling.Nearest(key, []string{"hooks"}) != "":
			for _, event := range inner {
				l.event(base, event)
			}
		}
	}
}

// fail reports a problem, and has it block the events whose hooks it may have cost.
func (l *loader) fail(at Hook, why phrase.Phrase, unguarded ...Event) {
	if at.Line > 0 {
		why = phrase.New("line %d: %s", at.Line, why)
	}
	l.problems = append(l.problems, document.Problem{Path: at.Source, Reason: why})
	for _, event := range unguarded {
		if event.blocks() {
			l.hooks = append(l.hooks, Hook{Event: event, Source: at.Source, Project: at.Project, Line: at.Line, Broken: why})
		}
	}
}

// mentioned lists the events that a file which cannot be read has a word of.
func mentioned(text string) []Event {
	text = strings.ReplaceAll(strings.ToLower(text), "_", "")
	return slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return !strings.Contains(text, strings.ToLower(string(e))) })
}

func eventNamed(name string) Event {
	if i := slices.IndexFunc(events, func(e Event) bool { return toolname.Fold(string(e)) == toolname.Fold(name) }); i >= 0 {
		return events[i]
	}
	return ""
}

func (l *loader) event(base Hook, list jsondoc.Node) {
	name := strings.TrimSpace(ruletext.Tidy(list.Key))
	if base.Event, base.Line = eventNamed(name), list.Line(); base.Event == "" {
		var meant []Event
		folded := toolname.Fold(name)
		switch {
		case len(list.Items()) == 0:
		case strings.HasPrefix(folded, "pretool"), strings.HasPrefix(folded, "beforetool"), spelling.Nearest(name, []string{string(PreToolUse), string(PostToolUse)}) == string(PreToolUse):
			meant = []Event{PreToolUse}
		case spelling.Nearest(name, []string{string(UserPromptSubmit)}) != "":
			meant = []Event{UserPromptSubmit}
		}
		l.fail(base, phrase.New("hooks for %q never run; the events are %v", name, events), meant...)
		return
	}
	for _, item := range list.Items() {
		var s setting
		if base.Line = item.Line(); jsondoc.Decode(item, &s) != nil {
			l.skip(base, phrase.Errorf(`it must look like {"match": "bash", "command": "./check.sh", "timeout": 5000}`))
		} else {
			l.add(base, s)
		}
	}
}

func (l *loader) skip(hook Hook, why error) {
	l.fail(hook, phrase.New("a %s hook cannot be used: %v", hook.Event, why), hook.Event)
}

func (l *loader) add(hook Hook, s setting) {
	hook.Match = cmp.Or(strings.TrimSpace(cmp.Or(s.Match, s.Matcher)), hook.Match)
	if s.Hooks != nil && s.Command == "" || len(s.Hooks) > 0 {
		hook.claude = true
		for _, inner := range s.Hooks {
			l.add(hook, inner)
		}
		return
	}
	hook.Command, hook.Description, hook.Dir, hook.Env = s.Command, s.Description, s.Cwd, s.Env
	var idle []string
	var errs [3]error
	if strings.TrimSpace(s.Command) == "" {
		errs[0] = phrase.Errorf(`it has no "command"`)
	}
	if hook.Event == PreToolUse || hook.Event == PostToolUse {
		hook.pattern, idle, errs[1] = compileMatch(hook.Match)
	}
	hook.Timeout, errs[2] = hook.timeout(s.Timeout)
	if err := cmp.Or(errs[:]...); err != nil {
		l.skip(hook, err)
		return
	}
	if l.hooks = append(l.hooks, hook); len(idle) > 0 {
		l.fail(hook, phrase.New(`no tool here is called %s; the rest of this "match" applies`, strings.Join(idle, ", ")))
	}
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
