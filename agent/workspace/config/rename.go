package config

import (
	"maps"
	"slices"
	"strings"

	"reasonix/agent/workspace/internal/tomldoc"
)

// followModels rewrites the settings of a file that name a model which an edit has taken
// from its provider. They get its new name, or else the provider's default.
func followModels(was, text string) (_ string, err error) {
	before, after := declared(was), declared(text)
	follow := func(at tomldoc.Path, ref string) {
		old, worked := before.find(ref)
		now, works := after.find(ref)
		if !works {
			now, works = after.find(old.Name)
		}
		if err == nil && worked && works && now.Ref != old.Ref && ref != old.Name {
			text, err = tomldoc.Set(text, at, now.Ref)
		}
	}
	before.eachModelRef(follow)
	return text, err
}

// eachModelRef visits the settings that may name a model.
func (c *Config) eachModelRef(visit func(at tomldoc.Path, ref string)) {
	for _, setting := range c.modelSettings() {
		visit(keyPath(setting.key), *setting.ref)
	}
	for _, profile := range slices.Sorted(maps.Keys(c.Agent.SubagentModels)) {
		visit(keyPath("agent.subagent_models").With(profile), c.Agent.SubagentModels[profile])
	}
}

// Move is a setting that comes to mean another model.
type Move struct {
	// Key is the setting's whole path, and To is provider/model.
	Key []string
	To  string
}

// Moves lists the settings that would mean another model, with p in place of the provider
// of its name.
func (c *Config) Moves(p Provider) (moves []Move) {
	after := *c
	after.Providers = slices.Clone(c.Providers)
	own := slices.IndexFunc(c.Providers, func(old Provider) bool { return old.Name == p.Name })
	if own < 0 || len(p.Models) == 0 {
		return nil
	}
	after.Providers[own] = p
	c.eachModelRef(func(at tomldoc.Path, ref string) {
		old, err := c.ResolveModel(ref)
		// Only the default model stands for one while it is unset.
		if err != nil || ref == "" && len(at) > 1 {
			return
		}
		now, err := after.ResolveModel(ref)
		if err != nil {
			now, _ = after.find(old.Name)
		}
		if now.Ref != old.Ref {
			moves = append(moves, Move{at, now.Ref})
		}
	})
	return moves
}

// Formerly reports whether ref is a name that one of the provider's models used to have.
func (p Provider) Formerly(model, ref string) bool {
	for old, now := range p.Renamed {
		if now == model && (strings.EqualFold(ref, old) || strings.EqualFold(ref, p.Name+"/"+old)) {
			return true
		}
	}
	return false
}
