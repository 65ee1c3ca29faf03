// Package panel holds the views of the side panel: the changes to review, the
// workspace's files, and what each request and call took.
//
// panel.js refreshes the panel by morphing it. Large parts are left out of that:
// each names its own address, and is fetched when it is opened or that changes.
package panel

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/url"

	"reasonix/web/ui"
)

// Place is where in the panel the reader is.
type Place struct {
	// Conversation is its id.
	Conversation string
	// Query is the part of the page's address that the panel follows.
	Query url.Values
	// Refresh is set when the browser has the large parts already.
	Refresh bool

	tabs []ui.Tab
}

// AddTab adds to the bar at the top.
func (p *Place) AddTab(ctx context.Context, slug, label string, current bool) {
	p.tabs = append(p.tabs, p.tab(ctx, label, current, "tab", slug))
}

// link returns the address of the page with another query, given in pairs. A pair
// whose value is empty is left out.
func (p Place) link(ctx context.Context, pairs ...string) string {
	return ui.URL(ctx, "/s/", p.Conversation, query(pairs))
}

// url returns the address of one of the panel's handlers.
func (p Place) url(ctx context.Context, handler string, pairs ...string) string {
	return ui.URL(ctx, "/ui/s/", p.Conversation, handler, query(pairs))
}

func query(pairs []string) string {
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			values.Set(pairs[i], pairs[i+1])
		}
	}
	if len(values) == 0 {
		return ""
	}
	return "?" + values.Encode()
}

func (p Place) tab(ctx context.Context, label string, current bool, pairs ...string) ui.Tab {
	return ui.Tab{Label: label, Href: p.link(ctx, pairs...), Current: current, Attrs: map[string]any{"data-panel": true}}
}

// digest names some content in a way that is fit for an id or an address.
func digest(parts ...[]byte) string {
	sum := sha256.New()
	for _, part := range parts {
		sum.Write(part)
		sum.Write([]byte{0})
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}
