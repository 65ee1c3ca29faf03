package config

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/npm"
	"reasonix/providers"
	"reasonix/providers/catalogue"
	"reasonix/providers/phrase"
)

// defaultWindow is assumed of an unknown model. If it is too large, the first
// overflow teaches the real one.
const defaultWindow = 128_000

// Model is one model at one provider, ready for providers.New(m.Kind, m.Config).
type Model struct {
	providers.Config
	Kind string
	// Ref is the canonical "provider/model".
	Ref string
	// ContextWindow is in tokens; zero turns compaction off.
	ContextWindow int
	// Price is nil when the settings give none, and the list price applies.
	Price *Price
	// Effort is one of providers.Efforts, or empty for the model's default.
	Effort string
}

// HasKey reports whether the model has its key, or needs none.
func (m Model) HasKey() bool { return m.KeyEnv == "" || m.APIKey != "" }

// CheckKey explains how to supply the key of a model that lacks it.
func (c *Config) CheckKey(m Model) error {
	if m.HasKey() {
		return nil
	}
	if c.env.Project != nil && c.env.Project()[m.KeyEnv] != "" {
		return phrase.Errorf("provider %q has no key. The project's .env has %s, but keys are not read there, since a stranger or the agent can write that file. Run `reasonix setup`, or move the line to %s", m.Name, m.KeyEnv, filepath.Join(c.Home, EnvFile))
	}
	return phrase.Errorf("provider %q has no key; run `reasonix setup`, or set %s in the environment or in %s", m.Name, m.KeyEnv, filepath.Join(c.Home, EnvFile))
}

// Ready reports whether the default model can be asked, or first-run setup is due.
func (c *Config) Ready() bool {
	m, err := c.ResolveModel("")
	return err == nil && m.HasKey()
}

// Models lists every model of every provider, in the order of the files.
func (c *Config) Models() []Model {
	var models []Model
	for _, p := range c.Providers {
		for _, name := range p.Models {
			models = append(models, c.model(p, name))
		}
	}
	return models
}

// ResolveModel finds a model by a provider's name, by "provider/model" or by its
// bare name. An empty ref is the default model. A missing key is no error here;
// see CheckKey.
func (c *Config) ResolveModel(ref string) (Model, error) {
	ref = cmp.Or(strings.TrimSpace(ref), c.DefaultModel, c.Providers[0].Name)
	if m, ok := c.find(ref); ok {
		return m, nil
	}
	var refs []string
	for _, m := range c.Models() {
		refs = append(refs, m.Ref)
	}
	remedy := phrase.New("use one of %s, or add it under [[providers]]", strings.Join(refs, ", "))
	for _, s := range c.modelSettings() {
		if f := c.sources[s.key]; f != nil && *s.ref == ref {
			return Model{}, f.Locate(problem(keyPath(s.key), phrase.New("names the unknown model %q; %s", ref, remedy)))
		}
	}
	return Model{}, refusal.Invalid.Errorf("unknown model %q; %s", ref, remedy)
}

type modelSetting struct {
	key string
	ref *string
}

func (c *Config) modelSettings() []modelSetting {
	return []modelSetting{
		{"default_model", &c.DefaultModel},
		{"agent.planner_model", &c.Agent.PlannerModel},
		{"agent.subagent_model", &c.Agent.SubagentModel},
	}
}

func (c *Config) find(ref string) (Model, bool) {
	forms := []func(p Provider, model string) bool{
		// Two providers' names may differ only in case.
		func(p Provider, model string) bool {
			return p.Name+"/"+model == ref || p.Name == ref && model == cmp.Or(p.Default, p.Models[0])
		},
		func(p Provider, model string) bool {
			return strings.EqualFold(p.Name, ref) && model == cmp.Or(p.Default, p.Models[0])
		},
		func(p Provider, model string) bool { return strings.EqualFold(p.Name+"/"+model, ref) },
		func(_ Provider, model string) bool { return strings.EqualFold(model, ref) },
		func(p Provider, model string) bool { return p.Formerly(model, ref) },
		func(p Provider, model string) bool {
			return catalogue.Same(model, strings.TrimPrefix(ref, p.Name+"/")) || model == npm.Model(ref)
		},
	}
	for _, matches := range forms {
		var found []Model
		for _, p := range c.Providers {
			if i := slices.IndexFunc(p.Models, func(model string) bool { return matches(p, model) }); i >= 0 {
				found = append(found, c.model(p, p.Models[i]))
			}
		}
		if len(found) > 0 {
			return found[max(0, slices.IndexFunc(found, Model.HasKey))], true
		}
	}
	return Model{}, false
}

func (c *Config) model(p Provider, name string) Model {
	o, address := p.ModelOverrides[name], c.baseURL(p)
	listed := catalogue.Find(address, name)
	m := Model{
		Config: providers.Config{
			Name: p.Name, BaseURL: address, Model: catalogue.WireName(address, name), KeyEnv: p.APIKeyEnv, APIKey: c.Key(p.APIKeyEnv),
			Vision:    slices.Contains(p.VisionModels, name) || *cmp.Or(p.Vision, new(listed.Vision && p.VisionModels == nil)),
			MaxTokens: cmp.Or(o.MaxOutputTokens, p.MaxOutputTokens),
		},
		Kind: p.Kind, Ref: p.Name + "/" + name, ContextWindow: cmp.Or(listed.Window, defaultWindow), Price: c.price(p, name),
		Effort: cmp.Or(o.Effort, p.Effort, o.DefaultEffort, p.DefaultEffort),
	}
	if strings.EqualFold(p.Thinking, "disabled") {
		m.Effort = cmp.Or(o.Effort, p.Effort, "off")
	}
	if o.Vision != nil {
		m.Vision = *o.Vision
	}
	for _, known := range c.describing(p, name) {
		if window := cmp.Or(known.ModelOverrides[name].ContextWindow, known.ContextWindow); window != nil {
			m.ContextWindow = *window
			break
		}
	}
	if len(p.Headers) > 0 {
		m.Headers = map[string]string{}
	}
	for header, value := range p.Headers {
		m.Headers[header] = c.expandFor(p, value)
	}
	return m
}

// describing lists the entries that may know a model's window and price: its
// own, and then the user's or a vendor's for the same address.
func (c *Config) describing(p Provider, model string) []Provider {
	list := []Provider{p}
	for _, other := range c.known() {
		inherited, builtIn := p.project && other.Source != "", other.Source == "" && slices.Contains(other.Models, model)
		if (inherited || builtIn) && sameAddress(c.baseURL(other), c.baseURL(p)) {
			list = append(list, other)
		}
	}
	return list
}

// known lists the providers that do not come from the project.
func (c *Config) known() []Provider {
	list := slices.Clone(c.userProviders)
	for _, v := range Vendors() {
		list = append(list, v.Provider)
	}
	return list
}

func (c *Config) price(p Provider, model string) *Price {
	for _, known := range c.describing(p, model) {
		if stated := known.StatedPrice(model); stated != nil {
			price := *stated
			price.CacheHit, price.CacheWrite = cmp.Or(price.CacheHit, price.Input), cmp.Or(price.CacheWrite, price.Input)
			return &price
		}
	}
	return nil
}
