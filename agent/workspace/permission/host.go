package permission

import (
	"net"
	"strings"

	"golang.org/x/net/idna"
)

// hostPattern matches a host, at any port unless it names one.
type hostPattern struct{ name, port string }

// newHostPattern takes domain:example.com, example.com:8080 or a URL.
func newHostPattern(text string) hostPattern {
	text = strings.TrimSpace(strings.TrimPrefix(strings.ToLower(text), "domain:"))
	if _, rest, ok := strings.Cut(text, "://"); ok {
		text = rest
	}
	text, _, _ = strings.Cut(text, "/")
	name, port, err := net.SplitHostPort(text)
	if err != nil {
		name = strings.Trim(text, "[]")
	}
	// Tools name an international host in ASCII. A strict profile would refuse the *.
	if ascii, err := idna.New(idna.MapForLookup(), idna.StrictDomainName(false)).ToASCII(name); err == nil {
		name = ascii
	}
	return hostPattern{strings.TrimSuffix(name, "."), strings.TrimPrefix(port, "*")}
}

func (h hostPattern) covers(target string) bool {
	t := newHostPattern(target)
	standard := t.port == "" && (h.port == "80" || h.port == "443")
	return h.name != "*" && wildcard(h.name, t.name) && (h.port == "" || h.port == t.port || standard)
}

// catches takes in subdomains as well.
func (h hostPattern) catches(target string) bool {
	return h.name == "*" || h.covers(target) || hostPattern{"*." + h.name, h.port}.covers(target)
}
