package page

import (
	"net/http"

	"github.com/a-h/templ"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/memory"
	"reasonix/web/settings"
)

func (p *Page) memoryList(r *http.Request) (templ.Component, error) {
	known, err := p.Host.Memory(p.workspace(r))
	return settings.Memory(p.place(r), known), err
}

func (p *Page) addFact(r *http.Request) error {
	fact := typedFact(r)
	if old, err := p.Host.Fact(p.workspace(r), fact.Scope, fact.Name); err == nil {
		return refusal.Invalid.Errorf("There is a fact named %s already. Choose another name, or edit that one.", old.Name)
	}
	return p.Host.SaveFact(p.workspace(r), fact)
}

func typedFact(r *http.Request) memory.Fact {
	return memory.Fact{
		Name: trimmed(r, "name"), Scope: memory.Scope(r.FormValue("scope")), Type: r.FormValue("type"),
		Description: r.FormValue("description"), Content: typed(r),
	}
}

func (p *Page) newFactForm(r *http.Request) (templ.Component, error) {
	return settings.FactForm(p.place(r), memory.Fact{Type: "project"}), nil
}

func (p *Page) factForm(r *http.Request) (templ.Component, error) {
	fact, err := p.Host.Fact(p.workspace(r), memory.Scope(r.FormValue("scope")), r.FormValue("name"))
	return settings.FactForm(p.place(r), fact), err
}

func (p *Page) editFact(r *http.Request) error {
	return p.Host.SaveFact(p.workspace(r), typedFact(r))
}

func (p *Page) removeFact(r *http.Request) error {
	return p.Host.DeleteFact(p.workspace(r), memory.Scope(r.FormValue("scope")), r.FormValue("name"))
}
