package server

import (
	"io"
	"net/http"
	"path"

	"github.com/go-chi/chi/v5"

	"reasonix/agent/automation"
	"reasonix/agent/conversation"
	"reasonix/agent/conversation/journal"
	"reasonix/providers/phrase"
	"reasonix/server/auth"
	"reasonix/server/internal/api"
	"reasonix/server/internal/front"
	"reasonix/server/internal/reply"
	"reasonix/server/preview"
)

// The most bytes in a request's body. The margins are for the encoding around a
// message or a file, whose own size the host checks.
const (
	maxLogin   = 16 << 10
	maxMessage = conversation.MaxMessage + 256<<10
	maxUpload  = journal.MaxUpload + 64<<10
)

func bodyLimit(r *http.Request) int64 {
	if path.Dir(r.URL.Path) == "/hooks" {
		return automation.MaxPayload
	}
	if r.Method == http.MethodPut { // Only the files of a workspace are put.
		return maxUpload
	}
	switch path.Base(r.URL.Path) {
	case "login", "token":
		return maxLogin
	case "uploads", "attachments":
		return maxUpload
	}
	return maxMessage
}

// route is the table of the server's routes. Those of the API, the page and older
// clients are in the routes.go of internal/api, internal/page and compat.
func (s *Server) route() *chi.Mux {
	r := chi.NewRouter()
	r.Get("/healthz", health)
	r.Head("/healthz", health)
	r.Method(http.MethodPost, "/auth/token", reply.Handler(s.postToken))
	r.Method(http.MethodPost, "/login", reply.Handler(s.postLogin))
	r.Get("/login", s.getLogin)
	r.Method(http.MethodPost, "/hooks/{id}", s.webhook())
	s.page.Public(r)

	private := r.With(front.Unembedded, s.requireLogin, s.once.Wrap, reply.Keeping)
	private.Method(http.MethodPost, "/logout", reply.Handler(s.postLogout))
	private.Get("/metrics", s.metrics)
	api.Routes(private, s.options.Host, s.options.Version)
	private.Method(http.MethodGet, preview.Route, reply.Handler(s.previews.Open))
	s.older.Routes(private)
	s.push.Routes(private)
	s.page.Private(private)

	r.NotFound(s.requireLogin(http.HandlerFunc(s.noRoute)).ServeHTTP)
	r.MethodNotAllowed(r.NotFoundHandler())
	return r
}

// guard wraps the routes, innermost first, in what every request must pass.
func (s *Server) guard(routes *chi.Mux) http.Handler {
	h := front.Limit(bodyLimit, routes)
	h = front.SameOrigin(h)
	if s.options.Gate.Mode() == auth.None {
		h = front.LoopbackOnly(h)
	}
	h = front.Unprefix(s.options.BasePath, routes, h)
	h = s.requests.Watch(routes, h)
	h = s.previews.Divert(h)
	h = front.Resolve(s.options.BehindProxy, h)
	return front.Harden(h)
}

func health(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "ok\n") }

// noRoute answers 405 where another method would do, and otherwise 404.
func (s *Server) noRoute(w http.ResponseWriter, r *http.Request) {
	problem := &reply.Problem{Status: http.StatusNotFound, Code: "not_found", Cause: phrase.New("there is no such route; docs/api.md lists them")}
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		if s.routes.Match(chi.NewRouteContext(), method, r.URL.EscapedPath()) {
			w.Header().Add("Allow", method)
			problem = &reply.Problem{Status: http.StatusMethodNotAllowed, Code: "wrong_method", Cause: phrase.New("this route takes another method; see the Allow header")}
		}
	}
	reply.Error(w, problem)
}
