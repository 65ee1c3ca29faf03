package page

import (
	"errors"
	"net/http"

	"github.com/a-h/templ"

	edit "reasonix/agent/settings"
	"reasonix/providers/phrase"
	"reasonix/tools/sandbox"
	"reasonix/web/settings"
)

func (p *Page) preferences(r *http.Request, inProject bool) settings.Form {
	return settings.Form{Place: p.place(r), Preferences: edit.ReadPreferences(p.opened(r), inProject), InProject: inProject}
}

func (p *Page) generalSettings(r *http.Request) (templ.Component, error) {
	var warnings []phrase.Phrase
	if cfg, err := p.opened(r).Config(); err == nil {
		warnings = cfg.Warnings
	}
	return settings.General(p.preferences(r, inProject(r)), warnings), nil
}

func (p *Page) permissionSettings(r *http.Request) (templ.Component, error) {
	return settings.Permissions(p.preferences(r, inProject(r)), sandbox.Probe()), nil
}

func (p *Page) trustSettings(r *http.Request) (templ.Component, error) {
	waiting, err := p.opened(r).Untrusted(p.Host.Catalog.Worktrees)
	return settings.Trust(p.preferences(r, false), waiting), err
}

func (p *Page) loginSettings(*http.Request) (templ.Component, error) {
	return settings.Logins(string(p.Auth)), nil
}

func (p *Page) postPreference(w http.ResponseWriter, r *http.Request) error {
	if err := p.readSettingsForm(r); err != nil {
		return err
	}
	workspace, key := p.workspace(r), r.FormValue("key")
	err := edit.SetPreference(r.Context(), p.Host.Workspace(workspace), inProject(r), key, r.FormValue("value"), r.Form["seen"]...)
	form := p.preferences(r, inProject(r))
	if stale, ok := errors.AsType[*edit.StaleError](err); ok && fromScript(r) {
		w.Header().Set("HX-Reswap", "none")
		return renderStatus(w, r, http.StatusUnprocessableEntity, form.Stale(stale))
	}
	if err != nil {
		return err
	}
	if r.FormValue("settled") != "" {
		w.Header().Set("HX-Refresh", "true") // The field still holds the other value.
		return done(w)
	}
	return render(w, r, form.Saved(key, p.brokenSettings(workspace)))
}
