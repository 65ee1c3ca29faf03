package sandbox

import (
	"context"
	"net"
	"slices"
	"sync"
	"syscall"

	"reasonix/providers/phrase"
	"reasonix/tools/egress"
)

// Network is the private network that a conversation's confined commands share. It costs
// nothing until one starts, and is safe for concurrent use.
type Network struct {
	route *egress.Route
	// adopted has the ids of the processes given to Adopt.
	adopted sync.Map

	mu     sync.Mutex
	closed bool
	// doors has the ports on which this process listens for the commands.
	doors map[uint16]bool
	networkState
}

var errNetworkClosed = phrase.Errorf("the conversation is closed")

// NewNetwork returns a network, which the caller must Close.
func NewNetwork() *Network {
	return &Network{route: egress.SystemRoute(), doors: map[uint16]bool{}}
}

// Close ends the network, and on Linux whatever still runs in it.
func (n *Network) Close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.closed = true
	n.release()
}

// Ports lists, in order, the TCP ports on which the commands listen. A nil Network has none.
func (n *Network) Ports() []uint16 {
	if n == nil {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(n.listening(), n.isDoor))))
}

// Dial connects to one of the Ports, and never to a port of the machine's.
func (n *Network) Dial(ctx context.Context, port uint16) (net.Conn, error) {
	if n.isDoor(port) {
		return nil, syscall.ECONNREFUSED
	}
	return n.dial(ctx, port)
}

// Side says who listens on a port of the loopback.
func (n *Network) Side(port uint16) egress.Side {
	switch {
	case slices.Contains(n.Ports(), port):
		return egress.Inside
	case slices.Contains(n.machinePorts(), port):
		return egress.Machine
	}
	return egress.Nobody
}

func (n *Network) isDoor(port uint16) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.doors[port]
}

// keepDoor takes a listener of this process's own off the Ports until the command ends.
func (c *Cmd) keepDoor(n *Network, listener net.Listener) (port uint16) {
	port = uint16(listener.Addr().(*net.TCPAddr).Port)
	n.mu.Lock()
	defer n.mu.Unlock()
	n.doors[port] = true
	c.atEnd(func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		listener.Close()
		delete(n.doors, port)
	})
	return port
}
