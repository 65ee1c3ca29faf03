package sandbox

import (
	"context"
	"maps"
	"net"
	"slices"

	"reasonix/tools/sandbox/internal/ports"
)

// Adopt counts what a process on the machine's own network listens on, with its session and
// its children, among the Served ports. Commands get no way to those by it.
func (n *Network) Adopt(leader int) (disown func()) {
	n.adopted.Store(leader, true)
	return func() { n.adopted.Delete(leader) }
}

func (n *Network) adoptedListeners() ports.Listeners {
	var leaders []int
	for leader := range n.adopted.Range {
		leaders = append(leaders, leader.(int))
	}
	if leaders == nil {
		return nil
	}
	return ports.OfFamilies(leaders)
}

// Served lists, in order, all that a person may want to look at: the Ports, and those of
// unconfined commands and adopted processes.
func (n *Network) Served() []uint16 {
	all := slices.AppendSeq(n.Ports(), maps.Keys(n.adoptedListeners()))
	slices.Sort(all)
	return slices.Compact(all)
}

// DialServed connects to one of the Served ports, and to no other of the machine's.
func (n *Network) DialServed(ctx context.Context, port uint16) (net.Conn, error) {
	conn, err := n.Dial(ctx, port)
	if err == nil {
		return conn, nil
	}
	if address, ok := n.adoptedListeners()[port]; ok {
		return new(net.Dialer).DialContext(ctx, "tcp", address.String())
	}
	return nil, err
}
