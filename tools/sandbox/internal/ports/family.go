package ports

import "net/netip"

// Listeners has, for each port, the address at which it is reached from this machine.
type Listeners map[uint16]netip.AddrPort

// Add takes the address that a socket is bound to.
func (l Listeners) Add(ip netip.Addr, port uint16) {
	switch ip = ip.Unmap(); ip {
	case netip.IPv4Unspecified():
		ip = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	case netip.IPv6Unspecified():
		ip = netip.IPv6Loopback()
	}
	l[port] = netip.AddrPortFrom(ip, port)
}

// Process is a row of the machine's table of processes.
type Process struct{ ID, Parent, Session int }

// Families returns the processes in the leaders' sessions, with all their descendants.
func Families(leaders []int, all []Process) (members []int) {
	within := map[int]bool{}
	for _, leader := range leaders {
		within[leader] = true
	}
	members = append(members, leaders...)
	for known := 0; known < len(members); {
		known = len(members)
		for _, p := range all {
			if !within[p.ID] && (within[p.Parent] || within[p.Session]) {
				within[p.ID], members = true, append(members, p.ID)
			}
		}
	}
	return members
}
