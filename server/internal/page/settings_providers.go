package page

import (
	"cmp"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"reasonix/agent/refusal"
	edit "reasonix/agent/settings"
	"reasonix/agent/workspace/config"
	"reasonix/providers"
	"reasonix/providers/phrase"
	"reasonix/web/settings"
)

func (p *Page) providerList(r *http.Request) (templ.Component, error) {
	list, err := edit.Providers(p.opened(r))
	return settings.Providers(p.place(r), list), err
}

func (p *Page) savedProvider(r *http.Request) (edit.Provider, error) {
	list, err := edit.Providers(p.opened(r))
	for _, provider := range list {
		if provider.Name == r.FormValue("name") {
			return provider, nil
		}
	}
	return edit.Provider{}, cmp.Or(err, noLongerThere(r))
}

func (p *Page) newProviderForm(r *http.Request) (templ.Component, error) {
	vendor := vendorOf(r)
	v := vendor.Provider
	provider := edit.Provider{
		Name: v.Name, Kind: cmp.Or(v.Kind, "openai"), BaseURL: v.BaseURL, Models: v.Models,
		KeyVariable: v.APIKeyEnv, ContextWindow: v.ContextWindow, Vision: v.Vision, Price: v.Price,
	}
	return settings.ProviderForm{Place: p.place(r), Provider: provider, New: true, Vendor: vendor}.Screen(), nil
}

func (p *Page) providerForm(r *http.Request) (templ.Component, error) {
	provider, err := p.savedProvider(r)
	return settings.ProviderForm{Place: p.place(r), Provider: provider, Back: r.FormValue("back")}.Screen(), err
}

func (p *Page) addProvider(r *http.Request) error {
	provider, err := typedProvider(r, edit.Provider{Name: trimmed(r, "name")})
	if err = cmp.Or(checkModelsGiven(r), err); err != nil {
		return err
	}
	return edit.AddProvider(r.Context(), p.Host.Home, provider, r.FormValue("key"))
}

func (p *Page) editProvider(r *http.Request) error {
	provider, err := p.savedProvider(r)
	if err = cmp.Or(err, checkSeen(r, settings.ProviderVersion(provider))); err == nil {
		provider, err = typedProvider(r, provider)
	}
	if err = cmp.Or(checkModelsGiven(r), err); err != nil {
		return err
	}
	return edit.EditProvider(r.Context(), p.opened(r), provider, r.FormValue("key"))
}

func checkModelsGiven(r *http.Request) error {
	if r.FormValue("kind") != "" && len(entries(r, "models")) == 0 {
		return refusal.Of("models", refusal.Invalid.Errorf("Name at least one model. A test shows the models that the server lists."))
	}
	return nil
}

// typedProvider lays the form over a provider, if the form has its fields.
func typedProvider(r *http.Request, provider edit.Provider) (edit.Provider, error) {
	if r.FormValue("kind") == "" {
		return provider, nil
	}
	provider.Kind, provider.BaseURL, provider.Models = r.FormValue("kind"), trimmed(r, "address"), entries(r, "models")
	provider.KeyVariable, provider.Vision, provider.ContextWindow = trimmed(r, "variable"), nil, nil
	if vision := r.FormValue("vision"); vision != "" {
		provider.Vision = new(vision == "on")
	}
	if text := trimmed(r, "window"); text != "" {
		window, err := strconv.Atoi(strings.NewReplacer(",", "", "_", "", " ", "").Replace(text))
		if err != nil {
			return provider, refusal.Of("window", refusal.Invalid.Errorf("“%s” is no context window. Write a number of tokens, such as 128000.", text))
		}
		provider.ContextWindow = &window
	}
	var err error
	provider.Price, err = typedPrice(r, provider.Price)
	return provider, err
}

// typedPrice keeps the currency and the rate for writing to the cache.
func typedPrice(r *http.Request, old *config.Price) (*config.Price, error) {
	if trimmed(r, "input")+trimmed(r, "cached")+trimmed(r, "output") == "" {
		return nil, nil
	}
	if trimmed(r, "input") == "" || trimmed(r, "output") == "" {
		return nil, refusal.Of("output", refusal.Invalid.Errorf("A price needs both its input and its output rate."))
	}
	price := *cmp.Or(old, &config.Price{})
	for name, rate := range map[string]*float64{"input": &price.Input, "cached": &price.CacheHit, "output": &price.Output} {
		var err error
		if *rate, err = strconv.ParseFloat(cmp.Or(trimmed(r, name), "0"), 64); err != nil || math.IsNaN(*rate) || math.IsInf(*rate, 0) {
			return nil, refusal.Of(name, refusal.Invalid.Errorf("“%s” is no price. Write a number, such as 0.5.", trimmed(r, name)))
		}
	}
	return &price, nil
}

// testProvider shows a failure where it shows a success, so that neither outlasts the other.
func (p *Page) testProvider(w http.ResponseWriter, r *http.Request) error {
	provider, _ := p.savedProvider(r) // a new one has only what was typed
	provider.Name = cmp.Or(provider.Name, trimmed(r, "name"))
	provider, err := typedProvider(r, provider)
	var models []providers.Model
	if err == nil {
		tried := config.Provider{Name: provider.Name, Kind: provider.Kind, BaseURL: provider.BaseURL, APIKeyEnv: provider.KeyVariable}
		models, err = edit.TestProvider(r.Context(), p.opened(r), tried, r.FormValue("key"))
	}
	if err != nil {
		return render(w, r, settings.Failure(phrase.Of(err)))
	}
	return render(w, r, settings.Tested(provider.Models, edit.ModelIDs(models)))
}

func (p *Page) askToRemoveProvider(w http.ResponseWriter, r *http.Request) error {
	provider, err := p.savedProvider(r)
	return renderOr(w, r, settings.RemoveProvider(p.place(r), provider), err)
}

func (p *Page) removeProvider(r *http.Request) error {
	return edit.RemoveProvider(r.Context(), p.opened(r), r.FormValue("name"), r.FormValue("forget") != "")
}
