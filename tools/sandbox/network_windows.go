package sandbox

import (
	"context"
	"net"
	"syscall"
)

// Commands on Windows use the machine's network, so a private one stays empty.
type networkState struct{}

func (*Network) release()               {}
func (*Network) listening() []uint16    { return nil }
func (*Network) machinePorts() []uint16 { return nil }

func (*Network) dial(context.Context, uint16) (net.Conn, error) { return nil, syscall.ECONNREFUSED }
