package settings

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"reasonix/agent/kept"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/config"
	"reasonix/providers/phrase"
)

// KeyState is where a provider's key is found.
type KeyState int

// The states. A key in the environment outranks a stored one.
const (
	KeyNotNeeded KeyState = iota
	KeyMissing
	KeyStored
	KeyInEnvironment
)

// Provider is the part of a provider that a form shows and changes. It holds
// neither the key nor the headers, which a change leaves as they are.
type Provider struct {
	Name, Kind, BaseURL string
	Models              []string
	// KeyVariable names the key. When empty, saving a key makes a name up.
	KeyVariable   string
	ContextWindow *int
	// Vision is nil to go by the catalogue.
	Vision *bool
	// Price is the one that its default model is charged, from wherever in the entry.
	Price *config.Price

	// The rest is reported, and ignored in a change. Source is "" for the provider
	// that stands in while no file has one.
	Source           string
	Project, Default bool
	Key              KeyState
	// PricedApart lists the models that a change of Price leaves as they are.
	PricedApart []string
}

// Providers lists a workspace's providers.
func Providers(w *workspace.Workspace) ([]Provider, error) {
	cfg, err := w.Config()
	if err != nil {
		return nil, err
	}
	first, _ := defaultProvider(cfg)
	var list []Provider
	for _, p := range cfg.Providers {
		list = append(list, Provider{
			Name: p.Name, Kind: p.Kind, BaseURL: p.BaseURL, Models: p.Models, KeyVariable: p.APIKeyEnv,
			ContextWindow: p.ContextWindow, Vision: p.Vision, Price: p.StatedPrice(defaultModel(p)), PricedApart: pricedApart(p),
			Source: p.Source, Project: fromProject(w.Home, p), Default: p.Name == first.Name, Key: keyState(cfg, p.APIKeyEnv),
		})
	}
	return list, nil
}

func fromProject(home *workspace.Home, p config.Provider) bool {
	return p.Source != "" && p.Source != home.Path(config.UserFile)
}

func keyState(cfg *config.Config, variable string) KeyState {
	switch {
	case variable == "":
		return KeyNotNeeded
	case os.Getenv(variable) != "":
		return KeyInEnvironment
	case cfg.Key(variable) != "":
		return KeyStored
	}
	return KeyMissing
}

func defaultProvider(cfg *config.Config) (config.Provider, error) {
	if len(cfg.Providers) == 0 {
		return config.Provider{}, refusal.NotFound.Errorf("there is no provider")
	}
	model, err := cfg.ResolveModel("")
	if err != nil {
		return config.Provider{}, refusal.Invalid.Mark(err)
	}
	name, _, _ := strings.Cut(model.Ref, "/")
	return providerNamed(cfg, name)
}

func providerNamed(cfg *config.Config, name string) (config.Provider, error) {
	i := slices.IndexFunc(cfg.Providers, func(p config.Provider) bool { return p.Name == name })
	if i < 0 {
		return config.Provider{}, refusal.NotFound.Errorf("there is no provider %q", name)
	}
	return cfg.Providers[i], nil
}

// over returns old with the change made.
func (p Provider) over(old config.Provider) config.Provider {
	old = withModels(old, p.Models)
	old.Name, old.Kind, old.BaseURL, old.APIKeyEnv = p.Name, p.Kind, p.BaseURL, p.KeyVariable
	old.ContextWindow, old.Vision = p.ContextWindow, p.Vision
	return withPrice(old, p.Price)
}

// AddProvider saves a new provider, and its key if one is given, in the home.
func AddProvider(ctx context.Context, home *workspace.Home, p Provider, key string) error {
	return keep(ctx, home, kept.About{Why: phrase.New("Added the provider %s", p.Name)}, func() error {
		cfg, err := home.Config()
		if err != nil {
			return err
		}
		if old, err := providerNamed(cfg, p.Name); err == nil && old.Source != "" {
			return refusal.Of("name", refusal.Conflict.Errorf("there is a provider %q already; choose another name, or edit that one", p.Name))
		}
		// The stand-in is gone once the file has a provider, so one in use is written down.
		if standIn := cfg.Providers[0]; standIn.Source == "" && standIn.Name != p.Name && cfg.Ready() {
			if err := putProvider(home, cfg, standIn, ""); err != nil {
				return err
			}
		}
		return putProvider(home, cfg, p.over(config.Provider{}), key)
	})
}

// EditProvider changes the provider of p's name, and its key if one is given. Of a
// project's provider only the key changes, as its entry may lean on the user's.
func EditProvider(ctx context.Context, w *workspace.Workspace, p Provider, key string) error {
	why := phrase.New("Changed the provider %s", p.Name)
	if key = bareKey(key); key != "" {
		why = phrase.New("Replaced the key of %s", p.Name)
	}
	// The entry's words are what a person reads beside Restore.
	if cfg, err := w.Config(); err == nil {
		if old, err := providerNamed(cfg, p.Name); err == nil && !fromProject(w.Home, old) {
			why = phrase.Join("; ", append([]phrase.Phrase{why}, consequences(cfg, old, p.over(old))...)...)
		}
	}
	return keep(ctx, w.Home, kept.About{Why: why}, func() error {
		cfg, err := w.Config()
		if err != nil {
			return err
		}
		old, err := providerNamed(cfg, p.Name)
		switch {
		case err != nil:
			return err
		case !fromProject(w.Home, old):
			return putProvider(w.Home, cfg, p.over(old), key)
		case key == "":
			return nil
		}
		if err := checkKey(key); err != nil {
			return err
		}
		return config.SaveKey(w.Home.Dir, old.APIKeyEnv, key)
	})
}

func putProvider(home *workspace.Home, cfg *config.Config, p config.Provider, key string) error {
	key = bareKey(key)
	if err := checkKey(key); err != nil {
		return err
	} else if key != "" {
		p.APIKeyEnv = placeKey(cfg, p, key)
	}
	err := config.PutProvider(home.Path(config.UserFile), p)
	if err == nil && key != "" {
		err = config.SaveKey(home.Dir, p.APIKeyEnv, key)
	}
	return err
}

// RemoveProvider takes a provider out of the file that declares it. With
// forgetKey its stored key goes too, unless another provider uses that.
func RemoveProvider(ctx context.Context, w *workspace.Workspace, name string, forgetKey bool) error {
	cfg, err := w.Config()
	if err != nil {
		return err
	}
	old, err := providerNamed(cfg, name)
	if err != nil {
		return err
	}
	return edit(ctx, w, phrase.New("Removed the provider %s", name), cmp.Or(old.Source, File(w, false)), "", func() (err error) {
		if old.Source != "" {
			err = config.RemoveProvider(old.Source, name)
		}
		if err != nil || !forgetKey || old.APIKeyEnv == "" {
			return err
		}
		left, err := w.Config()
		if err != nil || slices.ContainsFunc(left.Providers, func(p config.Provider) bool { return p.Source != "" && p.APIKeyEnv == old.APIKeyEnv }) {
			return nil // While the settings cannot be read, another provider may be using the key.
		}
		return config.SaveKey(w.Home.Dir, old.APIKeyEnv, "")
	})
}
