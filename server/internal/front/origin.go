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

// LoopbackOnly refuses requests for any name but this machine's own. Without a
// login, a site that points its own name at 127.0.0.1 would otherwise get in.
func LoopbackOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !isLoopback((&url.URL{Host: r.Host}).Hostname()) {
			reply.Error(w, &reply.Problem{Status: http.StatusForbidden, Code: "foreign_host", Cause: phrase.New(
				"a server without a login answers only as localhost, not as %q; start it with --auth token", r.Host)})
			return
		}
		next.ServeHTTP(w, r)
	})
}

func isLoopback(name string) bool {
	addr, err := netip.ParseAddr(name)
	return err == nil && addr.IsLoopback() || strings.EqualFold(name, "localhost")
}
