package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"reasonix/providers/catalogue"
)

// vendors has the router last, so that a look-up by name alone finds a maker first.
var vendors = []string{catalogue.DeepSeek, "openai", "anthropic", "google", "mistral", "moonshotai", "zai", "minimax", "xai", catalogue.OpenRouter}

// entry is a model as the package describes it.
type entry struct {
	ID, Type                 string
	ContextWindow, MaxTokens int
	Input                    []string
	Reasoning                bool
	// ThinkingLevelMap holds null for a level that the model refuses.
	ThinkingLevelMap map[string]*string
	Cost             struct {
		cost
		Tiers []cost
	}
	Compat struct {
		ThinkingFormat          string
		SupportsReasoningEffort *bool
	}
}

type cost struct {
	InputTokensAbove                     int
	Input, Output, CacheRead, CacheWrite float64
}

func convert(files map[string][]byte) (models []catalogue.Model, err error) {
	for _, vendor := range vendors {
		var byAPI map[string]map[string]entry
		if err := json.Unmarshal(files["package/dist/providers/data/"+vendor+".json"], &byAPI); err != nil {
			return nil, fmt.Errorf("the models of %s: %w", vendor, err)
		}
		for _, entries := range byAPI {
			for _, e := range entries {
				if e.Type == "chat" && !strings.HasSuffix(e.ID, ":batch") {
					models = append(models, e.model(vendor))
				}
			}
		}
	}
	models = append(models, retired(models)...)
	slices.SortFunc(models, func(a, b catalogue.Model) int {
		return cmp.Or(slices.Index(vendors, a.Vendor)-slices.Index(vendors, b.Vendor), cmp.Compare(a.ID, b.ID))
	})
	return models, nil
}

// retired returns the older models of OpenAI and Anthropic that the package has
// only under the router, which charges their makers' prices.
func retired(models []catalogue.Model) (older []catalogue.Model) {
	for _, m := range models {
		maker, id, _ := strings.Cut(m.ID, "/")
		if maker == "anthropic" {
			id = strings.ReplaceAll(id, ".", "-")
		}
		listed := slices.ContainsFunc(models, func(own catalogue.Model) bool { return own.Vendor == maker && own.ID == id })
		// Open weights have as many prices as hosts.
		if (maker == "anthropic" || maker == "openai") && !listed && !strings.Contains(id, ":") && !strings.Contains(id, "-oss") {
			m.ID, m.Vendor = id, maker
			older = append(older, m)
		}
	}
	return older
}

func (e entry) model(vendor string) catalogue.Model {
	m := catalogue.Model{ID: e.ID, Vendor: vendor, Window: e.ContextWindow, Output: e.MaxTokens, Vision: slices.Contains(e.Input, "image")}
	// A price of zero is a router's for a model that it picks later, unless the name says free.
	if e.Cost.Input > 0 || strings.HasSuffix(e.ID, ":free") {
		for _, c := range append([]cost{e.Cost.cost}, e.Cost.Tiers...) {
			m.Prices = append(m.Prices, catalogue.Price{Above: c.InputTokensAbove, Input: c.Input, CacheHit: cmp.Or(c.CacheRead, c.Input), CacheWrite: c.CacheWrite, Output: c.Output})
		}
	}
	if !e.Reasoning {
		return m
	}
	m.Toggle = (e.Compat.ThinkingFormat == "deepseek" || e.Compat.ThinkingFormat == "zai") && e.takes("off")
	if !*cmp.Or(e.Compat.SupportsReasoningEffort, new(true)) {
		return m
	}
	for _, word := range catalogue.Scale {
		if word == "none" && e.takes("off") && !m.Toggle || word != "none" && e.takes(word) {
			m.Efforts = append(m.Efforts, word)
		}
	}
	if vendor == catalogue.DeepSeek {
		// DeepSeek's guide to thinking gives every model the same three.
		m.Efforts = []string{"low", "high", "max"}
	}
	return m
}

// takes reports whether a model has a level. The unusual ones count only where they are listed.
func (e entry) takes(level string) bool {
	if word, listed := e.ThinkingLevelMap[level]; listed {
		return word != nil
	}
	return level != "minimal" && level != "xhigh" && level != "max"
}
