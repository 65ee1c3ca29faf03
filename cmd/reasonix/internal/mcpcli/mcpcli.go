// Package mcpcli is the `reasonix mcp` command, which lists and edits the
// declarations of MCP servers and logs in to remote ones.
package mcpcli

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"reasonix/agent/settings"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/config"
	"reasonix/cmd/reasonix/internal/cmdline"
	"reasonix/tools/disk/document"
)

type command struct {
	ctx        context.Context
	out, notes io.Writer
	version    string
	dir        string
	workspace  *workspace.Workspace
}

// Command returns mcp with its verbs.
func Command(version string) *cobra.Command {
	c := &command{version: version}
	cmd := &cobra.Command{
		Use: "mcp", Short: "Manage MCP servers", Args: cmdline.OnlyCommands,
		PersistentPreRunE: c.open,
		RunE:              func(*cobra.Command, []string) error { return c.list(false, false) },
	}
	cmd.PersistentFlags().StringVar(&c.dir, "dir", ".", "the project's `folder`")
	cmd.AddCommand(
		c.listCommand(),
		c.addCommand(),
		c.importCommand(),
		onServer("enable", "Switch a server on", func(name string) error { return c.toggle(name, false) }),
		onServer("disable", "Switch a server off", func(name string) error { return c.toggle(name, true) }),
		onServer("remove", "Remove the declaration in effect", c.remove, "rm"),
		onServer("auth", "Log in to a remote server", c.auth),
	)
	return cmd
}

// onServer is a verb that takes the name of one server.
func onServer(verb, short string, run func(name string) error, aliases ...string) *cobra.Command {
	return &cobra.Command{
		Use: verb + " NAME", Short: short, Aliases: aliases, Args: cmdline.Takes(cobra.ExactArgs(1)),
		RunE: func(_ *cobra.Command, args []string) error { return run(args[0]) },
	}
}

// open reads nothing yet.
func (c *command) open(cmd *cobra.Command, _ []string) error {
	dir, err := workspace.RealFolder(c.dir)
	if err != nil {
		return cmdline.Usagef("--dir %s is not a folder", c.dir)
	}
	home, err := workspace.OpenHome(workspace.Options{Version: c.version})
	if err == nil {
		c.ctx, c.out, c.notes, c.workspace = cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr(), workspace.New(home, dir)
	}
	return err
}

// declared finds a server, also one that waits for acceptance.
func (c *command) declared(name string) (config.Plugin, error) {
	return settings.FindServer(c.workspace.Declared, name)
}

// summary is what an unexpanded declaration runs or reaches, less the query,
// where a key may stand.
func summary(raw config.Plugin) string {
	if raw.Command == "" {
		address, _, _ := strings.Cut(raw.URL, "?")
		return document.OneLine(address)
	}
	return document.OneLine(strings.Join(append([]string{raw.Command}, raw.Args...), " "))
}
