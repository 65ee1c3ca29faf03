package mcp

import (
	"cmp"
	"context"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reasonix/providers/phrase"
	"reasonix/tools"
)

// request runs send on a live connection, within limit. It returns the progress
// that the server reported. call is nil for a request that is not a tool's.
func (s *supervisor) request(ctx context.Context, limit time.Duration, call *tools.Call, send func(*flight) error) (progress string, err error) {
	for first := true; ; first = false {
		conn, err := s.connection(ctx)
		if err != nil {
			return "", err
		}
		f := conn.flights.begin(ctx, conn.session, s.Name, limit, call)
		err = f.run(send)
		ended := context.Cause(f.ctx)
		progress := conn.flights.finish(f)
		switch lost := conn.failure(); {
		case err == nil:
			return progress, nil
		case ctx.Err() != nil:
			return progress, context.Cause(ctx)
		case first && f.refused.Load():
			continue
		default:
			return progress, phrase.Errorf("MCP server %s: %s", s.Name, describe(cmp.Or(ended, lost, err)))
		}
	}
}

// run gives up when the flight ends, even if send is stuck writing to a server
// that no longer reads.
func (f *flight) run(send func(*flight) error) error {
	done := make(chan error, 1)
	go func() {
		err := send(f)
		// A server may first want a person to visit an address.
		if visits, _, _ := sdk.ParseURLElicitationRequiredError(err); len(visits) > 0 && f.visit(visits) {
			err = send(f)
		}
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-f.ctx.Done():
		return context.Cause(f.ctx)
	}
}
