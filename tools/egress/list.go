package egress

import (
	"slices"
	"strings"
)

// List is a set of endpoints. A host may be * or *.domain, and port 0 is any.
type List []Endpoint

// ParsePattern reads an entry of a List: *, host, *.domain, either of those with a
// port, or a URL.
func ParsePattern(text string) (pattern Endpoint, err error) {
	host, port, err := split(text, 0)
	if err != nil || host == "*" {
		return Endpoint{host, port}, err
	}
	domain, wild := strings.CutPrefix(strings.TrimPrefix(host, "*"), ".")
	if !wild {
		domain = host
	}
	if host, err = hostName(domain); wild && host != Localhost {
		host = "*." + host
	}
	return Endpoint{host, port}, err
}

// ListOf makes a List of the entries that are patterns.
func ListOf(entries ...string) (list List) {
	for _, entry := range entries {
		if pattern, err := ParsePattern(entry); err == nil {
			list = append(list, pattern)
		}
	}
	return list
}

// Covers reports whether an endpoint is on the list.
func (l List) Covers(e Endpoint) bool {
	return slices.ContainsFunc(l, func(pattern Endpoint) bool {
		suffix, wild := strings.CutPrefix(pattern.Host, "*")
		return (pattern.Port == 0 || pattern.Port == e.Port) && (pattern.Host == e.Host || wild && strings.HasSuffix(e.Host, suffix))
	})
}

// registries are where package managers download from. Hosts that exist to take
// uploads (upload.pypi.org, crates.io) and those that serve anybody's site or
// bucket (github.com, storage.googleapis.com) are left out on purpose.
const registries = `
	proxy.golang.org sum.golang.org
	registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com nodejs.org jsr.io npm.jsr.io
	pypi.org files.pythonhosted.org conda.anaconda.org repo.anaconda.com
	index.crates.io static.crates.io static.rust-lang.org
	repo.maven.apache.org repo1.maven.org plugins.gradle.org plugins-artifacts.gradle.org services.gradle.org maven.google.com dl.google.com
	rubygems.org index.rubygems.org repo.packagist.org api.nuget.org globalcdn.nuget.org
	repo.hex.pm builds.hex.pm pub.dev hackage.haskell.org cloud.r-project.org cran.r-project.org repo.clojars.org`

// Registries lists the public package registries, over TLS.
func Registries() (list List) {
	for host := range strings.FieldsSeq(registries) {
		list = append(list, Endpoint{host, 443})
	}
	return list
}
