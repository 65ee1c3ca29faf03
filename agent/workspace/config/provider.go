package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"reasonix/agent/workspace/config/internal/bind"
	"reasonix/agent/workspace/config/internal/check"
	"reasonix/agent/workspace/config/internal/source"
	"reasonix/agent/workspace/config/internal/variable"
	"reasonix/agent/workspace/internal/tomldoc"
	"reasonix/agent/workspace/npm"
	"reasonix/providers"
	"reasonix/providers/phrase"
)

// Provider is a [[providers]] entry: one address that serves one or more models.
// It is kept as written, with variables unexpanded; ResolveModel applies it.
type Provider struct {
	Name    string `toml:"name"`
	Kind    string `toml:"kind"`
	BaseURL string `toml:"base_url"`
	// Model is shorthand for one entry of Models. Load moves it there.
	Model     string            `toml:"model,omitempty"`
	Models    []string          `toml:"models,omitempty"`
	Default   string            `toml:"default,omitempty"`
	APIKeyEnv string            `toml:"api_key_env,omitempty"`
	Headers   map[string]string `toml:"headers,omitempty"`
	// ContextWindow is nil when unset; zero turns compaction off.
	ContextWindow   *int     `toml:"context_window,omitempty"`
	MaxOutputTokens int      `toml:"max_output_tokens,omitempty"`
	Vision          *bool    `toml:"vision,omitempty"`
	VisionModels    []string `toml:"vision_models,omitempty"`
	Effort          string   `toml:"effort,omitempty"`
	// Where Effort is unset, Thinking "disabled" means off, and else DefaultEffort applies.
	DefaultEffort string `toml:"default_effort,omitempty"`
	Thinking      string `toml:"thinking,omitempty"`
	// Price applies to the models that Prices does not list.
	Price          *Price                   `toml:"price,omitempty"`
	Prices         map[string]Price         `toml:"prices,omitempty"`
	ModelOverrides map[string]ModelOverride `toml:"model_overrides,omitempty"`
	// Renamed gives each model that has had another name, under that name.
	Renamed map[string]string `toml:"renamed,omitempty"`

	// Source is the file that declares it, or empty for a built-in one.
	Source string `toml:"-"`
	// project is set when the project's .env may fill its variables.
	project bool
}

// ModelOverride replaces a provider's settings for one model.
type ModelOverride struct {
	ContextWindow   *int   `toml:"context_window,omitempty"`
	MaxOutputTokens int    `toml:"max_output_tokens,omitempty"`
	Vision          *bool  `toml:"vision,omitempty"`
	Effort          string `toml:"effort,omitempty"`
	DefaultEffort   string `toml:"default_effort,omitempty"`
	Price           *Price `toml:"price,omitempty"`
}

// Price is the cost of a million tokens. In a resolved Model, a cache rate that
// was left out is the input rate.
type Price struct {
	CacheHit   float64 `toml:"cache_hit,omitempty"`
	Input      float64 `toml:"input"`
	CacheWrite float64 `toml:"cache_write,omitempty"`
	Output     float64 `toml:"output"`
	// Currency is empty for US dollars.
	Currency string `toml:"currency,omitempty"`
}

func (l *loader) readProviders(y *layer) ([]Provider, *bind.Error) {
	var list []Provider
	for i, entry := range y.providers {
		at, p := source.EntryPath("providers", i), Provider{}
		npm.Provider(entry)
		if _, bad := l.bind(y.File, &p, entry, at); bad != nil {
			return nil, bad
		}
		p = l.inherit(p, entry)
		p.Source, p.project = y.Path, y.Project
		taken := slices.ContainsFunc(list, func(other Provider) bool { return other.Name == p.Name })
		if bad := cmp.Or(check.Name(at, p.Name, taken), p.normalize(at), check.URL(at.With("base_url"), l.baseURL(p))); bad != nil {
			return nil, bad
		}
		list = append(list, p)
	}
	return list, nil
}

// inherit completes a project's entry from the user's of the same name, unless
// it points somewhere else.
func (l *loader) inherit(p Provider, entry any) Provider {
	i := slices.IndexFunc(l.userProviders, func(u Provider) bool { return u.Name == p.Name })
	if i < 0 || p.BaseURL != "" && !sameAddress(l.Routed(p.BaseURL), l.baseURL(l.userProviders[i])) {
		return p
	}
	merged := l.userProviders[i]
	merged.BaseURL, merged.ModelOverrides = l.baseURL(merged), maps.Clone(merged.ModelOverrides)
	if p.Model != "" || len(p.Models) > 0 {
		merged.Models, merged.Default = nil, ""
	}
	bind.Into(&merged, entry, nil) // it has been bound once without error
	return merged
}

func (p *Provider) normalize(at tomldoc.Path) *bind.Error {
	p.Kind = strings.ToLower(cmp.Or(p.Kind, "openai"))
	p.Default = cmp.Or(p.Default, p.Model)
	for _, model := range []string{p.Model, p.Default} {
		if model != "" && !slices.Contains(p.Models, model) && (model == p.Model || len(p.Models) == 0) {
			p.Models = append(slices.Clip(p.Models), model)
		}
	}
	p.Model = ""
	kinds := slices.Compact(slices.Sorted(slices.Values(append(providers.Kinds(), "anthropic", "openai", "responses"))))
	switch {
	case !slices.Contains(kinds, p.Kind):
		return problem(at.With("kind"), phrase.New("%q is unknown; use one of %s", p.Kind, strings.Join(kinds, ", ")))
	case len(p.Models) == 0 || slices.Contains(p.Models, ""):
		return problem(at.With("models"), phrase.New(`must name the provider's models, as in models = ["my-model"]`))
	case p.Default != "" && !slices.Contains(p.Models, p.Default):
		return problem(at.With("default"), phrase.New("%q is not in models; add it there or use one of %s", p.Default, strings.Join(p.Models, ", ")))
	}
	for model, o := range p.ModelOverrides {
		at := at.With("model_overrides", model)
		if bad := cmp.Or(normalizeEffort(at.With("effort"), &o.Effort), normalizeEffort(at.With("default_effort"), &o.DefaultEffort)); bad != nil {
			return bad
		}
		p.ModelOverrides[model] = o
	}
	return cmp.Or(check.Variable(at.With("api_key_env"), p.APIKeyEnv),
		normalizeEffort(at.With("effort"), &p.Effort), normalizeEffort(at.With("default_effort"), &p.DefaultEffort))
}

// StatedPrice is the price that the entry gives a model, or nil.
func (p Provider) StatedPrice(model string) *Price {
	if price := p.ModelOverrides[model].Price; price != nil {
		return price
	}
	if price, ok := p.Prices[model]; ok {
		return &price
	}
	return p.Price
}

// expandFor expands a value of p with the variables that its file may use.
func (c *Config) expandFor(p Provider, text string) string {
	lookup := c.env.User
	if p.project {
		lookup = c.env.All
	}
	text, _ = variable.Expand(text, lookup)
	return strings.TrimSpace(text)
}

func (c *Config) baseURL(p Provider) string { return c.Routed(c.expandFor(p, p.BaseURL)) }

// sameAddress compares whole addresses, since one gateway may serve many
// tenants under different paths.
func sameAddress(a, b string) bool {
	trim := func(s string) string { return strings.TrimSuffix(strings.TrimRight(s, "/"), "/v1") }
	return trim(a) == trim(b)
}
