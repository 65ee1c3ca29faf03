package preview

import (
	"crypto/sha256"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"reasonix/server/internal/front"
)

// place is where previews are for a browser: at subdomains of a domain, on some ports of the
// page's host, or with neither, nowhere.
type place struct {
	page   url.URL
	domain string
	ports  []int
}

func (s *Server) placeFor(r *http.Request) place {
	p := place{page: url.URL{Scheme: r.URL.Scheme, Host: strings.ToLower(r.Host)}}
	// A proxy forwards only the names and paths that it has been told of.
	proxied := r.Header.Get("X-Forwarded-Host")+r.Header.Get("X-Forwarded-For")+r.Header.Get("X-Forwarded-Proto") != ""
	switch {
	case strings.Trim(p.page.Host, "abcdefghijklmnopqrstuvwxyz0123456789.-_:[]") != "":
		// It is about to go into a header.
	case !proxied && front.IsLoopback(p.page.Hostname()):
		p.domain = "localhost"
	case s.Domain != "":
		p.domain = s.Domain
	default:
		p.ports = s.Ports
	}
	return p
}

// subdomain is the origin with a label under the domain.
func (p place) subdomain(label string) string {
	return strings.TrimSuffix(p.page.Scheme+"://"+label+"."+p.domain+":"+p.page.Port(), ":")
}

func (p place) onPort(port int) string {
	return p.page.Scheme + "://" + net.JoinHostPort(p.page.Hostname(), strconv.Itoa(port))
}

// sources names the previews' origins for a policy, each after a space.
func (p place) sources() (list string) {
	if p.domain != "" {
		return " " + p.subdomain("*")
	}
	for _, port := range p.ports {
		list += " " + source(p.onPort(port))
	}
	return list
}

// source is an origin for a policy, whose grammar has no IPv6 addresses.
func source(origin string) string {
	scheme, rest, literal := strings.Cut(origin, "[")
	if _, port, _ := strings.Cut(rest, "]"); literal {
		return scheme + "*" + port
	}
	return origin
}

const digestDigits = 16

// label is the same after a restart, so that the app finds what it stored in the browser.
func (a app) label() string {
	digest := sha256.Sum256([]byte(a.conversation))
	return fmt.Sprintf("%d-%x", a.port, digest[:digestDigits/2])
}

func isLabel(label string) bool {
	port, digest, _ := strings.Cut(label, "-")
	return port != "" && strings.Trim(port, "0123456789") == "" && len(digest) == digestDigits && strings.Trim(digest, "0123456789abcdef") == ""
}

// isPreview reports whether a request's host is one that an app may be served at.
func (s *Server) isPreview(host string) bool {
	u := url.URL{Host: strings.ToLower(host)}
	label, domain, _ := strings.Cut(u.Hostname(), ".")
	port, _ := strconv.Atoi(u.Port())
	return isLabel(label) && (domain == "localhost" || domain == s.Domain) || slices.Contains(s.Ports, port)
}
