package mcpcli

import (
	"fmt"

	"reasonix/agent/workspace/config"
)

func (c *command) remove(name string) error {
	_, server, err := named(name, c.declared)
	if err != nil {
		return err
	}
	if err := config.RemovePlugin(server.Source, server.Name); err != nil {
		return err
	}
	fmt.Fprintf(c.out, "Removed %s from %s\n", server.Name, server.Source)
	cfg, err := c.declared()
	if err != nil {
		return err
	}
	if next, err := find(cfg, server.Name); err == nil {
		fmt.Fprintf(c.out, "The one in %s now applies\n", next.Source)
	}
	return nil
}

// toggle accepts nothing: whoever enables a server has not been shown what it runs.
func (c *command) toggle(name string, disabled bool) error {
	_, server, err := named(name, c.declared)
	if err != nil {
		return err
	}
	server.Raw.Disabled = disabled
	if err := config.PutPlugin(server.Source, *server.Raw); err != nil {
		return err
	}
	done := "Enabled"
	if disabled {
		done = "Disabled"
	}
	fmt.Fprintf(c.out, "%s %s in %s\n", done, server.Name, server.Source)
	return nil
}
