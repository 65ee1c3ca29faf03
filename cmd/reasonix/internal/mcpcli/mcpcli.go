// Package mcpcli is the `reasonix mcp` command, which lists and edits the
// declarations of MCP servers and logs in to remote ones.
package mcpcli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/trust"
	"reasonix/tools/disk/document"
)

// Usage is the help that follows "reasonix mcp".
const Usage = `COMMAND

  list [--check] [--json]            Show the servers; --check starts them too
  add [NAME] -- COMMAND [ARG...]     Declare a local server (--env K=V)
  add [NAME] URL                     Declare a remote one (--header K=V)
  add NAME --http URL | --sse URL    The same, naming the transport
  enable NAME, disable NAME          Switch a server on or off
  remove NAME                        Remove the declaration in effect
  import [SOURCE]                    Copy from claude, claude-desktop, cursor or a file
  auth NAME                          Log in to a remote server

add and import write to your config.toml, or with --project to reasonix.toml.
add --replace changes a server in the file that declares it.`

// UsageError is a mistake on the command line.
type UsageError struct{ error }

func usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

type command struct {
	ctx        context.Context
	out, notes io.Writer
	version    string
	dir        string
	trust      *trust.Store
}

// Run carries out a verb, args[0], with its arguments. Results go to out and
// warnings to notes.
func Run(ctx context.Context, args []string, version string, out, notes io.Writer) error {
	c := &command{ctx: ctx, out: out, notes: notes, version: version, trust: trust.Open(config.Home())}
	flags := pflag.NewFlagSet("mcp", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&c.dir, "dir", ".", "the project's folder")
	err := c.dispatch(flags, args)
	if errors.Is(err, pflag.ErrHelp) {
		_, err = fmt.Fprintln(out, "Usage: reasonix mcp", Usage)
	}
	return err
}

func (c *command) dispatch(flags *pflag.FlagSet, args []string) error {
	switch verb, args := args[0], args[1:]; verb {
	case "list", "ls":
		return c.list(flags, args)
	case "add":
		return c.add(flags, args)
	case "enable", "disable":
		return c.toggle(flags, args, verb == "disable")
	case "remove", "rm":
		return c.remove(flags, args)
	case "import":
		return c.importServers(flags, args)
	case "auth":
		return c.auth(flags, args)
	case "help":
		return pflag.ErrHelp
	default:
		return usagef("mcp has no command %q", verb)
	}
}

func parseFlags(flags *pflag.FlagSet, args []string) error {
	err := flags.Parse(args)
	if err != nil && !errors.Is(err, pflag.ErrHelp) {
		return UsageError{err}
	}
	return err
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
		return nil, usagef("--dir %s is not a folder", c.dir)
	}
	return config.Load(config.Options{Workspace: dir, Accepted: accepted})
}

// named reads a command line that names one server, and finds it.
func (c *command) named(flags *pflag.FlagSet, args []string, load func() (*config.Config, error)) (*config.Config, config.Plugin, error) {
	if err := parseFlags(flags, args); err != nil {
		return nil, config.Plugin{}, err
	} else if flags.NArg() != 1 {
		return nil, config.Plugin{}, usagef("name one server; reasonix mcp list shows them")
	}
	cfg, err := load()
	if err != nil {
		return nil, config.Plugin{}, err
	}
	server, err := find(cfg, flags.Arg(0))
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
