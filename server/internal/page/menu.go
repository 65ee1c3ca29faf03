package page

import (
	"bytes"
	"mime"
	"net/http"
	"net/url"

	"github.com/go-chi/chi/v5"

	"reasonix/agent/conversation"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/export"
	"reasonix/web"
)

// listed finds the route's conversation without opening it, so that one that
// cannot be opened can still be deleted.
func (p *Page) listed(r *http.Request) catalog.Summary {
	id := chi.URLParam(r, "id")
	for _, s := range p.Host.Catalog.List() {
		if s.ID == id {
			return s
		}
	}
	return catalog.Summary{ID: id}
}

func (p *Page) getMenu(w http.ResponseWriter, r *http.Request) error {
	return render(w, r, web.Actions(p.listed(r)))
}

func getRename(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	return render(w, r, web.Rename(here(r), c.State().Title))
}

func label(r *http.Request, c *conversation.Conversation) error {
	flag := func(name string) *bool {
		if value := given(r, name); value != nil {
			return new(*value == "true")
		}
		return nil
	}
	return c.SetLabel(conversation.LabelChange{Title: given(r, "title"), Pinned: flag("pinned"), Archived: flag("archived"), UnseenFailure: flag("unseen")})
}

func (p *Page) postDelete(w http.ResponseWriter, r *http.Request) error {
	s := p.listed(r)
	if err := p.Host.Delete(r.Context(), s.ID); err != nil {
		return err
	}
	if isShowing(r, s.ID) {
		return redirect(w, r, "/?workspace="+url.QueryEscape(s.Workspace))
	}
	return done(w)
}

func (p *Page) getExport(w http.ResponseWriter, r *http.Request) error {
	s, format := p.listed(r), chi.URLParam(r, "format")
	var content bytes.Buffer
	if err := export.Write(&content, p.Host.Catalog, s.ID, format); err != nil {
		return err
	}
	extension, kind := ".md", "text/markdown; charset=utf-8"
	if format == "json" {
		extension, kind = ".json", "application/json"
	}
	w.Header().Set("Content-Type", kind)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": web.Title(r.Context(), s.Label) + extension}))
	content.WriteTo(w)
	return nil
}
