package config

import (
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/workspace/internal/ruletext"
	"reasonix/providers/phrase"
)

// Guard is a restriction in a project's file: an entry of permissions.deny,
// permissions.ask or sandbox.forbid_read, or sandbox.network set to false.
type Guard struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

const networkKey = "sandbox.network"

type guardList struct {
	key     string
	entries *[]string
}

func (c *Config) guardLists() []guardList {
	return []guardList{
		{"permissions.deny", &c.Permissions.Deny},
		{"permissions.ask", &c.Permissions.Ask},
		{"sandbox.forbid_read", &c.Sandbox.ForbidRead},
	}
}

func (c *Config) guards() []Guard {
	var guards []Guard
	for _, list := range c.guardLists() {
		for _, entry := range *list.entries {
			guards = append(guards, Guard{list.key, entry})
		}
	}
	if !c.Sandbox.Online() {
		guards = append(guards, Guard{networkKey, "false"})
	}
	return guards
}

// keepGuards puts back what an agent took out of the project's file, until a
// person accepts the loss.
func (l *loader) keepGuards() {
	if l.dropped == nil || l.Workspace == "" || l.ProjectHeld {
		return
	}
	file, inEffect := filepath.Join(l.Workspace, ProjectFile), l.guards()
	for _, g := range l.dropped(file, l.projectGuards) {
		// An older release took rules that would now keep the settings from loading.
		idle := strings.HasPrefix(g.Key, "permissions.") && ruletext.Check(g.Value) != nil
		if idle || slices.Contains(inEffect, g) || l.admit(file, g.Key, phrase.New("Drop %s from %s, which went while the agent could write there", g.Value, g.Key)) {
			continue
		}
		if g.Key == networkKey {
			l.Sandbox.Network = new(false)
		}
		for _, list := range l.guardLists() {
			if list.key == g.Key {
				*list.entries = append(*list.entries, g.Value)
			}
		}
	}
}
