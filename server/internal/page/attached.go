package page

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/go-chi/chi/v5"

	"reasonix/agent/attach"
	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
	"reasonix/server/internal/reply"
	"reasonix/web"
)

// servers are those that the user's settings attach. It contacts none of them.
func (p *Page) servers() []*attach.Server {
	cfg, err := p.Host.Workspace("").Config()
	if err != nil {
		return nil
	}
	var entries []attach.Entry
	for _, remote := range cfg.Remotes {
		entries = append(entries, attach.Entry{Name: remote.Name, URL: remote.URL, Token: cfg.Key(remote.TokenEnv)})
	}
	return p.attached.Use(entries)
}

func (p *Page) server(name string) (*attach.Server, error) {
	servers := p.servers()
	if i := slices.IndexFunc(servers, func(s *attach.Server) bool { return s.Path() == "at/"+name }); i >= 0 {
		return servers[i], nil
	}
	if _, err := p.Host.Workspace("").Config(); err != nil {
		return nil, refusal.Conflict.Mark(err)
	}
	return nil, refusal.NotFound.Errorf("no server of that name is attached; add it in Settings")
}

func listed(servers ...*attach.Server) (views []web.AttachedServer) {
	for _, s := range servers {
		views = append(views, web.AttachedServer{Name: s.Name(), Path: s.Path(), Listing: s.Listing()})
	}
	return views
}

// refresh asks all servers at once, and waits for their answers no longer than patience.
func refresh(ctx context.Context, patience time.Duration, servers ...*attach.Server) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var pending []<-chan struct{}
	for _, s := range servers {
		pending = append(pending, s.Refresh())
	}
	for _, refreshed := range pending {
		select {
		case <-refreshed:
		case <-ctx.Done():
		}
	}
}

// getAttachedServers waits only briefly: a browser has few connections, and the
// local page needs them. A slow server's answer is there the next time.
func (p *Page) getAttachedServers(w http.ResponseWriter, r *http.Request) error {
	servers := p.servers()
	refresh(r.Context(), 700*time.Millisecond, servers...)
	return render(w, r, web.AttachedServers(listed(servers...), r.FormValue("current")))
}

// onAttached is handle for a route with a {server}.
func (p *Page) onAttached(h func(http.ResponseWriter, *http.Request, *attach.Server) error) http.HandlerFunc {
	return p.handle(func(w http.ResponseWriter, r *http.Request) error {
		s, err := p.server(chi.URLParam(r, "server"))
		if err == nil {
			err = h(w, r, s)
		}
		switch {
		case errors.Is(err, attach.ErrHistoryOnly):
			return &reply.Problem{Status: http.StatusForbidden, Code: "history_only", Cause: phrase.Of(err)}
		case errors.Is(err, attach.ErrUnavailable):
			return &reply.Problem{Status: http.StatusFailedDependency, Code: "remote_unavailable", Cause: phrase.Of(err)}
		}
		return err
	})
}

func (p *Page) inMirror(h func(http.ResponseWriter, *http.Request, mirrored) error) http.HandlerFunc {
	return p.onAttached(func(w http.ResponseWriter, r *http.Request, s *attach.Server) error {
		m, err := mirror(r.Context(), s, chi.URLParam(r, "id"))
		if err != nil {
			return err
		}
		defer m.Release()
		return h(w, r, m)
	})
}

func (p *Page) getOverview(w http.ResponseWriter, r *http.Request, s *attach.Server) error {
	refresh(r.Context(), time.Minute, s)
	return p.screen(w, r, "", s.Name(), listed(s)[0].Overview())
}

func (p *Page) getAttached(w http.ResponseWriter, r *http.Request, s *attach.Server) error {
	m, err := mirror(r.Context(), s, chi.URLParam(r, "id"))
	if errors.Is(err, attach.ErrUnavailable) {
		return p.screen(w, r, "", s.Name(), web.AttachedProblem(phrase.Of(err)))
	} else if err != nil {
		return err
	}
	defer m.Release()
	t := m.transcript()
	t.Await(m.Pending)
	frame := p.frame(web.Title(r.Context(), m.Label), "", p.workspace(r), m.State.ID)
	for name, value := range map[string]string{
		"server": chi.URLParam(r, "server"), "conversation": m.segment, "edition": m.edition(), "after": strconv.Itoa(len(m.Events)),
	} {
		frame.Live.Set(name, value)
	}
	return render(w, r, m.view().Conversation(t.Began()).AttachedScreen(frame, t))
}

func getPanelAttached(w http.ResponseWriter, r *http.Request, m mirrored) error {
	view := m.view()
	if !view.Basic {
		view.Link += "?" + r.URL.Query().Encode()
	}
	return render(w, r, view.Panel())
}

func createAttached(w http.ResponseWriter, r *http.Request, s *attach.Server) error {
	id, err := s.Create(r.Context())
	if err != nil {
		return err
	}
	return redirect(w, r, "/s/"+id)
}

func switchAttached(w http.ResponseWriter, r *http.Request, s *attach.Server) error {
	return reply.Done(w, s.Switch(r.Context(), chi.URLParam(r, "id")))
}
