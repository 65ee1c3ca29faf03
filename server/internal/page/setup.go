package page

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"reasonix/agent/conversation"
	"reasonix/agent/refusal"
	"reasonix/agent/settings"
	"reasonix/agent/workspace/config"
	"reasonix/providers"
	"reasonix/providers/phrase"
	"reasonix/web"
)

func (p *Page) getSetup(w http.ResponseWriter, r *http.Request) error {
	workspace, vendors := p.workspace(r), config.Vendors()
	cfg, err := p.Host.Workspace(workspace).Config()
	if err != nil {
		return render(w, r, web.BrokenSettings(phrase.Of(err)))
	}
	setup := web.Setup{Vendors: vendors, Vendor: vendors[0], Workspace: workspace, Back: r.FormValue("back"), Optional: len(p.models(workspace)) > 0}
	if model, err := cfg.ResolveModel(""); err == nil && !setup.Optional {
		// The default provider lacks only its key.
		if i := slices.IndexFunc(vendors, func(v config.Vendor) bool {
			return v.Provider.Name == model.Name && v.Provider.BaseURL == model.BaseURL
		}); i >= 0 {
			setup.Vendor = vendors[i]
		} else {
			return toProvider(w, r, workspace, model.Name)
		}
	}
	return render(w, r, setup.Screen())
}

// vendorOf is the vendor that the form names, or the zero one for any other address.
func vendorOf(r *http.Request) config.Vendor {
	for _, vendor := range config.Vendors() {
		if vendor.Provider.Name == r.FormValue("vendor") {
			return vendor
		}
	}
	return config.Vendor{}
}

// providerOf reads the form.
func (p *Page) providerOf(r *http.Request) config.Provider {
	provider := vendorOf(r).Provider
	provider.BaseURL = cmp.Or(strings.TrimSpace(r.FormValue("address")), provider.BaseURL)
	if user, err := p.Host.Home.Config(); provider.Name == "" && err == nil {
		provider = settings.ProviderAt(user, provider.BaseURL)
	}
	provider.Default = strings.TrimSpace(r.FormValue("model"))
	return provider
}

// listModels tries the form's address and key, and picks a model if it names none.
func (p *Page) listModels(r *http.Request, provider *config.Provider) ([]providers.Model, error) {
	listed, err := settings.TestProvider(r.Context(), p.Host.Workspace(""), *provider, r.FormValue("key"))
	switch {
	case err != nil || provider.Default != "":
	case len(listed) == 0:
		err = refusal.Invalid.Errorf("The server answers, but lists no model. Install one there, or type its name.")
	default:
		provider.Default = listed[0].ID
	}
	return listed, err
}

func (p *Page) testSetup(w http.ResponseWriter, r *http.Request) error {
	provider := p.providerOf(r)
	listed, err := p.listModels(r, &provider)
	return renderOr(w, r, web.Tested(provider.Default, settings.ModelIDs(listed)), err)
}

func (p *Page) saveSetup(w http.ResponseWriter, r *http.Request) error {
	provider := p.providerOf(r)
	var listed []providers.Model
	if !settings.KnowsWindow(provider) || provider.Default == "" {
		// A server that cannot list its models may still answer for one that is named.
		var err error
		if listed, err = p.listModels(r, &provider); provider.Default == "" {
			return err
		}
	}
	provider = settings.Settle(provider, listed)
	if err := settings.CheckNewKey(r.Context(), p.Host.Workspace(""), provider, r.FormValue("key")); err != nil {
		return err
	}
	if err := settings.SaveProvider(r.Context(), p.Host.Home, provider, r.FormValue("key")); err != nil {
		return err
	}
	c, err := p.Host.Get(r.FormValue("back"))
	if err != nil {
		return redirect(w, r, "/?workspace="+url.QueryEscape(p.workspace(r)))
	}
	defer c.Release()
	if err := c.Configure(conversation.Change{Model: new(provider.Name + "/" + provider.Default)}); err != nil {
		return err
	}
	return redirect(w, r, "/s/"+c.ID())
}

func getSetupFields(w http.ResponseWriter, r *http.Request) error {
	return render(w, r, web.Setup{Vendor: vendorOf(r)}.Fields())
}
