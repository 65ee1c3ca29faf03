package preview

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"reasonix/providers/phrase"
	"reasonix/server/internal/front"
)

func newTransport(dial func(ctx context.Context, network, address string) (net.Conn, error)) *http.Transport {
	return &http.Transport{DialContext: dial, DisableCompression: true, MaxIdleConnsPerHost: 16, IdleConnTimeout: 4 * time.Second, MaxResponseHeaderBytes: 256 << 10}
}

// dial takes a conversation's id for the host, which also keeps the pooled connections apart.
func (s *Server) dial(ctx context.Context, _, address string) (net.Conn, error) {
	id, number, _ := net.SplitHostPort(address)
	port, _ := strconv.ParseUint(number, 10, 16)
	c, err := s.Host.Get(id)
	if err != nil {
		return nil, err
	}
	defer c.Release()
	return c.Jobs.Network().DialServed(ctx, uint16(port))
}

// visit is one request of a browser that has a pass.
type visit struct {
	grant
	// framed says that the browser treats the app as a third party.
	framed bool
}

func (s *Server) forward(w http.ResponseWriter, r *http.Request, v visit) {
	proxy := httputil.ReverseProxy{
		Transport: s.transport, Rewrite: v.ask, ModifyResponse: v.answer, FlushInterval: -1,
		ErrorLog: slog.NewLogLogger(s.Logger.Handler(), slog.LevelDebug),
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, _ error) {
			w.Header().Set("Refresh", "2")
			explain(w, r, http.StatusBadGateway, phrase.New("Nothing answers HTTP on port %d", v.app.port),
				phrase.New("Start the app in the terminal, or ask the agent to. This page tries again by itself."))
		},
	}
	proxy.ServeHTTP(w, r)
}

// ask makes the request look as from a browser on the app's own machine, since development
// servers refuse other hosts and origins. Those have been turned away by now.
func (v visit) ask(r *httputil.ProxyRequest) {
	out, local := r.Out, fmt.Sprintf("localhost:%d", v.app.port)
	out.URL.Scheme, out.URL.Host, out.Host = "http", fmt.Sprintf("%s:%d", v.app.conversation, v.app.port), local
	out.URL.RawQuery = r.In.URL.RawQuery
	for _, name := range []string{"Origin", "Referer"} {
		if rest, ok := strings.CutPrefix(out.Header.Get(name), v.origin); ok && (rest == "" || rest[0] == '/') {
			out.Header.Set(name, "http://"+local+rest)
		} else {
			out.Header.Del(name)
		}
	}
	drop(out.Header, "X-Forwarded-", "X-Real-Ip", "Cookie")
	if cookies := appCookies(r.In.Header.Values("Cookie")); cookies != "" {
		out.Header.Set("Cookie", cookies)
	}
	if wantsDocument(out) {
		out.Header.Set("Accept-Encoding", "identity")
	}
}

func drop(h http.Header, prefixes ...string) {
	for name := range h {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			delete(h, name)
		}
	}
}

// appCookies leaves the app's own as they are, also those that net/http would call malformed.
func appCookies(lines []string) string {
	var kept []string
	for pair := range strings.SplitSeq(strings.Join(lines, ";"), ";") {
		if pair = strings.TrimSpace(pair); pair != "" && !isOurs(pair) {
			kept = append(kept, pair)
		}
	}
	return strings.Join(kept, "; ")
}

// isOurs knows that a cookie without a name is sent as its value alone.
func isOurs(cookie string) bool {
	return strings.HasPrefix(strings.TrimLeft(cookie, " \t="), ourCookies)
}

// answer takes out of the app's response whatever would act beyond its origin: on the page's
// host, which may differ only by port, or on a proxy.
func (v visit) answer(r *http.Response) error {
	h := r.Header
	cookies := h.Values("Set-Cookie")
	drop(h, "Set-Cookie", "Clear-Site-Data", "Strict-Transport-Security", "Alt-Svc", "X-Accel-", "X-Sendfile", "X-Frame-Options")
	for _, line := range cookies {
		if !isOurs(line) {
			h.Add("Set-Cookie", v.confine(line))
		}
	}
	const policy = "Content-Security-Policy"
	for i, line := range h[policy] {
		h[policy][i] = without(line, "frame-ancestors")
	}
	h.Add(policy, "frame-ancestors 'self' "+source(v.page))
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	// No shared cache may give out what needs a login, and no browser one app's file for the next's.
	if h.Set("Cache-Control", "private, no-cache"); v.lent != 0 {
		h.Set("Cache-Control", "no-store")
	}
	if to, err := url.Parse(h.Get("Location")); err == nil && front.IsLoopback(to.Hostname()) && to.Port() == strconv.Itoa(int(v.app.port)) {
		to.Scheme, to.Host, _ = strings.Cut(v.origin, "://")
		h.Set("Location", to.String())
	}
	addInspector(r, v.page)
	return nil
}

// confine keeps a cookie to the app's host, and lets it work in the page's frame.
func (v visit) confine(cookie string) string {
	pair, attributes, _ := strings.Cut(cookie, ";")
	if attributes = without(attributes, "domain"); v.framed {
		attributes = without(attributes, "samesite", "secure", "partitioned") + "; SameSite=None; Secure; Partitioned"
	}
	return strings.TrimSuffix(pair+";"+strings.TrimPrefix(attributes, ";"), ";")
}

// without takes the entries with some names out of a list that semicolons divide.
func without(list string, names ...string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(list, ";"), func(entry string) bool {
		words := strings.Fields(strings.ReplaceAll(strings.ToLower(entry), "=", " "))
		return len(words) > 0 && slices.Contains(names, words[0])
	}), ";")
}
