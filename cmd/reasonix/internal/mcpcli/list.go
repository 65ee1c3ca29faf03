package mcpcli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"reasonix/agent/workspace/config"
	"reasonix/cmd/reasonix/internal/cmdline"
	"reasonix/cmd/reasonix/internal/table"
	"reasonix/mcp"
	"reasonix/tools/disk/document"
)

const untrusted = "it changed while the agent could write there; review it with reasonix trust"

// row is one server as list shows it.
type row struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	Target string `json:"target"`
	Source string `json:"source"`
	// Confined is set for a project's server that is held to the sandbox.
	Confined bool `json:"confined,omitempty"`
	// State is enabled, disabled or untrusted, or after a check an mcp.State.
	State string   `json:"state"`
	Error string   `json:"error,omitempty"`
	Tools []string `json:"tools,omitempty"`
}

func (c *command) listCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "Show the servers (the default)", Args: cmdline.Takes(cobra.NoArgs)}
	check := cmd.Flags().Bool("check", false, "start the servers and show how that went")
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(*cobra.Command, []string) error { return c.list(*check, *asJSON) }
	return cmd
}

func (c *command) list(check, asJSON bool) error {
	cfg, err := c.workspace.Config()
	if err != nil {
		return err
	}
	for _, warning := range cfg.Warnings {
		fmt.Fprintln(c.notes, "warning:", document.OneLine(warning.String()))
	}
	for _, held := range cfg.Held {
		fmt.Fprintln(c.notes, "warning:", document.OneLine(held.Phrase().String()))
	}
	rows := c.rows(cfg)
	if check {
		err = c.check(cfg, rows)
	}
	if asJSON {
		return errors.Join(json.NewEncoder(c.out).Encode(rows), err)
	}
	c.table(rows)
	return err
}

func (c *command) rows(cfg *config.Config) []row {
	rows := []row{}
	for _, server := range cfg.Plugins {
		r := row{Name: server.Name, Type: server.Type, Target: summary(*server.Raw), Source: server.Source, State: "enabled"}
		if server.Disabled {
			r.State = string(mcp.Disabled)
		} else if review := c.workspace.ReviewServer(server); !review.Allowed {
			r.State, r.Error = "untrusted", untrusted
		} else {
			r.Confined = review.Confined
		}
		rows = append(rows, r)
	}
	return rows
}

// check starts the enabled servers and notes in rows how each has fared.
func (c *command) check(cfg *config.Config, rows []row) (err error) {
	manager := c.start(c.ctx, c.workspace.Runnable(cfg, cfg.Plugins...))
	defer manager.Close()
	if slices.ContainsFunc(rows, func(r row) bool { return r.State == "untrusted" }) {
		err = errors.New("not every server is ready")
	}
	for _, status := range manager.Status() {
		r := &rows[slices.IndexFunc(rows, func(r row) bool { return r.Name == status.Name })]
		if r.State == "enabled" {
			r.State, r.Error = string(status.State), status.Error.String()
		}
		if status.State == mcp.Ready {
			for _, tool := range status.Tools {
				r.Tools = append(r.Tools, tool.Name())
			}
		} else if status.State != mcp.Disabled {
			err = errors.New("not every server is ready")
		}
	}
	return errors.Join(c.ctx.Err(), err)
}

func (c *command) table(rows []row) {
	if len(rows) == 0 {
		fmt.Fprintln(c.out, "No MCP servers are declared. Add one with reasonix mcp add, or reasonix mcp import.")
		return
	}
	cells := [][]string{{"NAME", "STATE", "TYPE", "FROM", "TARGET"}}
	for _, r := range rows {
		if r.State == string(mcp.Ready) {
			r.State = fmt.Sprintf("ready (tools: %d)", len(r.Tools))
		}
		if r.Confined {
			r.State += ", in the sandbox"
		}
		cells = append(cells, []string{r.Name, r.State, r.Type, r.Source, r.Target})
	}
	fmt.Fprint(c.out, table.Format("lllll", cells))
	for _, r := range rows {
		if r.Error != "" {
			fmt.Fprintf(c.out, "\n%s: %s\n", document.OneLine(r.Name), document.OneLine(r.Error))
		}
	}
}

// start gives each of the servers one try at starting. The caller must close the manager.
func (c *command) start(ctx context.Context, servers []mcp.Server) *mcp.Manager {
	c.workspace.Servers.Sync(servers)
	c.workspace.Servers.Wait(ctx)
	return c.workspace.Servers
}
