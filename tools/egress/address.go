package egress

import (
	"net"
	"net/netip"
	"slices"
	"sync"

	"reasonix/providers/phrase"
)

// reserved lists what is not on the public internet although netip counts it as
// global. 198.18.0.0/15 is left out on purpose: VPN clients hand out its
// addresses for every public name.
var reserved = sync.OnceValue(func() []netip.Prefix {
	return []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),
		netip.MustParsePrefix("100.64.0.0/10"),    // carriers, Tailscale, some clouds' metadata
		netip.MustParsePrefix("168.63.129.16/32"), // Azure's host agent
		netip.MustParsePrefix("192.0.0.0/24"),
		netip.MustParsePrefix("240.0.0.0/4"),
		netip.MustParsePrefix("::/96"),
		netip.MustParsePrefix("64:ff9b:1::/48"),
		netip.MustParsePrefix("2001::/32"),
		netip.MustParsePrefix("fec0::/10"),
	}
})

// Private reports whether ip belongs to this machine or its networks.
func Private(ip netip.Addr) bool {
	ip = carried(ip.WithZone(""))
	return !ip.IsGlobalUnicast() || ip.IsPrivate() || slices.ContainsFunc(reserved(), func(p netip.Prefix) bool { return p.Contains(ip) })
}

// carried returns the IPv4 address inside a mapped, NAT64 or 6to4 one.
func carried(ip netip.Addr) netip.Addr {
	switch bytes := ip.As16(); {
	case [12]byte(bytes[:12]) == [12]byte{0, 0x64, 0xff, 0x9b}:
		return netip.AddrFrom4([4]byte(bytes[12:]))
	case bytes[0] == 0x20 && bytes[1] == 0x02:
		return netip.AddrFrom4([4]byte(bytes[2:6]))
	}
	return ip.Unmap()
}

// ErrBarred is wrapped by the refusals that no setting and no person can lift.
var ErrBarred = phrase.Errorf("is never reachable from the sandbox")

// metadata is where some clouds hand out a machine's credentials, beside link-local addresses.
var metadata = []string{"fd00:ec2::254", "fd20:ce::254", "100.100.100.200", "168.63.129.16"}

// guarded has the ports on which this process takes orders.
var guarded sync.Map

// Guard keeps a port of this machine out of every tool's reach.
func Guard(port uint16) { guarded.Store(port, true) }

// Guarded lists the ports given to Guard.
func Guarded() (ports []uint16) {
	for port := range guarded.Range {
		ports = append(ports, port.(uint16))
	}
	return ports
}

// Barred says why no tool may connect to a port at one of the addresses, if none may.
func Barred(port uint16, addresses ...netip.Addr) error {
	for _, ip := range addresses {
		switch ip = carried(ip.WithZone("")); {
		case ip.IsLinkLocalUnicast() || ip.IsLinkLocalMulticast() || slices.Contains(metadata, ip.String()):
			return phrase.Errorf("%s is a link-local or metadata address, which %w", ip, ErrBarred)
		case slices.Contains(Guarded(), port) && ours(ip):
			return phrase.Errorf("port %d is that of the Reasonix server, which %w", port, ErrBarred)
		}
	}
	return nil
}

// ours reports whether an address leads to this machine.
func ours(ip netip.Addr) bool {
	own, err := net.InterfaceAddrs()
	return err != nil || ip.IsLoopback() || ip.IsUnspecified() || slices.ContainsFunc(own, func(address net.Addr) bool {
		network, ok := address.(*net.IPNet)
		return ok && network.IP.Equal(ip.AsSlice())
	})
}
