package page

import (
	"net/http"
	"strings"

	"reasonix/web/settings"
)

// getRepair leads from a turn that its provider failed to that provider's form.
func (p *Page) getRepair(w http.ResponseWriter, r *http.Request) error {
	c, err := p.Host.Get(r.FormValue("back"))
	if err != nil {
		return err
	}
	defer c.Release()
	state := c.State()
	provider, _, _ := strings.Cut(state.Model, "/")
	// If the settings no longer have the model, the next turn runs on the default one.
	if cfg, err := c.Workspace.Config(); err == nil {
		if _, gone := cfg.ResolveModel(state.Model); gone != nil {
			if heir, err := cfg.ResolveModel(""); err == nil {
				provider = heir.Name
			}
		}
	}
	return toProvider(w, r, state.Workspace, provider)
}

func toProvider(w http.ResponseWriter, r *http.Request, workspace, name string) error {
	return redirect(w, r, settings.Place{Workspace: workspace}.Path("providers/edit", "name", name, "back", r.FormValue("back")))
}
