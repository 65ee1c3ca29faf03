package web

import (
	"net/netip"
	"slices"
	"strings"

	"reasonix/tools/egress"
)

// privateHost reports whether a host is private by its spelling alone. That is
// all there is to go by when only a proxy can resolve it.
func privateHost(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return egress.Private(ip)
	}
	dot := strings.LastIndexByte(host, '.')
	last := host[dot+1:]
	// No top-level domain starts with a digit, but 127.1 and 0x7f.0.0.1 are
	// addresses to many resolvers.
	numeric := strings.IndexAny(last, "0123456789") == 0
	return dot < 0 || numeric || slices.Contains([]string{"localhost", "local", "localdomain", "internal", "lan", "home", "corp", "arpa"}, last)
}
