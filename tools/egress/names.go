package egress

import (
	"encoding/binary"
	"net"
	"net/netip"
	"os"
	"strings"
	"sync"

	"golang.org/x/net/dns/dnsmessage"
)

const (
	// firstStandIn is 198.18.0.1, in the range that is set aside for tests.
	firstStandIn = 198<<24 | 18<<16 | 1
	maxStandIns  = 8192
)

// Names is the name server of a private network. It asks nobody: each name gets an
// address that only stands for it, by which a later connection is known to be meant
// for that name. The zero value is ready.
type Names struct {
	mu      sync.Mutex
	names   []string
	indexes map[string]int
}

// Endpoint is what a connection to an address is meant for.
func (n *Names) Endpoint(address netip.AddrPort) Endpoint {
	n.mu.Lock()
	defer n.mu.Unlock()
	if ip := address.Addr().Unmap(); ip.Is4() {
		if i := binary.BigEndian.Uint32(ip.AsSlice()) - firstStandIn; i < uint32(len(n.names)) {
			return Endpoint{n.names[i], address.Port()}
		}
	}
	return At(address)
}

func (n *Names) standIn(asked string) (ip [4]byte, ok bool) {
	name, err := hostName(asked)
	if own, _ := os.Hostname(); name == Localhost || strings.EqualFold(name, own) {
		return [4]byte{127, 0, 0, 1}, true
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	i, known := n.indexes[name]
	if !known {
		if i = len(n.names); err != nil || i == maxStandIns {
			return ip, false
		} else if i == 0 {
			n.indexes = map[string]int{}
		}
		n.names, n.indexes[name] = append(n.names, name), i
	}
	binary.BigEndian.PutUint32(ip[:], firstStandIn+uint32(i))
	return ip, true
}

// Serve answers queries until the socket is closed.
func (n *Names) Serve(socket net.PacketConn) {
	for query := make([]byte, 1500); ; {
		size, from, err := socket.ReadFrom(query)
		if err != nil {
			return
		}
		if answer, err := n.answer(query[:size]); err == nil {
			socket.WriteTo(answer, from)
		}
	}
}

func (n *Names) answer(query []byte) ([]byte, error) {
	var parser dnsmessage.Parser
	header, err := parser.Start(query)
	if err != nil {
		return nil, err
	}
	question, err := parser.Question()
	if err != nil {
		return nil, err
	}
	reply := dnsmessage.Message{
		Header:    dnsmessage.Header{ID: header.ID, Response: true, Authoritative: true, RecursionDesired: header.RecursionDesired, RecursionAvailable: true},
		Questions: []dnsmessage.Question{question},
	}
	if question.Type != dnsmessage.TypeA {
		return reply.Pack()
	}
	if ip, ok := n.standIn(question.Name.String()); ok {
		reply.Answers = []dnsmessage.Resource{{Header: dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class}, Body: &dnsmessage.AResource{A: ip}}}
	} else {
		reply.RCode = dnsmessage.RCodeNameError
	}
	return reply.Pack()
}
