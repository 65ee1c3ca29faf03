package turn

import (
	"context"
	"errors"
	"slices"

	"reasonix/agent"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace/config"
	"reasonix/providers"
	"reasonix/providers/catalogue"
	"reasonix/tools/web"
)

// webOptions are the settings' own, with a search engine chosen and a way to pay for it.
func (t *Turn) webOptions() web.Options {
	options := t.setup.Config.Web().Choose(deepSeekKey(t.setup.Config))
	options.Buy = t.buySearch
	return options
}

// deepSeekKey is the user's key for DeepSeek's own API. One that is set up for a
// gateway is not, whatever its variable is called.
func deepSeekKey(cfg *config.Config) string {
	models := cfg.Models()
	for _, m := range models {
		if m.APIKey != "" && catalogue.VendorAt(m.BaseURL) == catalogue.DeepSeek {
			return m.APIKey
		}
	}
	if usual := catalogue.Presets()[0].KeyEnv; cfg.Gateway() == "" && !slices.ContainsFunc(models, func(m config.Model) bool { return m.KeyEnv == usual }) {
		return cfg.Key(usual)
	}
	return ""
}

func (t *Turn) buySearch(ctx context.Context, address, name string, search func() (*providers.Usage, error)) error {
	model := t.top.terms.Searcher(address, name)
	if err := t.Afford(ctx, model); err != nil {
		return err
	}
	usage, err := search()
	if usage != nil {
		err = errors.Join(err, t.Bill(model.Account(event.ForSearch, &agent.Reply{Usage: usage})))
	}
	return err
}
