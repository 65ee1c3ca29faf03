package page

import (
	"context"
	"net/http"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"

	"reasonix/agent/workspace/memory"
	"reasonix/server/internal/reply"
	"reasonix/web/settings"
	"reasonix/web/ui"
)

func init() {
	addSettings(settingsSection{"memory", "brain", 80, func(ctx context.Context) string { return ui.T(ctx, "Memory") }, (*Page).memoryList})
	areas = append(areas, func(p *Page, r chi.Router) {
		r.Get("/settings/memory/new", p.settingsScreen("memory", func(p *Page, r *http.Request) (templ.Component, error) {
			return settings.FactForm(p.place(r), memory.Fact{Type: "project"}), nil
		}))
		r.Get("/settings/memory/edit", p.settingsScreen("memory", func(p *Page, r *http.Request) (templ.Component, error) {
			fact, err := p.Host.Fact(p.workspace(r), memory.Scope(r.FormValue("scope")), r.FormValue("name"))
			return settings.FactForm(p.place(r), fact), err
		}))
		r.Post("/ui/settings/memory/new", p.settingsChange("memory", (*Page).addFact))
		r.Post("/ui/settings/memory/edit", p.settingsChange("memory", func(p *Page, r *http.Request) error {
			return p.Host.SaveFact(p.workspace(r), typedFact(r))
		}))
		r.Get("/ui/settings/memory/remove", p.confirmRemoval(func(ctx context.Context) string {
			return ui.T(ctx, "Its file is deleted, and no copy is kept.")
		}))
		r.Post("/ui/settings/memory/remove", p.settingsChange("memory", func(p *Page, r *http.Request) error {
			return p.Host.DeleteFact(p.workspace(r), memory.Scope(r.FormValue("scope")), r.FormValue("name"))
		}))
	})
}

func (p *Page) memoryList(r *http.Request) (templ.Component, error) {
	known, err := p.Host.Memory(p.workspace(r))
	return settings.Memory(p.place(r), known), err
}

func (p *Page) addFact(r *http.Request) error {
	fact := typedFact(r)
	if old, err := p.Host.Fact(p.workspace(r), fact.Scope, fact.Name); err == nil {
		return reply.Invalid("%s", ui.T(r.Context(), "There is a fact named %s already. Choose another name, or edit that one.", old.Name))
	}
	return p.Host.SaveFact(p.workspace(r), fact)
}

func typedFact(r *http.Request) memory.Fact {
	return memory.Fact{
		Name: trimmed(r, "name"), Scope: memory.Scope(r.FormValue("scope")), Type: r.FormValue("type"),
		Description: r.FormValue("description"), Content: typed(r),
	}
}
