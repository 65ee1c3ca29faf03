package shell

import (
	"context"
	"net"

	"reasonix/tools"
	"reasonix/tools/egress"
	"reasonix/tools/sandbox"
)

// exits are a command's ways out of the sandbox, each of which may wait for a person.
type exits struct {
	permit egress.Permit
	desk   func(context.Context, net.Conn)
}

func exitsOf(call *tools.Call, b *sandbox.Boundary, c command, clock *clock, job bool) (way exits) {
	if call.Passage != nil {
		way.permit = clock.around(call.Passage(c.String(), job))
	}
	if call.Desk != nil {
		way.desk = call.Desk(tools.Command{Boundary: b, Permit: way.permit, Job: job, Pause: func() func() {
			clock.pause()
			return clock.resume
		}})
	}
	return way
}
