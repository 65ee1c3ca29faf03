package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/idna"

	"reasonix/tools"
)

const maxRedirects = 10

type fetchArgs struct {
	URL string `json:"url"`
}

// page is a response with as much of its body as the limits let through.
type page struct {
	*http.Response
	body []byte
	// cut says why the body is not whole, if it is not.
	cut string
}

// fetch follows redirects itself, because each one needs leave of its own.
func (f fetcher) fetch(ctx context.Context, call *tools.Call, args fetchArgs) (string, error) {
	next, left := withScheme(strings.TrimSpace(args.URL)), timeLimit
	var first *url.URL
	var known bool
	for hop := range maxRedirects + 1 {
		address, err := parseAddress(next)
		if err != nil {
			return "", err
		}
		// A page's relative links would carry the model's fragment into the result.
		if address.Fragment = ""; hop == 0 {
			first, known = address, given(address, call.Sources)
		}
		// The model may have written a redirect: into the first address, or into a job's server.
		sourced := known && !call.Detail.FromJob || hop > 0 && target(address) == target(first)
		transport, err := f.route(ctx, call, address, sourced)
		if err != nil {
			return "", err
		}
		began := time.Now()
		p, err := get(ctx, transport, address, http.Header{"Accept": {"text/markdown, text/html;q=0.9, */*;q=0.8"}}, left)
		if err != nil {
			return "", err
		}
		left -= time.Since(began)
		if location, err := p.Location(); err == nil && p.StatusCode/100 == 3 {
			next = location.String()
			continue
		}
		return p.report(ctx, call, hop > 0)
	}
	return "", fmt.Errorf("%s redirects more than %d times", args.URL, maxRedirects)
}

// parseAddress gives the host in ASCII. Left to the client, an international name
// would become one that the rules have not judged.
func parseAddress(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("%q is not an http or https address", text)
	}
	if name := address.Hostname(); strings.ContainsFunc(name, func(r rune) bool { return r > 127 }) {
		ascii, err := idna.Lookup.ToASCII(name)
		if err != nil || ascii == "" {
			return nil, fmt.Errorf("%q is not a valid host name", name)
		}
		address.Host = ascii + strings.TrimPrefix(address.Host, name)
	}
	return address, nil
}

// get makes one request within limit. A body that breaks off is kept.
func get(ctx context.Context, transport http.RoundTripper, address *url.URL, header http.Header, limit time.Duration) (*page, error) {
	timed, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("the time limit of %s ran out", timeLimit))
	defer cancel()
	req, err := http.NewRequestWithContext(timed, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	req.Header = header
	req.Header.Set("User-Agent", userAgent)
	client := http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	resp, err := client.Do(req)
	if err != nil {
		return nil, fmt.Errorf("cannot fetch from %s: %w", address.Host, errors.Unwrap(err))
	}
	defer resp.Body.Close()

	p := &page{Response: resp}
	p.body, err = io.ReadAll(io.LimitReader(resp.Body, maxBody+1))
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		p.cut = err.Error()
	case len(p.body) > maxBody:
		p.cut = fmt.Sprintf("only the first %d MB are read", maxBody>>20)
	}
	if p.cut != "" {
		// The last character may be incomplete.
		p.body = bytes.TrimRight(p.body, "\uFFFD")
	}
	return p, nil
}
