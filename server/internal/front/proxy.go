// Package front is what a request passes before it meets a route: a reverse
// proxy's headers are resolved, the path prefix comes off, other origins are
// refused, and limits and security headers are set.
package front

import (
	"context"
	"net/http"
	"net/netip"
	"strings"
)

type directHostKey struct{}

// DirectHost is a request's Host as it arrived, before Resolve.
func DirectHost(ctx context.Context) string {
	host, _ := ctx.Value(directHostKey{}).(string)
	return host
}

// Resolve makes a request's RemoteAddr, Host and URL.Scheme those of the
// browser's own connection. Only behindProxy does it believe forwarded headers.
func Resolve(behindProxy bool, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r = r.Clone(context.WithValue(r.Context(), directHostKey{}, r.Host))
		r.URL.Scheme = "http"
		if r.TLS != nil {
			r.URL.Scheme = "https"
		}
		if behindProxy {
			believeProxy(r)
		} else {
			r.Header.Del(prefixHeader)
		}
		// An Origin never spells out the default port, and some proxies do.
		if r.URL.Scheme == "https" {
			r.Host = strings.TrimSuffix(r.Host, ":443")
		} else {
			r.Host = strings.TrimSuffix(r.Host, ":80")
		}
		next.ServeHTTP(w, r)
	})
}

func believeProxy(r *http.Request) {
	// A client can write any address but the last, which the proxy appends.
	hops := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
	last := strings.TrimSpace(hops[strings.LastIndex(hops, ",")+1:])
	if addr, err := netip.ParseAddr(last); err == nil {
		r.RemoteAddr = netip.AddrPortFrom(addr, 0).String()
	} else if addr, err := netip.ParseAddrPort(last); err == nil {
		r.RemoteAddr = addr.String()
	}
	if host := first(r, "X-Forwarded-Host"); host != "" {
		r.Host = host
	}
	switch strings.ToLower(first(r, "X-Forwarded-Proto")) {
	case "https", "wss": // Traefik says wss for a socket
		r.URL.Scheme = "https"
	case "http", "ws":
		r.URL.Scheme = "http"
	}
}

// first is the entry of a header that the proxy nearest to the browser wrote.
func first(r *http.Request, header string) string {
	value, _, _ := strings.Cut(r.Header.Get(header), ",")
	return strings.TrimSpace(value)
}
