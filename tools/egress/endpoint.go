// Package egress is the way out of a conversation's network. A Door judges each
// connection by its host and port, has a person asked where it must, and only then
// looks the name up and dials. Programs reach it as a proxy.
package egress

import (
	"net"
	"net/netip"
	"strconv"
	"strings"

	"golang.org/x/net/idna"

	"reasonix/providers/phrase"
)

// Localhost is the one spelling of the machine's own loopback.
const Localhost = "127.0.0.1"

// Endpoint is a host and port. Those from At and Parse spell each host one way,
// so that no other spelling sidesteps a verdict on it.
type Endpoint struct {
	Host string
	Port uint16
}

func (e Endpoint) String() string { return net.JoinHostPort(e.Host, strconv.Itoa(int(e.Port))) }

// At is the endpoint of an address.
func At(address netip.AddrPort) Endpoint { return Endpoint{spell(address.Addr()), address.Port()} }

// Parse reads host, host:port or a URL. The port is fallback where none is implied.
func Parse(text string, fallback uint16) (Endpoint, error) {
	host, port, err := split(text, fallback)
	if err == nil {
		host, err = hostName(host)
	}
	if err == nil && port == 0 {
		err = phrase.Errorf("%.100q names no port", text)
	}
	return Endpoint{host, port}, err
}

var schemePorts = map[string]uint16{"http": 80, "https": 443, "ssh": 22, "git": 9418}

func split(text string, port uint16) (string, uint16, error) {
	text = strings.TrimSpace(text)
	if scheme, rest, ok := strings.Cut(text, "://"); ok {
		// Cargo and pip put their own word before the scheme: sparse+https.
		port = schemePorts[strings.ToLower(scheme[strings.LastIndexByte(scheme, '+')+1:])]
		text = rest[:strings.IndexAny(rest+"/", "/?#")]
		text = text[strings.LastIndexByte(text, '@')+1:]
	}
	host, digits, err := net.SplitHostPort(text)
	if err != nil {
		return strings.Trim(text, "[]"), port, nil
	}
	number, err := strconv.ParseUint(digits, 10, 16)
	if err != nil || number == 0 {
		return "", 0, phrase.Errorf("%.100q is not a port", digits)
	}
	return host, uint16(number), nil
}

func hostName(text string) (string, error) {
	if ip, err := netip.ParseAddr(text); err == nil {
		return spell(ip), nil
	}
	name := strings.ToLower(text)
	if strings.ContainsFunc(name, func(r rune) bool { return r > 127 }) {
		if ascii, err := idna.Lookup.ToASCII(name); err == nil {
			name = ascii
		}
	}
	name = strings.TrimSuffix(name, ".")
	last := name[strings.LastIndexByte(name, '.')+1:]
	switch {
	case last == "localhost":
		return Localhost, nil
	// Many resolvers take 2130706433 and 0x7f.1 for addresses, which would escape the rules on those.
	case len(name) > 253, strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "",
		strings.Trim(last, "0123456789") == "", strings.HasPrefix(last, "0x"):
		return "", phrase.Errorf("%.100q is not a host name or an address", text)
	}
	return name, nil
}

func spell(ip netip.Addr) string {
	if ip = ip.WithZone("").Unmap(); ip == netip.IPv6Loopback() || ip.IsUnspecified() {
		return Localhost
	}
	return ip.String()
}

// address is the host as an address, or else the zero one.
func (e Endpoint) address() netip.Addr {
	ip, _ := netip.ParseAddr(e.Host)
	return ip
}

// Loopback reports whether the host is, by its spelling, the machine itself.
func (e Endpoint) Loopback() bool { return e.address().IsLoopback() }

// Barred says why no tool may connect to the endpoint, if its host is an address that shows that.
func (e Endpoint) Barred() error {
	if ip := e.address(); ip.IsValid() {
		return Barred(e.Port, ip)
	}
	return nil
}
