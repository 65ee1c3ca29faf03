package page

import (
	"net/http"

	"github.com/a-h/templ"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/memory"
	"reasonix/web/settings"
)

func (p *Page) memoryList(r *http.Request) (templ.Component, error) {
	return settings.Memory(p.place(r), p.opened(r).Knowledge()), nil
}

func (p *Page) addFact(r *http.Request) error {
	fact := typedFact(r)
	if old, err := p.opened(r).Memory().Read(fact.Scope, fact.Name); err == nil {
		return refusal.Of("name", refusal.Invalid.Errorf("There is a fact named %s already. Choose another name, or edit that one.", old.Name))
	}
	return p.editFact(r)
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
	fact, err := p.opened(r).Memory().Read(memory.Scope(r.FormValue("scope")), r.FormValue("name"))
	return settings.FactForm(p.place(r), fact), err
}

func (p *Page) editFact(r *http.Request) error {
	_, err := p.opened(r).Memory().Save(r.Context(), typedFact(r))
	return err
}

func (p *Page) removeFact(r *http.Request) error {
	return p.opened(r).Memory().Delete(r.Context(), memory.Scope(r.FormValue("scope")), r.FormValue("name"))
}
