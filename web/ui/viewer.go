// Package ui holds what every screen of the page is built from: the viewer's
// language and path prefix, icons, base components and the wording of figures.
// Their styles are in web/assets/static/css/controls.css and overlays.css.
package ui

import (
	"context"
	"fmt"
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

// T translates a string and fills in its values as fmt does. The string must be
// a literal, so that the test of the catalogues can find it.
func T(ctx context.Context, english string, values ...any) string {
	text := ViewerOf(ctx).Language.Translate(english)
	if len(values) == 0 {
		return text
	}
	return fmt.Sprintf(text, values...)
}

// Say words a phrase for the viewer.
func Say(ctx context.Context, p phrase.Phrase) string {
	// The matcher is for what has no key yet.
	return ViewerOf(ctx).Language.FromHost(ViewerOf(ctx).Language.Say(p))
}

// Cause is Say for an error.
func Cause(ctx context.Context, err error) string { return Say(ctx, phrase.Of(err)) }

// N is T for a count: one is the whole English singular, and many has a %d.
// Chinese has no singular, so only many is translated.
func N(ctx context.Context, n int, one, many string) string {
	language := ViewerOf(ctx).Language
	if n == 1 && language == i18n.English {
		return one
	}
	return fmt.Sprintf(language.Translate(many), n)
}
