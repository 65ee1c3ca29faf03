// Package endpoint is the HTTP side of every wire format. It finds the address,
// sends a request, watches the stream for silence, and turns each failure into
// a providers.Error with its cause and remedy.
package endpoint

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"reasonix/providers"
	"reasonix/providers/catalogue"
	"reasonix/providers/internal/wire"
	"reasonix/providers/phrase"
)

// Format is what sets one wire format's HTTP apart.
type Format struct {
	// Route is the path of a request for a reply, below the API's root.
	Route string
	// Versioned is whether base URLs are usually published without their /v1.
	Versioned bool
	// ListQuery asks the list of models for all of them at once.
	ListQuery string
	// Sign adds the key, which may be empty, and the format's own headers.
	Sign func(header http.Header, key string)
}

// Bearer signs a request the way OpenAI and its imitators expect.
func Bearer(header http.Header, key string) {
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
}

// Endpoint is one model at one address. It is safe for concurrent use.
type Endpoint struct {
	// KeyRoute, if set, tests the key where the list of models is public.
	KeyRoute string
	// Known is what the catalogue says of the model.
	Known catalogue.Model

	cfg     providers.Config
	format  Format
	roots   []*url.URL
	root    atomic.Pointer[url.URL] // the one of roots that has answered
	refused atomic.Pointer[[]string]
}

// New checks cfg without any I/O.
func New(cfg providers.Config, format Format) (*Endpoint, error) {
	found, err := roots(cfg.BaseURL, format)
	if err != nil {
		return nil, phrase.Errorf("provider %q: %w", cfg.Name, err)
	}
	cfg.APIKey = strings.TrimSpace(cfg.APIKey)
	cfg.IdleTimeout = cmp.Or(cfg.IdleTimeout, 5*time.Minute)
	return &Endpoint{Known: catalogue.Find(cfg.BaseURL, cfg.Model), cfg: cfg, format: format, roots: found}, nil
}

// Name is the provider's name in the configuration.
func (e *Endpoint) Name() string { return e.cfg.Name }

// At reports whether the endpoint lies in a vendor's domain.
func (e *Endpoint) At(domain string) bool { return within(e.roots[0].Hostname(), domain) }

// client is shared, so that conversations reuse each other's connections.
var client = sync.OnceValue(func() *http.Client {
	return &http.Client{
		CheckRedirect: checkRedirect,
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
			TLSHandshakeTimeout: 15 * time.Second,
			MaxIdleConnsPerHost: 256,
			IdleConnTimeout:     90 * time.Second,
			ForceAttemptHTTP2:   true,
			// Without pings, a retry would go down the same dead connection.
			HTTP2: &http.HTTP2Config{SendPingTimeout: time.Minute},
		},
	}
})

// checkRedirect keeps the key and the prompt with the configured server.
func checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > 5 || next.Method != first.Method || next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
		return http.ErrUseLastResponse
	}
	return nil
}

// outgoing is a request below the API's root: a POST if it has a body.
type outgoing struct {
	route, query string
	header       http.Header
	body         *wire.Body
	// tools are those in the body, to which a refusal may point.
	tools []providers.ToolSchema
}

// send returns a successful response or a *providers.Error. It tries each
// reading of the base URL until one is found.
func (e *Endpoint) send(ctx context.Context, out outgoing) (*http.Response, error) {
	candidates := e.roots
	if root := e.root.Load(); root != nil {
		candidates = []*url.URL{root}
	}
	var notFound error
	for _, root := range candidates {
		resp, err := e.do(ctx, root, out)
		if err != nil {
			return nil, err
		}
		if resp.StatusCode/100 == 2 {
			e.root.Store(root)
			return resp, nil
		}
		err = e.refusal(resp, out.tools)
		if resp.StatusCode != http.StatusNotFound && resp.StatusCode != http.StatusMethodNotAllowed {
			return nil, err
		}
		notFound = cmp.Or(notFound, err)
	}
	return nil, notFound
}

func (e *Endpoint) do(ctx context.Context, root *url.URL, out outgoing) (*http.Response, error) {
	if strings.ContainsFunc(e.cfg.APIKey, func(r rune) bool { return r < ' ' || r > '~' }) {
		return nil, e.fail(providers.FaultAuth, phrase.New("cannot be sent the key, which holds a line break or a character outside ASCII"), e.keyRemedy())
	}
	address := root.JoinPath(out.route)
	address.RawQuery = cmp.Or(address.RawQuery, out.query)
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, e.notAnAPI()
	}
	if body := out.body; body != nil {
		req.Method, req.Body, req.ContentLength = http.MethodPost, body.Reader(), body.Len()
		req.GetBody = func() (io.ReadCloser, error) { return body.Reader(), nil }
		req.Header.Set("Content-Type", "application/json")
		// llama.cpp may close a connection that it offered to keep. This header, which
		// is not sent while it has no value, lets net/http take another at once.
		req.Header["Idempotency-Key"] = nil
	}
	req.Header.Set("User-Agent", "Reasonix")
	e.format.Sign(req.Header, e.cfg.APIKey)
	for name, value := range e.cfg.Headers {
		req.Header.Set(name, value)
	}
	for name, values := range out.header {
		req.Header[name] = append(req.Header[name], values...)
	}
	resp, err := client().Do(req)
	if err != nil {
		return nil, e.unreachable(ctx, req, cmp.Or(errors.Unwrap(err), err))
	}
	return resp, nil
}
