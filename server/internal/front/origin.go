package front

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"reasonix/providers/phrase"
	"reasonix/server/internal/reply"
)

// SameOrigin refuses posts and sockets that a page of another origin started.
// Another port of the same host is another origin, although it shares cookies.
func SameOrigin(next http.Handler) http.Handler {
	protection := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		judged := *r
		if r.Header.Get("Upgrade") != "" {
			// A handshake is a GET, but unlike other GETs any site can read it.
			judged.Method = http.MethodPost
		}
		if protection.Check(&judged) != nil {
			reply.Error(w, &reply.Problem{Status: http.StatusForbidden, Code: "cross_origin", Cause: phrase.New(
				"a page at %q may not use the server at %q; behind a proxy, set behind_proxy and send X-Forwarded-Host with the port",
				r.Header.Get("Origin"), r.Host)})
			return
		}
		next.ServeHTTP(w, r)
	})
}

// FromElsewhere reports whether the browser says that a page of another origin made a request.
func FromElsewhere(r *http.Request) bool {
	from := r.Header.Get("Sec-Fetch-Site")
	return from == "same-site" || from == "cross-site"
}

// Unembedded lets a page of another origin do no more than link here. A preview may be of
// the same site, and then its fetches, scripts and images come with the cookie.
func Unembedded(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Over plain HTTP browsers do not say who asks, but they do obey this.
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		if FromElsewhere(r) && r.Header.Get("Sec-Fetch-Mode") != "navigate" {
			reply.Error(w, &reply.Problem{Status: http.StatusForbidden, Code: "cross_origin", Cause: phrase.New("a page of another origin may only link to this address")})
			return
		}
		next.ServeHTTP(w, r)
	})
}

// LoopbackOnly refuses requests for any name but this machine's own. Without a
// login, a site that points its own name at 127.0.0.1 would otherwise get in.
func LoopbackOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !IsLoopback((&url.URL{Host: r.Host}).Hostname()) {
			reply.Error(w, &reply.Problem{Status: http.StatusForbidden, Code: "foreign_host", Cause: phrase.New(
				"a server without a login answers only as localhost, not as %q; start it with --auth token", r.Host)})
			return
		}
		next.ServeHTTP(w, r)
	})
}

// IsLoopback reports whether a host's name means this machine to itself.
func IsLoopback(name string) bool {
	addr, err := netip.ParseAddr(name)
	return err == nil && addr.IsLoopback() || strings.EqualFold(name, "localhost")
}
