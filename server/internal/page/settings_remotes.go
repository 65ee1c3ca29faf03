package page

import (
	"net/http"
	"time"

	"github.com/a-h/templ"

	"reasonix/agent/attach"
	edit "reasonix/agent/settings"
	"reasonix/web/settings"
)

func (p *Page) remoteList(r *http.Request) (templ.Component, error) {
	_, err := p.Host.Workspace("").Config()
	return settings.Remotes(p.place(r), p.servers()), err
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

func (p *Page) saveRemote(r *http.Request) error {
	return edit.SaveRemote(r.Context(), p.Host.Home, trimmed(r, "name"), trimmed(r, "url"), trimmed(r, "token"), r.FormValue("replace") != "")
}

func (p *Page) removeRemote(r *http.Request) error {
	return edit.RemoveRemote(r.Context(), p.Host.Home, r.FormValue("name"))
}

func getRemoteState(w http.ResponseWriter, r *http.Request, s *attach.Server) error {
	refresh(r.Context(), 700*time.Millisecond, s)
	return render(w, r, settings.RemoteState(s))
}
