package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reasonix/mcp/internal/child"
	"reasonix/mcp/internal/oauth"
	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/sandbox"
)

const (
	helperTimeout = 10 * time.Second
	// farewellTimeout bounds the request that ends a session, and so Close.
	farewellTimeout = 500 * time.Millisecond
)

// errExpired means that the server has forgotten the session.
var errExpired = phrase.Errorf("its session has expired")

// loginError means that the server wants credentials, or better ones.
type loginError struct{ challenge []string }

func (e *loginError) Error() string { return e.Phrase().String() }

func (*loginError) Phrase() phrase.Phrase {
	return phrase.New("it needs a login: log in from the MCP settings on the page or with `reasonix mcp auth`, or check the headers in its config")
}

func (s *supervisor) dialRemote(conn *connection, transport string, helper child.Program) (sdk.Transport, error) {
	if !isWebAddress(s.URL) {
		return nil, phrase.Errorf("its url must start with http:// or https://; check the variables in it")
	}
	headers, err := s.headers(conn.life, helper)
	if err != nil {
		return nil, err
	}
	origin, err := url.Parse(s.URL)
	if err != nil {
		return nil, err
	}
	credentials := &credentialTransport{next: http.DefaultTransport, origin: origin, headers: headers, login: s.login(), drop: conn.drop}
	if conn.held != nil {
		credentials.next, credentials.login = conn.held.transport(), nil
	}
	client := &http.Client{Transport: credentials}
	if transport == overSSE {
		return &sdk.SSEClientTransport{Endpoint: s.URL, HTTPClient: client, MaxEventSize: tools.MaxKept}, nil
	}
	return &sdk.StreamableClientTransport{Endpoint: s.URL, HTTPClient: client, MaxEventSize: tools.MaxKept}, nil
}

// headers returns the declared headers, overlaid with those of the helper.
func (s *supervisor) headers(ctx context.Context, helper child.Program) (http.Header, error) {
	var printed map[string]string
	if s.HeadersHelper != "" {
		ctx, cancel := context.WithTimeoutCause(ctx, helperTimeout, phrase.Errorf("it did not end within %s", helperTimeout))
		defer cancel()
		shell, err := sandbox.Shell()
		if err != nil {
			return nil, fmt.Errorf("headersHelper: %w", err)
		}
		helper.Name, helper.Args = shell, []string{"-c", s.HeadersHelper}
		output, err := child.Output(ctx, helper)
		if err != nil {
			return nil, fmt.Errorf("headersHelper: %w", err)
		}
		if json.Unmarshal(output, &printed) != nil {
			return nil, phrase.Errorf(`headersHelper must print a JSON object of strings, such as {"Authorization": "Bearer …"}`)
		}
	}
	headers := http.Header{}
	for _, set := range []map[string]string{s.Headers, printed} {
		for name, value := range set {
			headers.Set(name, value)
		}
	}
	return headers, nil
}

// credentialTransport adds credentials to a connection's requests, and lets none of them leave
// the declared origin, whether by a redirect or by an endpoint event.
type credentialTransport struct {
	next    http.RoundTripper
	origin  *url.URL
	headers http.Header
	login   *oauth.Login // nil for a confined server
	drop    context.CancelCauseFunc
}

func (g *credentialTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	if !sameOrigin(g.origin, req.URL) {
		return nil, phrase.Errorf("refused, because it is not the declared origin %s://%s", g.origin.Scheme, g.origin.Host)
	}
	if req.Method == http.MethodDelete {
		ctx, cancel := context.WithTimeout(req.Context(), farewellTimeout)
		defer cancel()
		req = req.WithContext(ctx)
	}
	resp, token, err := g.send(req, "")
	if err == nil && resp.StatusCode == http.StatusUnauthorized && token != "" {
		resp.Body.Close()
		resp, _, err = g.send(req, token)
	}
	if err == nil && !optionalStream(req) {
		if lost := verdict(req, resp); lost != nil {
			if f := flightFrom(req.Context()); f != nil && req.Method == http.MethodPost {
				f.refused.Store(true)
			}
			g.drop(lost)
		}
	}
	return resp, err
}

// send makes one attempt at req, with a token other than the rejected one.
func (g *credentialTransport) send(req *http.Request, rejected string) (resp *http.Response, token string, err error) {
	req = req.Clone(req.Context())
	if req.GetBody != nil {
		if req.Body, err = req.GetBody(); err != nil {
			return nil, "", err
		}
	}
	for name, values := range g.headers {
		// The protocol's own headers stay as the SDK set them.
		if req.Header.Get(name) == "" {
			req.Header[name] = values
		}
	}
	if req.Header.Get("Authorization") == "" && g.login != nil {
		if token, err = g.login.Token(req.Context(), rejected); err != nil {
			return nil, "", err
		} else if token != "" {
			req.Header.Set("Authorization", "Bearer "+token)
		}
	}
	resp, err = g.next.RoundTrip(req)
	return resp, token, err
}

// optionalStream reports whether req opens the stream for unprompted messages,
// which servers refuse in many ways while otherwise working well.
func optionalStream(req *http.Request) bool {
	return req.Method == http.MethodGet && req.Header.Get("Mcp-Protocol-Version") != ""
}

// verdict returns the reason why resp calls for a new connection, if it does.
func verdict(req *http.Request, resp *http.Response) error {
	challenge := resp.Header.Values("WWW-Authenticate")
	switch resp.StatusCode {
	case http.StatusUnauthorized:
		return &loginError{challenge}
	case http.StatusForbidden:
		if strings.Contains(strings.Join(challenge, ","), "insufficient_scope") {
			return &loginError{challenge}
		}
	case http.StatusNotFound, http.StatusBadRequest:
		// The protocol says 404; servers modelled on its examples say 400.
		if req.Header.Get("Mcp-Session-Id") != "" {
			return errExpired
		}
	}
	return nil
}

// sameOrigin also accepts the usual upgrade from http to https on one host.
func sameOrigin(declared, asked *url.URL) bool {
	host := func(u *url.URL) string {
		if u.Scheme == "https" {
			return strings.TrimSuffix(u.Host, ":443")
		}
		return strings.TrimSuffix(u.Host, ":80")
	}
	return strings.EqualFold(host(declared), host(asked)) && (asked.Scheme == declared.Scheme || asked.Scheme == "https")
}
