package settings

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"time"

	"reasonix/agent/kept"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/config"
	"reasonix/providers"
	"reasonix/providers/catalogue"
	"reasonix/providers/phrase"
)

// TestProvider asks an address which models it serves, which tries the address
// and the key without spending tokens.
func TestProvider(ctx context.Context, w *workspace.Workspace, p config.Provider, key string) ([]providers.Model, error) {
	settings, err := clientSettings(w, p)
	if err = cmp.Or(err, checkKey(bareKey(key))); err != nil {
		return nil, err
	}
	settings.APIKey = cmp.Or(bareKey(key), settings.APIKey)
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
	if err == nil {
		settings.BaseURL = cfg.Routed(p.BaseURL)
	}
	if err == nil && (slices.ContainsFunc(cfg.Providers, same) || slices.ContainsFunc(config.Vendors(), func(v config.Vendor) bool { return same(v.Provider) })) {
		settings.APIKey = cfg.Key(p.APIKeyEnv)
	}
	return settings, nil
}

// SaveProvider stores a provider and its key in the home, and makes it the default.
func SaveProvider(ctx context.Context, home *workspace.Home, p config.Provider, key string) error {
	key = bareKey(key)
	if err := checkKey(key); err != nil {
		return err
	}
	return keep(ctx, home, kept.About{Why: phrase.New("Set up the provider %s", p.Name)}, func() error {
		if key != "" {
			cfg, err := home.Config()
			if err != nil {
				return err
			}
			p.APIKeyEnv = placeKey(cfg, p, key)
		}
		return refusal.Invalid.Mark(config.SaveFirstRun(home.Dir, p, key))
	})
}

// CheckNewKey refuses a key that would replace a stored one, if the provider refuses it and
// not that one. It asks for a few tokens, since many servers list their models to anyone.
func CheckNewKey(ctx context.Context, w *workspace.Workspace, p config.Provider, key string) error {
	cfg, err := w.Home.Config()
	if key = bareKey(key); err != nil || key == "" {
		return err
	}
	p.APIKeyEnv = placeKey(cfg, p, key)
	settings, err := clientSettings(w, p)
	stored := cfg.Key(p.APIKeyEnv)
	if err != nil || stored == "" || stored == key {
		return err
	}
	settings.Model, settings.MaxTokens = cmp.Or(p.Default, settings.Model), 16
	why, refused := tryKey(ctx, p.Kind, settings, key)
	if !refused {
		return nil
	}
	// The stored key goes only to an address that it is set up for.
	if settings.APIKey != "" {
		if _, alsoRefused := tryKey(ctx, p.Kind, settings, stored); alsoRefused {
			return nil
		}
	}
	return refusal.Invalid.Errorf("nothing was saved, and the stored key stays: %s", why)
}

func tryKey(ctx context.Context, kind string, settings providers.Config, key string) (why phrase.Phrase, refused bool) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	settings.APIKey = key
	client, err := providers.New(kind, settings)
	var chunks <-chan providers.Chunk
	if err == nil {
		chunks, err = client.Stream(ctx, providers.Request{Effort: "off", Messages: []*providers.Message{{Role: providers.RoleUser, Content: "Hi"}}})
	}
	if err == nil {
		err = (<-chunks).Err
	}
	failure, failed := errors.AsType[*providers.Error](err)
	return phrase.Of(err), failed && failure.Fault == providers.FaultAuth
}

// ModelIDs names the models that TestProvider found.
func ModelIDs(models []providers.Model) (ids []string) {
	for _, model := range models {
		ids = append(ids, model.ID)
	}
	return ids
}

// ModelRefs names the configured models, as "provider/model".
func ModelRefs(cfg *config.Config) (refs []string) {
	for _, model := range cfg.Models() {
		refs = append(refs, model.Ref)
	}
	return refs
}

// Settle completes a new provider once its default model is chosen. A window that is
// not known yet is the one that its server lists for that model, or for its only one.
func Settle(p config.Provider, listed []providers.Model) config.Provider {
	if !slices.Contains(p.Models, p.Default) {
		p.Models = append(p.Models, p.Default)
	}
	for _, model := range listed {
		if !KnowsWindow(p) && model.Window > 0 && (model.ID == p.Default || len(listed) == 1) {
			p.ContextWindow = &model.Window
		}
	}
	return p
}

// KnowsWindow reports whether an entry or the catalogue gives its default model's window.
func KnowsWindow(p config.Provider) bool {
	return p.ContextWindow != nil || catalogue.Find(p.BaseURL, p.Default).Sure()
}
