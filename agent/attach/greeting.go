package attach

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"reasonix/tools/sandbox"
)

const loginRoute = "/auth/token"

// greeting is a login to a server, with what the server said of itself.
type greeting struct {
	*Server
	at           time.Time
	header       http.Header
	capabilities []string
	// native is set for a server with /api/v1, which also reports its sandbox here.
	native  bool
	sandbox sandbox.Status
}

func (g *greeting) offers(capability string) bool { return slices.Contains(g.capabilities, capability) }

func (g *greeting) drivable() bool { return g.offers("permission-presets-v1") }

func (g *greeting) dialect() dialect {
	if g.native {
		return native{g}
	}
	return older{g}
}

// greet returns a greeting that is no older than maxAge.
func (s *Server) greet(ctx context.Context, maxAge time.Duration) (*greeting, error) {
	s.mu.Lock()
	g := s.greeting
	s.mu.Unlock()
	if g != nil && time.Since(g.at) < maxAge {
		return g, nil
	}
	g = &greeting{Server: s, at: time.Now(), header: http.Header{}}
	if err := g.logIn(ctx); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.greeting = g
	return g, nil
}

// logIn tries the bearer token first, which leaves no stored login behind. The npm
// package's server takes only a cookie.
func (g *greeting) logIn(ctx context.Context) error {
	if g.entry.Token != "" {
		g.header.Set("Authorization", "Bearer "+g.entry.Token)
	}
	var about struct {
		Capabilities []string
		Sandbox      sandbox.Status
	}
	header, err := g.call(ctx, http.MethodGet, "/api/v1/capabilities", nil, &about)
	switch {
	case err == nil && slices.Contains(about.Capabilities, "api-v1"):
		g.native, g.capabilities, g.sandbox = true, about.Capabilities, about.Sandbox
		return nil
	case err != nil && (header == nil || header.Get("WWW-Authenticate") == "Bearer"):
		return err
	}
	header, err = g.call(ctx, http.MethodPost, loginRoute, struct {
		Token string `json:"token"`
	}{g.entry.Token}, nil)
	if errors.Is(err, errNoRoute) {
		// A server without a login, or from before this route.
		header, err = g.call(ctx, http.MethodGet, "/status", nil, nil)
	}
	if err != nil && !errors.Is(err, errNoRoute) {
		return err
	}
	for _, cookie := range (&http.Response{Header: header}).Cookies() {
		(&http.Request{Header: g.header}).AddCookie(cookie)
	}
	advertised := strings.Join(header.Values("X-Reasonix-Serve-Capabilities"), ",")
	g.capabilities = strings.FieldsFunc(advertised, func(r rune) bool { return r == ',' || r == ' ' })
	return nil
}
