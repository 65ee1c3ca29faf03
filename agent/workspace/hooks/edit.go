package hooks

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/internal/jsondoc"
	"reasonix/providers/phrase"
	"reasonix/tools/toolname"
)

// The functions here change one hook in the text of a settings file, and leave the
// layout and comments of the rest as they are.

// ErrGone is a hook that its file no longer has as it was shown.
var ErrGone = refusal.Conflict.Errorf("this hook has been changed or removed since the page was opened; reload it")

// Events lists the events.
func Events() []Event { return slices.Clone(events) }

// ForTools reports whether an event's hooks have a Match.
func (e Event) ForTools() bool { return e == PreToolUse || e == PostToolUse }

// ID names a hook for as long as it stays the same.
func (h Hook) ID() string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q", []any{h.Source, h.Event, h.Match, h.Command, h.Description, h.Timeout, h.Dir, h.Env})))
}

// Check refuses a hook that would not run as it is meant to.
func (h Hook) Check() error {
	switch _, idle, err := compileMatch(h.Match); {
	case !slices.Contains(events, h.Event):
		return refusal.Of("event", refusal.Invalid.Errorf("hooks for %q never run; the events are %v", h.Event, events))
	case strings.TrimSpace(h.Command) == "":
		return refusal.Of("command", refusal.Invalid.Errorf("Give the command to run."))
	case err != nil:
		return refusal.Of("match", refusal.Invalid.Mark(err))
	case len(idle) > 0:
		return refusal.Of("match", refusal.Invalid.Errorf("No tool here is called %s.", strings.Join(idle, ", ")))
	}
	return nil
}

func (h Hook) timeoutIn(unit time.Duration) json.Number {
	return json.Number(strconv.FormatFloat(float64(h.Timeout)/float64(unit), 'f', -1, 64))
}

func member(object jsondoc.Node, key string) (jsondoc.Node, bool) {
	members, _ := object.Members()
	i := slices.IndexFunc(members, func(m jsondoc.Node) bool { return toolname.Fold(m.Key) == toolname.Fold(key) })
	if i < 0 {
		return jsondoc.Node{}, false
	}
	return members[i], true
}

// Add appends a hook to those of its event. A zero Timeout leaves the default.
func Add(text string, h Hook) (string, error) {
	root, err := jsondoc.Read(text)
	if err != nil {
		return "", refusal.Invalid.Mark(phrase.Errorf("%s: %w", h.Source, err))
	}
	entry := struct {
		Match       string      `json:"match,omitempty"`
		Command     string      `json:"command"`
		Description string      `json:"description,omitempty"`
		Timeout     json.Number `json:"timeout,omitempty"`
	}{Match: h.Match, Command: h.Command, Description: h.Description}
	if h.Timeout > 0 {
		entry.Timeout = h.timeoutIn(time.Millisecond)
	}
	all, _ := member(root, "hooks")
	if list, ok := member(all, string(h.Event)); ok {
		return list.Append(entry), nil
	}
	return jsondoc.Set(text, []string{cmp.Or(all.Key, "hooks"), string(h.Event)}, []any{entry})
}

// place is where a hook is written: as an item of a list, which in Claude Code's form is
// that of a group.
type place struct {
	list  jsondoc.Node
	item  int
	group *jsondoc.Node
}

func (p place) node() jsondoc.Node { return p.list.Items()[p.item] }

// find returns the place of the hook with an ID.
func find(text string, h Hook) (place, error) {
	root, _ := jsondoc.Read(text) // a file that cannot be read has no hooks
	all, _ := member(root, "hooks")
	lists, _ := all.Members()
	top, _ := root.Members()
	for _, list := range append(lists, top...) {
		for i, item := range list.Items() {
			var s setting
			if eventNamed(list.Key) != h.Event || jsondoc.Decode(item, &s) != nil {
				continue
			}
			inner, grouped := member(item, "hooks")
			for j := range max(1, len(s.Hooks)) {
				one, at := s, place{list: list, item: i}
				if grouped && len(s.Hooks) > 0 {
					one.Hooks, at = s.Hooks[j:j+1], place{inner, j, &item}
				}
				var l loader
				if l.add(Hook{Event: h.Event, Source: h.Source}, one); len(l.hooks) > 0 && l.hooks[0].ID() == h.ID() {
					return at, nil
				}
			}
		}
	}
	return place{}, ErrGone
}

// Remove takes a hook out.
func Remove(text string, h Hook) (string, error) {
	at, err := find(text, h)
	if err != nil {
		return "", err
	}
	return at.list.Remove(at.item), nil
}

// Change gives a hook the match, command, description and timeout of another.
func Change(text string, h, to Hook) (_ string, err error) {
	// Each step finds the hook anew, as the step before has left it.
	set := func(changes bool, where func(place) (jsondoc.Node, string), value any, note func()) {
		if !changes || err != nil {
			return
		}
		var at place
		if at, err = find(text, h); err == nil {
			node, key := where(at)
			if written, ok := member(node, key); ok {
				key = written.Key
			}
			text, err = node.Set(key, value)
			note()
		}
	}
	own := func(key string) func(place) (jsondoc.Node, string) {
		return func(at place) (jsondoc.Node, string) { return at.node(), key }
	}
	unit := time.Millisecond
	if h.claude {
		unit = time.Second
	}
	set(to.Command != h.Command, own("command"), to.Command, func() { h.Command = to.Command })
	set(to.Description != h.Description, own("description"), to.Description, func() { h.Description = to.Description })
	if to.Match == "" && h.claude && h.Match != "" {
		to.Match = "*" // Without one of its own, it would have its group's.
	}
	set(to.Match != h.Match, matchOf, to.Match, func() { h.Match = to.Match })
	var timeout any
	if to.Timeout > 0 {
		timeout = to.timeoutIn(unit)
	}
	set(to.Timeout != h.Timeout, own("timeout"), timeout, func() {})
	return text, err
}

// matchOf is the key that gives a hook its match. That of a group which has other hooks
// too is left alone, since the hook's own outranks it.
func matchOf(at place) (jsondoc.Node, string) {
	holders := []jsondoc.Node{at.node()}
	if at.group != nil && len(at.list.Items()) == 1 {
		holders = append(holders, *at.group)
	}
	for _, node := range holders {
		for _, key := range []string{"match", "matcher"} {
			if _, ok := member(node, key); ok {
				return node, key
			}
		}
	}
	return at.node(), "match"
}
