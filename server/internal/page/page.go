// Package page answers the browser: whole screens, the fragments that htmx asks
// for under /ui/, and the socket that keeps a screen live. It turns requests into
// calls on the host and the host's answers into the views of package web.
//
// routes.go lists every route, tab of the side panel and section of the settings.
package page

import (
	"log/slog"

	"reasonix/agent/attach"
	"reasonix/agent/automation"
	"reasonix/agent/host"
	"reasonix/server/auth"
)

// Options are what the page is built on.
type Options struct {
	Host        *host.Host
	Automations *automation.Runner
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
