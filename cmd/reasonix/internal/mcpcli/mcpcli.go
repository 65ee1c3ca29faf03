// Package mcpcli is the `reasonix mcp` command, which lists and edits the
// declarations of MCP servers and logs in to remote ones.
package mcpcli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/trust"
	"reasonix/cmd/reasonix/internal/cmdline"
	"reasonix/tools/disk/document"
)

type command struct {
	ctx        context.Context
	out, notes io.Writer
	version    string
	dir        string
	trust      *trust.Store
}

// Command returns mcp with its verbs.
func Command(version string) *cobra.Command {
	c := &command{version: version}
	cmd := &cobra.Command{
		Use: "mcp", Short: "Manage MCP servers", Args: cmdline.OnlyCommands,
		PersistentPreRun: func(cmd *cobra.Command, _ []string) {
			c.ctx, c.out, c.notes, c.trust = cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr(), trust.Open(config.Home())
		},
		RunE: func(*cobra.Command, []string) error { return c.list(false, false) },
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

// inEffect loads what a conversation would use.
func (c *command) inEffect() (*config.Config, error) { return c.load(c.trust.Accepted) }

// declared also loads what waits for acceptance. It is for editing, and nothing
// is started from it.
func (c *command) declared() (*config.Config, error) {
	return c.load(func(string) bool { return true })
}

func (c *command) load(accepted func(string) bool) (*config.Config, error) {
	dir, err := filepath.Abs(c.dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() {
		return nil, cmdline.Usagef("--dir %s is not a folder", c.dir)
	}
	return config.Load(config.Options{Workspace: dir, Accepted: accepted})
}

// named finds a server in the settings that load gives.
func named(name string, load func() (*config.Config, error)) (*config.Config, config.Plugin, error) {
	cfg, err := load()
	if err != nil {
		return nil, config.Plugin{}, err
	}
	server, err := find(cfg, name)
	return cfg, server, err
}

func find(cfg *config.Config, name string) (config.Plugin, error) {
	for _, server := range cfg.Plugins {
		if server.Name == name {
			return server, nil
		}
	}
	return config.Plugin{}, fmt.Errorf("there is no MCP server named %q; reasonix mcp list shows them", name)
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
