package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"reasonix/tools/piped"
)

// How long a page is given to come to rest.
const (
	// quiet is the stretch without requests that counts as rest.
	quiet = 300 * time.Millisecond
	// loadLimit is for a document, and chatterLimit for a page that never stops asking.
	loadLimit, chatterLimit = 20 * time.Second, 3 * time.Second
)

// tab is one page. Its id is also that of its main frame.
type tab struct {
	browser *chromium
	id      string
	session string
	begun   chan struct{}
	life    context.Context
	end     context.CancelCauseFunc
	width   int

	mu                sync.Mutex
	loading           bool
	status, documents int
	requests          map[string]bool
	stirred           time.Time
	// refs numbers the document's elements. No number serves twice, so a stale one finds nothing.
	refs map[nodeID]int
}

func (c *chromium) newTab(id, session string) *tab {
	t := &tab{browser: c, id: id, session: session, begun: make(chan struct{}), requests: map[string]bool{}, refs: map[nodeID]int{}}
	t.life, t.end = context.WithCancelCause(context.Background())
	return t
}

// call also ends with the tab, which then answers nothing.
func (t *tab) call(ctx context.Context, method string, params, result any) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(t.life, func() { cancel(context.Cause(t.life)) })()
	select {
	case <-t.begun:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	m := piped.Request(method, params)
	m.Session = t.session
	return t.browser.Call(ctx, m, result)
}

// begin lets a new tab run once it is listened to, so that its first dialog or error is not
// missed. No reply is awaited, since a tab that is held back may give none.
func (t *tab) begin(p *piped.Program) {
	defer close(t.begun)
	for _, m := range [][2]string{
		{"Page.enable", `{}`}, {"Runtime.enable", `{}`}, {"Log.enable", `{}`},
		{"Network.enable", `{"maxTotalBufferSize":0,"maxResourceBufferSize":0}`},
		// The model must see the files as it has just left them.
		{"Network.setCacheDisabled", `{"cacheDisabled":true}`},
		{"Emulation.setFocusEmulationEnabled", `{"enabled":true}`},
		{"Runtime.runIfWaitingForDebugger", `{}`},
	} {
		p.Post(p.Life(), piped.Message{Session: t.session, Method: m[0], Params: json.RawMessage(m[1])}) // The next call finds that the browser is gone.
	}
}

func (t *tab) resize(ctx context.Context, width int) error {
	t.width = width
	return t.call(ctx, "Emulation.setDeviceMetricsOverride", struct {
		Width  int  `json:"width"`
		Height int  `json:"height"`
		Scale  int  `json:"deviceScaleFactor"`
		Mobile bool `json:"mobile"`
	}{width, windowHeight, 1, false}, nil)
}

// hear follows the tab's loading.
func (t *tab) hear(m piped.Message) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if m.Session != t.session {
		return
	}
	e := piped.Params[struct {
		FrameID, RequestID, Type string
		Frame                    struct{ ID string }
		Response                 struct{ Status int }
	}](m)
	switch m.Method {
	case "Page.frameStartedLoading", "Page.frameStoppedLoading":
		if e.FrameID == t.id {
			t.loading = m.Method == "Page.frameStartedLoading"
		}
	case "Page.frameNavigated":
		if e.Frame.ID == t.id {
			t.documents++
			clear(t.refs)
			clear(t.requests)
		}
	case "Network.requestWillBeSent":
		if e.Type != "EventSource" && e.Type != "Media" {
			t.requests[e.RequestID] = true
		}
	case "Network.responseReceived":
		if e.Type == "Document" && e.FrameID == t.id {
			t.status = e.Response.Status
		}
	case "Network.loadingFinished", "Network.loadingFailed":
		delete(t.requests, e.RequestID)
	default:
		return
	}
	t.stirred = time.Now()
}

// settle waits until the page has loaded and is quiet, and a person has answered its cards.
func (c *chromium) settle(ctx context.Context, t *tab) error {
	var loaded, chattered time.Duration
	for began := time.Now(); t.life.Err() == nil && c.Life().Err() == nil; {
		if err := pause(ctx, tick); err != nil {
			return err
		}
		t.mu.Lock()
		loading, busy := t.loading, len(t.requests) > 0 || min(time.Since(t.stirred), time.Since(began)) < quiet
		t.mu.Unlock()
		switch {
		case c.traffic.asking.Load() > 0:
		case loading:
			if loaded += tick; loaded > loadLimit {
				c.console.add(remarkable, "The page is still loading.")
				return nil
			}
		case busy && chattered < chatterLimit:
			chattered += tick
		default:
			return nil
		}
	}
	return nil
}

func (c *chromium) open(ctx context.Context, t *tab, to *destination) error {
	if err := c.traffic.awaitServer(ctx, to); err != nil {
		return err
	}
	c.console.clear()
	navigate := func(address string) (failure string, err error) {
		var went struct{ ErrorText string }
		err = t.call(ctx, "Page.navigate", struct {
			URL string `json:"url"`
		}{address}, &went)
		return went.ErrorText, err
	}
	// An address that differs only in its fragment would not load anew.
	if to.url.Fragment != "" {
		if _, err := navigate("about:blank"); err != nil {
			return err
		}
	}
	failure, err := navigate(to.url.String())
	if err != nil {
		return err
	} else if failure != "" && failure != "net::ERR_HTTP_RESPONSE_CODE_FAILURE" {
		return fmt.Errorf("%s did not open: %s", to.url.Redacted(), failure)
	}
	return c.settle(ctx, t)
}
