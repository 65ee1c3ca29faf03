package settings

import (
	"maps"
	"slices"
	"strings"

	"reasonix/agent/workspace/config"
	"reasonix/providers/phrase"
)

// withModels returns a provider with another list of models. One that takes the place
// of one that goes counts as renamed: it gets that one's settings, and answers to the
// old name, which conversations, automations, profiles and projects may still hold.
func withModels(p config.Provider, models []string) config.Provider {
	gone := slices.DeleteFunc(slices.Clone(p.Models), func(model string) bool { return slices.Contains(models, model) })
	come := slices.DeleteFunc(slices.Clone(models), func(model string) bool { return slices.Contains(p.Models, model) })
	p.VisionModels, p.Prices, p.ModelOverrides = slices.Clone(p.VisionModels), maps.Clone(p.Prices), maps.Clone(p.ModelOverrides)
	renamed := map[string]string{}
	maps.Copy(renamed, p.Renamed)
	for i, old := range gone {
		if at := slices.Index(p.Models, old); len(gone) == len(come) {
			rename(&p, renamed, old, come[i])
		} else if at < len(models) && slices.Contains(come, models[at]) {
			rename(&p, renamed, old, models[at])
		}
	}
	maps.DeleteFunc(renamed, func(old, now string) bool { return slices.Contains(models, old) || !slices.Contains(models, now) })
	if p.Models, p.Renamed = models, renamed; len(renamed) == 0 {
		p.Renamed = nil
	}
	if !slices.Contains(models, p.Default) {
		p.Default = ""
	}
	return p
}

// CurrentName is how to show a stored reference: by the new name if its model has been
// renamed, and otherwise as it was written.
func CurrentName(cfg *config.Config, ref string) string {
	for _, p := range cfg.Providers {
		if len(p.Renamed) == 0 {
			continue
		}
		if m, _ := cfg.ResolveModel(ref); p.Name == m.Name && p.Formerly(strings.TrimPrefix(m.Ref, p.Name+"/"), ref) {
			return m.Ref
		}
	}
	return ref
}

// consequences says which models an edit of a provider renames, and which settings it moves.
func consequences(cfg *config.Config, old, now config.Provider) (says []phrase.Phrase) {
	for _, model := range old.Models {
		if heir := now.Renamed[model]; heir != "" {
			says = append(says, phrase.New("%s takes over the prices, settings, conversations, profiles and automations of %s", heir, model))
		}
	}
	moved := map[string][]phrase.Phrase{}
	for _, move := range cfg.Moves(now) {
		moved[move.To] = append(moved[move.To], roleOf(move.Key))
	}
	for _, to := range slices.Sorted(maps.Keys(moved)) {
		says = append(says, phrase.New("moved to %s: %s", to, phrase.Join(", ", moved[to]...)))
	}
	return says
}

func roleOf(key []string) phrase.Phrase {
	switch last := key[len(key)-1]; {
	case len(key) == 1:
		return phrase.New("the default model")
	case len(key) > 2:
		return phrase.New("the subagent %s", last)
	case last == "planner_model":
		return phrase.New("the planner")
	}
	return phrase.New("the subagents' model")
}

func rename(p *config.Provider, renamed map[string]string, old, now string) {
	for earlier, was := range renamed {
		if was == old {
			renamed[earlier] = now
		}
	}
	if renamed[old] = now; p.Default == old {
		p.Default = now
	}
	if i := slices.Index(p.VisionModels, old); i >= 0 {
		p.VisionModels[i] = now
	}
	rekey(p.Prices, old, now)
	rekey(p.ModelOverrides, old, now)
}

func rekey[V any](table map[string]V, old, now string) {
	if value, ok := table[old]; ok {
		table[now] = value
		delete(table, old)
	}
}
