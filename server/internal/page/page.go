// Package page answers the browser: whole screens, the fragments that htmx asks
// for under /ui/, and the socket that keeps a screen live. It turns requests into
// calls on the host and the host's answers into the views of package web.
package page

import (
	"log/slog"
	"net/http"

	"github.com/go-chi/chi/v5"

	"reasonix/agent/attach"
	"reasonix/agent/host"
	"reasonix/server/auth"
	"reasonix/web/assets"
)

// Options are what the page is built on.
type Options struct {
	Host        *host.Host
	Automations *host.Automations
	Auth        auth.Mode
	Version     string
	Logger      *slog.Logger
}

// Page holds the handlers.
type Page struct {
	Options
	attached attach.Pool
}

// New returns the page. It does no work until the first request.
func New(o Options) *Page { return &Page{Options: o} }

// areas are the parts of the page. A handler file adds its routes from init.
var areas []func(*Page, chi.Router)

// Public adds the routes that need no login.
func (p *Page) Public(r chi.Router) {
	r.Get("/assets/*", func(w http.ResponseWriter, r *http.Request) { assets.Serve(w, r, chi.URLParam(r, "*")) })
	r.With(p.withViewer).Get("/manifest.webmanifest", manifest)
}

// Private adds the routes that need a login.
func (p *Page) Private(r chi.Router) {
	r = r.With(p.withViewer)
	for _, area := range areas {
		area(p, r)
	}
}
