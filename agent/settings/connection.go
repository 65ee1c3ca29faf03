package settings

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/config"
	"reasonix/providers"
)

// TestProvider asks an address which models it serves, which tries the address
// and the key without spending tokens.
func TestProvider(ctx context.Context, w *workspace.Workspace, p config.Provider, key string) ([]providers.Model, error) {
	settings, err := clientSettings(w, p)
	if err != nil {
		return nil, err
	}
	settings.APIKey = cmp.Or(strings.TrimSpace(key), settings.APIKey)
	client, err := providers.New(p.Kind, settings)
	if err != nil {
		return nil, refusal.Invalid.Mark(err)
	}
	lister, ok := client.(providers.Lister)
	if !ok {
		return nil, refusal.Invalid.Errorf("providers of the kind %s cannot be tested; save it and send a message", p.Kind)
	}
	models, err := lister.Models(ctx)
	return models, refusal.Invalid.Mark(err)
}

// clientSettings gives a provider that is saved as p describes it the variables and
// headers that a conversation would use. Any other gets a stored key only at an
// address that the key is already set up for.
func clientSettings(w *workspace.Workspace, p config.Provider) (providers.Config, error) {
	same := func(other config.Provider) bool { return other.BaseURL == p.BaseURL && other.APIKeyEnv == p.APIKeyEnv }
	if cfg, err := w.Config(); err == nil {
		if saved, err := providerNamed(cfg, p.Name); err == nil && same(saved) {
			model, err := cfg.ResolveModel(saved.Name)
			return model.Config, refusal.Invalid.Mark(err)
		}
	}
	settings := providers.Config{Name: p.Name, BaseURL: p.BaseURL, Model: p.Default, KeyEnv: p.APIKeyEnv}
	if address, err := url.Parse(p.BaseURL); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return settings, refusal.Invalid.Errorf("%q is not an address; give one such as https://api.deepseek.com", p.BaseURL)
	}
	cfg, err := w.Home.Config()
	if err == nil && (slices.ContainsFunc(cfg.Providers, same) || slices.ContainsFunc(config.Vendors(), func(v config.Vendor) bool { return same(v.Provider) })) {
		settings.APIKey = cfg.Key(p.APIKeyEnv)
	}
	return settings, nil
}

// SaveProvider stores a provider and its key in the home, and makes it the default.
func SaveProvider(home *workspace.Home, p config.Provider, key string) error {
	return refusal.Invalid.Mark(config.SaveFirstRun(home.Dir, p, strings.TrimSpace(key)))
}
