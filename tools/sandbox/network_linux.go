package sandbox

import (
	"context"
	"net"
	"net/netip"
	"syscall"

	"golang.org/x/sys/unix"

	"reasonix/providers/phrase"
	"reasonix/tools/egress"
	"reasonix/tools/sandbox/internal/holder"
	"reasonix/tools/sandbox/internal/ports"
)

type networkState struct {
	holder *holder.Holder
	// names is served on nameServer, if commands are observed.
	names      egress.Names
	nameServer net.PacketConn
	// blind makes the network do as on a kernel that cannot observe.
	blind bool
}

func onLoopback(port uint16) netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), port)
}

// hold returns the holder, which it starts on first use and after one has been killed.
func (n *Network) hold(ctx context.Context, l *layout, bwrap string) (*holder.Holder, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.closed {
		return nil, errNetworkClosed
	} else if n.holder != nil && !n.holder.Ended() {
		return n.holder, nil
	}
	n.release()
	nsenter := l.findProgram("nsenter")
	if nsenter == "" {
		return nil, &startError{phrase.New("%s was not found on PATH, outside the folders that commands may write to", "nsenter"), phrase.New("Install the util-linux package.")}
	}
	h, err := holder.Start(ctx, bwrap, nsenter)
	if ctx.Err() != nil && err != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, &startError{phrase.Of(err), remedyFor(err.Error())}
	}
	if h.Observes = h.Observes && !n.blind; h.Observes {
		// Without it names do not resolve, which leaves the proxy.
		if n.nameServer, err = h.ListenPacket(onLoopback(53)); err == nil {
			go n.names.Serve(n.nameServer)
		}
	}
	n.holder = h
	return h, nil
}

// release needs mu.
func (n *Network) release() {
	if n.nameServer != nil {
		n.nameServer.Close()
	}
	if n.holder != nil {
		n.holder.Close()
	}
	n.holder, n.nameServer = nil, nil
}

func (n *Network) held() *holder.Holder {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.holder
}

func (n *Network) listening() []uint16 {
	if h := n.held(); h != nil {
		return ports.Listening(h.Socket)
	}
	return nil
}

func (n *Network) machinePorts() []uint16 { return ports.Listening(unix.Socket) }

func (n *Network) dial(_ context.Context, port uint16) (net.Conn, error) {
	h := n.held()
	if h == nil {
		return nil, syscall.ECONNREFUSED
	}
	conn, err := h.Dial(onLoopback(port))
	if err != nil {
		if conn, err := h.Dial(netip.AddrPortFrom(netip.IPv6Loopback(), port)); err == nil {
			return conn, nil
		}
	}
	return conn, err
}
