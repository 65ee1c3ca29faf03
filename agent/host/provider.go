package host

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"reasonix/agent/workspace/config"
	"reasonix/providers"
)

// TestProvider asks an address which models it serves, which tries the address
// and the key without spending tokens.
func (h *Host) TestProvider(ctx context.Context, workspace string, p config.Provider, key string) ([]providers.Model, error) {
	settings, err := h.clientSettings(workspace, p)
	if err != nil {
		return nil, err
	}
	settings.APIKey = cmp.Or(strings.TrimSpace(key), settings.APIKey)
	client, err := providers.New(p.Kind, settings)
	if err != nil {
		return nil, fail(ErrInvalid, err)
	}
	lister, ok := client.(providers.Lister)
	if !ok {
		return nil, failf(ErrInvalid, "providers of the kind %s cannot be tested; save it and send a message", p.Kind)
	}
	models, err := lister.Models(ctx)
	return models, fail(ErrInvalid, err)
}

// clientSettings gives a provider that is saved as p describes it the variables and
// headers that a conversation would use. Any other gets a stored key only at an
// address that the key is already set up for.
func (h *Host) clientSettings(workspace string, p config.Provider) (providers.Config, error) {
	same := func(other config.Provider) bool { return other.BaseURL == p.BaseURL && other.APIKeyEnv == p.APIKeyEnv }
	if cfg, err := h.Config(workspace); err == nil {
		if saved, err := providerNamed(cfg, p.Name); err == nil && same(saved) {
			model, err := cfg.ResolveModel(saved.Name)
			return model.Config, fail(ErrInvalid, err)
		}
	}
	settings := providers.Config{Name: p.Name, BaseURL: p.BaseURL, Model: p.Default, KeyEnv: p.APIKeyEnv}
	if address, err := url.Parse(p.BaseURL); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return settings, failf(ErrInvalid, "%q is not an address; give one such as https://api.deepseek.com", p.BaseURL)
	}
	cfg, err := h.userConfig()
	if err == nil && (slices.ContainsFunc(cfg.Providers, same) || slices.ContainsFunc(config.Vendors(), func(v config.Vendor) bool { return same(v.Provider) })) {
		settings.APIKey = cfg.Key(p.APIKeyEnv)
	}
	return settings, nil
}

// SaveProvider stores a provider and its key in the home, and makes it the default.
func (h *Host) SaveProvider(p config.Provider, key string) error {
	return fail(ErrInvalid, config.SaveFirstRun(h.opts.Home, p, strings.TrimSpace(key)))
}
