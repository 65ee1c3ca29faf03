package endpoint

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"reasonix/providers/phrase"
)

// roots returns the addresses under which the routes may lie, likeliest first.
// People type a base URL with or without its scheme, its /v1 and the route
// itself; only when the version is missing are there two readings.
func roots(typed string, format Format) ([]*url.URL, error) {
	base, err := url.Parse(withScheme(strings.TrimSpace(typed)))
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, phrase.Errorf("base_url is not a web address; write it like https://api.example.com/v1")
	}
	base.RawPath, base.Fragment = "", ""
	base.Path = strings.TrimRight(base.Path, "/")
	for _, route := range []string{"/chat/completions", "/messages", "/responses", "/models"} {
		if root, whole := strings.CutSuffix(base.Path, route); whole {
			base.Path = root
			return []*url.URL{base}, nil
		}
	}
	if slices.ContainsFunc(strings.Split(base.Path, "/"), isVersion) {
		return []*url.URL{base}, nil
	}
	versioned := base.JoinPath("v1")
	if format.Versioned || base.Path == "" && !within(base.Hostname(), "deepseek.com") {
		return []*url.URL{versioned, base}, nil
	}
	return []*url.URL{base, versioned}, nil
}

func isVersion(segment string) bool {
	return len(segment) > 1 && segment[0] == 'v' && '0' <= segment[1] && segment[1] <= '9'
}

// withScheme picks HTTPS unless the host is this machine or on its network.
func withScheme(typed string) string {
	if strings.Contains(typed, "://") {
		return typed
	}
	if u, err := url.Parse("//" + typed); err == nil {
		ip, _ := netip.ParseAddr(u.Hostname())
		if u.Hostname() == "localhost" || ip.IsLoopback() || ip.IsPrivate() || ip.IsUnspecified() {
			return "http://" + typed
		}
	}
	return "https://" + typed
}

func within(host, domain string) bool {
	return strings.HasSuffix("."+strings.ToLower(host), "."+domain)
}

// shown is an address without the parts that may hold a secret.
func shown(u *url.URL) string {
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}
