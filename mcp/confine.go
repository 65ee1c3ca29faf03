package mcp

import (
	"context"
	"net"
	"net/http"

	"reasonix/mcp/internal/child"
	"reasonix/providers/phrase"
	"reasonix/tools/egress"
	"reasonix/tools/sandbox"
)

// Confinement is what one connection to a Confined server is held to.
type Confinement struct {
	Boundary *sandbox.Boundary
	Permit   egress.Permit
	// Release is called once the server's program has ended.
	Release func()
}

// confine has a program start inside the boundary, with the declared variables alone added.
func (c *Confinement) confine(program child.Program, declared map[string]string) child.Program {
	program.Confined = func(ctx context.Context, name string, args []string) (*sandbox.Cmd, error) {
		cmd, err := c.Boundary.CommandWith(ctx, declared, name, args...)
		if err == nil {
			cmd.Permit, cmd.Lasting = c.Permit, true
		}
		return cmd, err
	}
	return program
}

// transport makes the connections that the boundary lets out.
func (c *Confinement) transport() http.RoundTripper {
	return &http.Transport{DisableKeepAlives: true, ForceAttemptHTTP2: true, DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
		return c.Boundary.Dial(ctx, address, c.Permit)
	}}
}

// explain is describe, with the likely cause of a confined server's failure.
func (d Server) explain(err error) phrase.Phrase {
	if d.Confined == "" {
		return describe(err)
	}
	return phrase.New("%s. It is held to the sandbox with no secrets; to let it run as you, accept it on the page or with `reasonix trust`", describe(err))
}
