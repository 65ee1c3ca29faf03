package page

import (
	"cmp"
	"net/http"
	"net/url"
	"time"

	"reasonix/agent/i18n"
	"reasonix/server/internal/front"
	"reasonix/web/ui"
)

func (p *Page) withViewer(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(w, p.viewed(r)) })
}

// configuredLanguage is "" when the settings name none, or cannot be read.
func (p *Page) configuredLanguage() string {
	if cfg, err := p.Host.Workspace(p.Host.Dir).Config(); err == nil {
		return cfg.Language
	}
	return ""
}

// viewed tells the views of a request who is looking. The choices are cookies, so
// that the first paint is already in the right theme and language.
func (p *Page) viewed(r *http.Request) *http.Request {
	choice := func(name string) string {
		if cookie, err := r.Cookie("reasonix_" + name); err == nil {
			return cookie.Value
		}
		return ""
	}
	viewer := ui.Viewer{
		Prefix:   front.Prefix(r.Context()),
		Language: i18n.Match(cmp.Or(choice("language"), p.configuredLanguage(), r.Header.Get("Accept-Language"))),
		Zone:     time.Local,
	}
	if theme := choice("theme"); theme == "light" || theme == "dark" {
		viewer.Theme = theme
	}
	// An offset would not do: a time after the clocks have changed would be an hour out.
	if name, _ := url.QueryUnescape(choice("zone")); name != "" {
		if zone, err := time.LoadLocation(name); err == nil {
			viewer.Zone = zone
		}
	}
	return r.WithContext(ui.WithViewer(r.Context(), viewer))
}
