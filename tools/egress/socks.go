package egress

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net/netip"
	"slices"
)

// The part of SOCKS 5 (RFC 1928) that opens a TCP connection without a login.
const (
	socksVersion = 5
	socksNoLogin = 0
	socksConnect = 1

	socksIPv4, socksName, socksIPv6 = 1, 3, 4

	socksDone, socksNotAllowed, socksUnreachable, socksUnsupported = 0, 2, 4, 7
)

func (d *Door) serveSOCKS(ctx context.Context, client *buffered) {
	defer client.Close()
	reply := func(code byte) { client.Write([]byte{socksVersion, code, 0, socksIPv4, 0, 0, 0, 0, 0, 0}) }
	to, err := readSOCKS(client)
	if err != nil {
		reply(socksUnsupported)
		return
	}
	far, err := d.connect(ctx, to, tunnelScheme(to))
	if _, refused := errors.AsType[*Refusal](err); refused {
		reply(socksNotAllowed)
	} else if err != nil {
		reply(socksUnreachable)
	} else {
		reply(socksDone)
		Splice(ctx, client, far)
	}
}

// readSOCKS greets a client and returns where it wants to go.
func readSOCKS(client io.ReadWriter) (to Endpoint, err error) {
	read := func(n byte) []byte {
		data := make([]byte, n)
		if err == nil {
			_, err = io.ReadFull(client, data)
		}
		return data
	}
	if !slices.Contains(read(read(2)[1]), socksNoLogin) {
		return to, errors.ErrUnsupported
	}
	client.Write([]byte{socksVersion, socksNoLogin})
	var host string
	head := read(4)
	switch head[3] {
	case socksIPv4:
		host = netip.AddrFrom4([4]byte(read(4))).String()
	case socksIPv6:
		host = netip.AddrFrom16([16]byte(read(16))).String()
	case socksName:
		host = string(read(read(1)[0]))
	}
	if to.Port = binary.BigEndian.Uint16(read(2)); err != nil || head[1] != socksConnect || to.Port == 0 {
		return to, errors.Join(err, errors.ErrUnsupported)
	}
	to.Host, err = hostName(host)
	return to, err
}
