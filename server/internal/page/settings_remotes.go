package page

import (
	"context"
	"net/http"
	"time"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"

	"reasonix/agent/attach"
	"reasonix/web/settings"
	"reasonix/web/ui"
)

func init() {
	addSettings(settingsSection{"remotes", "globe", 85, func(ctx context.Context) string { return ui.T(ctx, "Attached servers") }, (*Page).remoteList})
	areas = append(areas, func(p *Page, r chi.Router) {
		r.Get("/ui/settings/remotes/form", p.handle(p.getRemoteForm))
		r.Post("/ui/settings/remotes/form", p.settingsChange("remotes", func(p *Page, r *http.Request) error {
			return p.Host.SaveRemote(trimmed(r, "name"), trimmed(r, "url"), trimmed(r, "token"), r.FormValue("replace") != "")
		}))
		r.Get("/ui/settings/remotes/remove", p.confirmRemoval(func(ctx context.Context) string {
			return ui.T(ctx, "The server keeps running, with all its conversations. Its saved token is forgotten here.")
		}))
		r.Post("/ui/settings/remotes/remove", p.settingsChange("remotes", func(p *Page, r *http.Request) error {
			return p.Host.RemoveRemote(r.FormValue("name"))
		}))
		r.Get("/ui/settings/remotes/state/{server}", p.onAttached(func(w http.ResponseWriter, r *http.Request, s *attach.Server) error {
			refresh(r.Context(), 700*time.Millisecond, s)
			return render(w, r, settings.RemoteState(s))
		}))
	})
}

func (p *Page) remoteList(r *http.Request) (templ.Component, error) {
	return settings.Remotes(p.place(r), p.servers()), nil
}

func (p *Page) getRemoteForm(w http.ResponseWriter, r *http.Request) error {
	name := r.FormValue("name")
	if name == "" {
		return render(w, r, settings.RemoteForm(p.place(r), "", ""))
	}
	for _, s := range p.servers() {
		if s.Name() == name {
			return render(w, r, settings.RemoteForm(p.place(r), name, s.URL()))
		}
	}
	return noLongerThere(r)
}
