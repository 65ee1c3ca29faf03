package page

import (
	"net/http"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"

	"reasonix/agent/refusal"
	edit "reasonix/agent/settings"
	"reasonix/agent/slash"
	"reasonix/agent/workspace/skills"
	"reasonix/web/settings"
)

// documents edits the files of one kind, whose section has the kind's name.
type documents skills.Kind

func (d documents) routes(p *Page, r chi.Router) {
	slug := string(d)
	r.Get("/settings/"+slug+"/new", p.settingsScreen(slug, d.newForm))
	r.Get("/settings/"+slug+"/edit", p.settingsScreen(slug, d.form))
	r.Post("/ui/settings/"+slug+"/new", p.settingsChange(slug, d.add))
	r.Post("/ui/settings/"+slug+"/edit", p.settingsChange(slug, d.edit))
	r.Post("/ui/settings/"+slug+"/remove", p.settingsChange(slug, d.remove))
}

func (d documents) newForm(p *Page, r *http.Request) (templ.Component, error) {
	return settings.NewDocument(p.place(r), skills.Kind(d)), nil
}

func (d documents) form(p *Page, r *http.Request) (templ.Component, error) {
	found, err := edit.ReadDocument(p.opened(r), skills.Kind(d), r.FormValue("path"))
	return settings.EditDocument(p.place(r), found), err
}

func (d documents) add(p *Page, r *http.Request) error {
	name, scope := strings.TrimPrefix(trimmed(r, "name"), "/"), skills.Global
	if inProject(r) {
		scope = skills.Project
	}
	if skills.Kind(d) == skills.CommandFiles && slices.ContainsFunc(slash.Commands(p.opened(r)), func(c slash.Command) bool {
		return c.Source == "built-in" && strings.EqualFold(c.Name, name)
	}) {
		return refusal.Of("name", refusal.Conflict.Errorf("/%s is a built-in command. Choose another name.", name))
	}
	return edit.AddDocument(p.opened(r), skills.Kind(d), scope, name, r.FormValue("description"), typed(r))
}

func (d documents) edit(p *Page, r *http.Request) error {
	return edit.EditDocument(r.Context(), p.opened(r), skills.Kind(d), r.FormValue("path"), r.FormValue("seen"), typed(r))
}

func (d documents) remove(p *Page, r *http.Request) error {
	return edit.RemoveDocument(r.Context(), p.opened(r), skills.Kind(d), r.FormValue("path"))
}
