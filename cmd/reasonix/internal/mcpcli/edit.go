package mcpcli

import (
	"fmt"

	"reasonix/agent/settings"
)

func (c *command) remove(name string) error {
	server, err := c.declared(name)
	if err != nil {
		return err
	}
	if err := settings.RemoveServer(c.ctx, c.workspace, server); err != nil {
		return err
	}
	fmt.Fprintf(c.out, "Removed %s from %s\n", server.Name, server.Source)
	if next, err := c.declared(name); err == nil {
		fmt.Fprintf(c.out, "The one in %s now applies\n", next.Source)
	}
	return nil
}

func (c *command) toggle(name string, disabled bool) error {
	server, err := c.declared(name)
	if err != nil {
		return err
	}
	if err := settings.SwitchServer(c.ctx, c.workspace, server, !disabled); err != nil {
		return err
	}
	done := "Enabled"
	if disabled {
		done = "Disabled"
	}
	fmt.Fprintf(c.out, "%s %s in %s\n", done, server.Name, server.Source)
	return nil
}
