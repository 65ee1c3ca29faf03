package page

import (
	"net/http"

	"github.com/a-h/templ"

	"reasonix/providers/phrase"
	"reasonix/web/settings"
)

func (p *Page) preferences(r *http.Request, inProject bool) (settings.Form, error) {
	at := p.place(r)
	values, err := p.Host.Preferences(at.Workspace, inProject)
	return settings.Form{Place: at, Preferences: values, InProject: inProject}, err
}

func (p *Page) generalSettings(r *http.Request) (templ.Component, error) {
	form, err := p.preferences(r, inProject(r))
	var warnings []phrase.Phrase
	if cfg, err := p.Host.Config(form.Workspace); err == nil {
		warnings = cfg.Warnings
	}
	return settings.General(form, warnings), err
}

func (p *Page) permissionSettings(r *http.Request) (templ.Component, error) {
	form, err := p.preferences(r, inProject(r))
	return settings.Permissions(form, p.Host.Sandbox()), err
}

func (p *Page) trustSettings(r *http.Request) (templ.Component, error) {
	form, err := p.preferences(r, false)
	if err != nil {
		return nil, err
	}
	waiting, err := p.Host.Untrusted(form.Workspace)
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
	if err := p.Host.SetPreference(workspace, inProject(r), key, r.FormValue("value")); err != nil {
		return err
	}
	form, err := p.preferences(r, inProject(r))
	if err != nil {
		return err
	}
	return render(w, r, form.Saved(key, p.brokenSettings(workspace)))
}
