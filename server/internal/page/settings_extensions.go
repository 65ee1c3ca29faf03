package page

import (
	"net/http"

	"github.com/a-h/templ"

	edit "reasonix/agent/settings"
	"reasonix/agent/slash"
	"reasonix/agent/workspace/skills"
	"reasonix/web/settings"
)

func (p *Page) skillList(r *http.Request) (templ.Component, error) {
	catalog, err := p.skills(r)
	return settings.Skills(p.place(r), catalog), err
}

func (p *Page) skills(r *http.Request) (*skills.Catalog, error) {
	s, err := p.opened(r).Setup()
	if err != nil {
		return nil, err
	}
	return s.Skills(), nil
}

func (p *Page) commandList(r *http.Request) (templ.Component, error) {
	s, err := p.opened(r).Setup()
	if err != nil {
		return nil, err
	}
	return settings.Commands(p.place(r), slash.Custom(s)), nil
}

func (p *Page) hookList(r *http.Request) (templ.Component, error) {
	s, err := p.opened(r).Setup()
	if err != nil {
		return nil, err
	}
	return settings.Hooks(p.place(r), s.Hooks(), s.HookProblems), nil
}

func (p *Page) profileList(r *http.Request) (templ.Component, error) {
	catalog, err := p.skills(r)
	return settings.Profiles(p.place(r), catalog), err
}

// newProfileForm starts from the built-in profile that the request names, if any.
func (p *Page) newProfileForm(r *http.Request) (templ.Component, error) {
	catalog, err := p.skills(r)
	if err != nil {
		return nil, err
	}
	start, _ := catalog.Find(r.FormValue("from"))
	if start.Scope != skills.Builtin {
		start = skills.Skill{}
	}
	form, err := p.preferences(r, true)
	return settings.ProfileForm(form.Place, start, true, form.Models), err
}

func (p *Page) profileForm(r *http.Request) (templ.Component, error) {
	catalog, err := p.skills(r)
	if err != nil {
		return nil, err
	}
	profile, ok := catalog.Find(r.FormValue("name"))
	if !ok {
		return nil, noLongerThere(r)
	}
	if err := profile.Editable(); err != nil {
		return nil, err
	}
	form, err := p.preferences(r, true)
	return settings.ProfileForm(form.Place, profile, false, form.Models), err
}

func (p *Page) addProfile(r *http.Request) error {
	profile := skills.Skill{Name: trimmed(r, "name"), Scope: skills.Scope(r.FormValue("scope"))}
	fillProfile(r, &profile)
	_, err := edit.CreateProfile(p.opened(r), profile)
	return err
}

func fillProfile(r *http.Request, profile *skills.Skill) {
	profile.Description, profile.Body, profile.Tools = r.FormValue("description"), typed(r), entries(r, "tools")
	profile.Model, profile.Effort, profile.ReadOnly = r.FormValue("model"), r.FormValue("effort"), r.FormValue("readonly") != ""
}

func (p *Page) editProfile(r *http.Request) error {
	return edit.EditProfile(r.Context(), p.opened(r), r.FormValue("name"), func(profile *skills.Skill) { fillProfile(r, profile) })
}

func (p *Page) removeProfile(r *http.Request) error {
	return edit.DeleteProfile(r.Context(), p.opened(r), r.FormValue("name"))
}
