package page

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/a-h/templ"

	edit "reasonix/agent/settings"
	"reasonix/providers/phrase"
	"reasonix/server/internal/reply"
	"reasonix/tools/sandbox"
	"reasonix/web/settings"
)

func (p *Page) preferences(r *http.Request, inProject bool) (settings.Form, error) {
	at := p.place(r)
	values, err := edit.ReadPreferences(p.Host.Workspace(at.Workspace), inProject)
	return settings.Form{Place: at, Preferences: values, InProject: inProject}, err
}

func (p *Page) generalSettings(r *http.Request) (templ.Component, error) {
	form, err := p.preferences(r, inProject(r))
	var warnings []phrase.Phrase
	if cfg, err := p.Host.Workspace(form.Workspace).Config(); err == nil {
		warnings = cfg.Warnings
	}
	return settings.General(form, warnings), err
}

func (p *Page) permissionSettings(r *http.Request) (templ.Component, error) {
	form, err := p.preferences(r, inProject(r))
	return settings.Permissions(form, sandbox.Probe()), err
}

func (p *Page) trustSettings(r *http.Request) (templ.Component, error) {
	form, err := p.preferences(r, false)
	if err != nil {
		return nil, err
	}
	waiting, err := p.Host.Workspace(form.Workspace).Untrusted(p.Host.Catalog.Worktrees)
	return settings.Trust(form, waiting), err
}

func (p *Page) loginSettings(*http.Request) (templ.Component, error) {
	return settings.Logins(string(p.Auth)), nil
}

func (p *Page) postPreference(w http.ResponseWriter, r *http.Request) error {
	if err := p.readSettingsForm(r); err != nil {
		return err
	}
	workspace, key := p.workspace(r), r.FormValue("key")
	refused := edit.SetPreference(r.Context(), p.Host.Workspace(workspace), inProject(r), key, r.FormValue("value"), r.Form["seen"]...)
	form, err := p.preferences(r, inProject(r))
	if stale, ok := errors.AsType[*edit.StaleError](refused); ok && err == nil && fromScript(r) {
		w.Header().Set("HX-Reswap", "none")
		return renderStatus(w, r, http.StatusUnprocessableEntity, form.Stale(stale))
	}
	if err := cmp.Or(refused, err); err != nil {
		return err
	}
	if r.FormValue("settled") != "" {
		w.Header().Set("HX-Refresh", "true") // The field still holds the other value.
		return reply.Done(w, nil)
	}
	return render(w, r, form.Saved(key, p.brokenSettings(workspace)))
}
