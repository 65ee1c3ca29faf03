package page

import (
	"net/http"

	"github.com/a-h/templ"

	edit "reasonix/agent/settings"
	"reasonix/agent/slash"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/skills"
	"reasonix/web/settings"
)

// fromSetup makes the body of a screen that shows the workspace's files.
func fromSetup(body func(settings.Place, *workspace.Setup) templ.Component) settingsBody {
	return func(p *Page, r *http.Request) (templ.Component, error) {
		s, err := p.opened(r).Setup()
		if err != nil {
			return nil, err
		}
		return body(p.place(r), s), nil
	}
}

func skillList(at settings.Place, s *workspace.Setup) templ.Component {
	return settings.Skills(at, s.Skills())
}

func commandList(at settings.Place, s *workspace.Setup) templ.Component {
	return settings.Commands(at, slash.Custom(s))
}

func hookList(at settings.Place, s *workspace.Setup) templ.Component {
	return settings.Hooks(at, s.Hooks(), s.HookProblems)
}

func profileList(at settings.Place, s *workspace.Setup) templ.Component {
	return settings.Profiles(at, s.Skills(), s.Config)
}

// newProfileForm starts from the built-in profile that the request names, if any.
func (p *Page) newProfileForm(r *http.Request) (templ.Component, error) {
	s, err := p.opened(r).Setup()
	if err != nil {
		return nil, err
	}
	start, _ := s.Skills().Find(r.FormValue("from"))
	if start.Scope != skills.Builtin {
		start = skills.Skill{}
	}
	return settings.ProfileForm(p.place(r), start, true, p.preferences(r, true).Models), nil
}

func (p *Page) profileForm(r *http.Request) (templ.Component, error) {
	s, err := p.opened(r).Setup()
	if err != nil {
		return nil, err
	}
	profile, ok := s.Skills().Find(r.FormValue("name"))
	if !ok {
		return nil, noLongerThere(r)
	}
	if err := profile.Editable(); err != nil {
		return nil, err
	}
	profile.Model = edit.CurrentName(s.Config, profile.Model)
	return settings.ProfileForm(p.place(r), profile, false, p.preferences(r, true).Models), nil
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
