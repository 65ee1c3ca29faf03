package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"reasonix/tools/piped"
	"reasonix/tools/sandbox"
)

// The window, in pixels. A narrow one stands for a phone.
const (
	minWidth, usualWidth, maxWidth = 200, 1280, 2560
	windowHeight                   = 800
)

var errNoPage = errors.New("the page closed or crashed; use open")

// chromium is one running browser with its tabs.
type chromium struct {
	*piped.Program
	// terms are those of the boundary that it started in.
	terms   string
	gone    chan struct{}
	traffic *traffic
	console *console
	// These belong to the call that runs. Known is the page as the model last had it.
	width, lastRef int
	known          *outline

	mu sync.Mutex
	// tabs has the one in use last: a page that opens another is followed there, and back.
	tabs []*tab
}

func newChromium(b *sandbox.Boundary) *chromium {
	c := &chromium{gone: make(chan struct{}), console: new(console), width: usualWidth}
	c.traffic = newTraffic(b, c.console)
	return c
}

func (c *chromium) close() {
	c.Stop()
	<-c.gone
}

type targetID struct {
	ID string `json:"targetId"`
}

func (c *chromium) handle(p *piped.Program, m piped.Message) {
	if m.Method == "Fetch.requestPaused" {
		go c.traffic.answer(p, piped.Params[pausedRequest](m))
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch m.Method {
	case "Target.attachedToTarget":
		e := piped.Params[struct {
			SessionID  string
			TargetInfo struct{ TargetID, Subtype string }
		}](m)
		t := c.newTab(e.TargetInfo.TargetID, e.SessionID)
		go t.begin(p)
		if e.TargetInfo.Subtype != "" { // A page that is loaded ahead is not shown.
			return
		} else if c.tabs = append(c.tabs, t); len(c.tabs) > 1 {
			c.console.add(remarkable, "The page opened a new tab, which is now the one in use.")
		}
	case "Target.targetDestroyed", "Target.targetCrashed":
		id := piped.Params[targetID](m).ID
		if i := slices.IndexFunc(c.tabs, func(t *tab) bool { return t.id == id }); i >= 0 {
			c.tabs[i].end(errNoPage)
			c.tabs = slices.Delete(c.tabs, i, i+1)
		}
	case "Network.webSocketCreated":
		c.traffic.expect(piped.Params[struct{ URL string }](m).URL)
	case "Page.javascriptDialogOpening":
		dialog := piped.Params[struct{ Type, Message, DefaultPrompt string }](m)
		c.console.add(remarkable, fmt.Sprintf("A dialog (%s) was accepted: %s", dialog.Type, dialog.Message))
		accept := piped.Request("Page.handleJavaScriptDialog", struct {
			Accept bool   `json:"accept"`
			Text   string `json:"promptText"`
		}{true, dialog.DefaultPrompt})
		accept.Session = m.Session
		go p.Post(p.Life(), accept)
	default:
		c.console.hear(m)
		for _, t := range c.tabs {
			t.hear(m)
		}
	}
}

// prepare returns the tab in use. For a page to be opened that is the first, and the rest close.
func (c *chromium) prepare(ctx context.Context, opens bool, width int) (*tab, error) {
	c.width = cmp.Or(width, c.width)
	if opens {
		if err := c.keepOneTab(ctx); err != nil {
			return nil, err
		}
	}
	c.mu.Lock()
	tabs := slices.Clone(c.tabs)
	c.mu.Unlock()
	if len(tabs) == 0 {
		return nil, errNoPage
	}
	t := tabs[len(tabs)-1]
	if t.width == c.width {
		return t, nil
	}
	// A new tab has no width yet.
	if err := t.resize(ctx, c.width); err != nil || opens {
		return t, err
	}
	return t, c.settle(ctx, t)
}

func (c *chromium) keepOneTab(ctx context.Context) error {
	c.mu.Lock()
	tabs := slices.Clone(c.tabs)
	c.tabs = c.tabs[:min(len(tabs), 1)]
	c.mu.Unlock()
	if len(tabs) == 0 {
		// Chromium announces the tab before it replies.
		return c.Call(ctx, piped.Request("Target.createTarget", json.RawMessage(`{"url":"about:blank"}`)), nil)
	}
	for _, t := range tabs[1:] {
		c.Call(ctx, piped.Request("Target.closeTarget", targetID{t.id}), nil) // it may have closed itself
	}
	return nil
}
