package config

import (
	"cmp"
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
	for _, setting := range before.modelSettings() {
		follow(keyPath(setting.key), *setting.ref)
	}
	for _, profile := range slices.Sorted(maps.Keys(before.Agent.SubagentModels)) {
		follow(keyPath("agent.subagent_models").With(profile), before.Agent.SubagentModels[profile])
	}
	return text, err
}

// formerly reports whether ref is a name that one of the provider's models used to have.
func (p Provider) formerly(model, ref string) bool {
	return cmp.Or(p.Renamed[ref], p.Renamed[strings.TrimPrefix(ref, p.Name+"/")]) == model
}
