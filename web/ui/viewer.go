// Package ui holds what every screen of the page is built from: the viewer's
// language and path prefix, icons and base components.
// Their styles are in web/assets/static/css/controls.css and overlays.css.
package ui

import (
	"context"
	"strings"
	"time"

	"reasonix/agent/i18n"
	"reasonix/providers/phrase"
	"reasonix/web/assets"
)

// Viewer is what a view needs to know about the browser that will show it.
type Viewer struct {
	// Prefix is the path under which a proxy serves the page, or "".
	Prefix   string
	Language i18n.Language
	// Theme is "light" or "dark", or "" to follow the system.
	Theme string
	Zone  *time.Location
}

type viewerKey struct{}

// WithViewer returns the context in which views are rendered for v.
func WithViewer(ctx context.Context, v Viewer) context.Context {
	return context.WithValue(ctx, viewerKey{}, v)
}

// ViewerOf returns the viewer of ctx, by default an English one at the root.
func ViewerOf(ctx context.Context) Viewer {
	if v, ok := ctx.Value(viewerKey{}).(Viewer); ok {
		return v
	}
	return Viewer{Language: i18n.English, Zone: time.Local}
}

// URL joins the parts of an address that starts with "/" behind the path prefix.
func URL(ctx context.Context, parts ...string) string {
	return ViewerOf(ctx).Prefix + strings.Join(parts, "")
}

// Asset returns the address of a file under web/assets/static.
func Asset(ctx context.Context, name string) string { return URL(ctx, assets.Path(name)) }

// Say words a phrase for the viewer.
func Say(ctx context.Context, p phrase.Phrase) string { return Language(ctx).Say(p) }

// Cause is Say for an error.
func Cause(ctx context.Context, err error) string { return Say(ctx, phrase.Of(err)) }
