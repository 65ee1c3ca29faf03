package ports

import (
	"net/netip"
	"strings"
)

// FromLsof reads the listing of `lsof -nP -Ftn`: for each socket, a line with its type and
// one with its address.
func FromLsof(listing string) Listeners {
	found, anywhere := Listeners{}, "0.0.0.0"
	for line := range strings.FieldsSeq(listing) {
		switch line {
		case "tIPv4":
			anywhere = "0.0.0.0"
		case "tIPv6":
			anywhere = "[::]"
		}
		if address, err := netip.ParseAddrPort(strings.Replace(line[1:], "*", anywhere, 1)); line[0] == 'n' && err == nil {
			found.Add(address.Addr(), address.Port())
		}
	}
	return found
}
