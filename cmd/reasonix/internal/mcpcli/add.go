package mcpcli

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"reasonix/agent/settings"
	"reasonix/agent/workspace/config"
	"reasonix/cmd/reasonix/internal/cmdline"
	"reasonix/tools/disk/document"
)

func (c *command) addCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "add [NAME] (URL | -- COMMAND [ARG...])", Short: "Declare a remote server, or a local one"}
	project := cmd.Flags().Bool("project", false, "save it in the project's reasonix.toml, not in your config.toml")
	replace := cmd.Flags().Bool("replace", false, "replace the server of that name, in the file that declares it")
	given := newServerFlags(cmd.Flags())
	cmd.RunE = func(*cobra.Command, []string) error {
		server, err := given.parse(cmd)
		if err != nil {
			return err
		}
		return c.add(server, *project, *replace)
	}
	return cmd
}

func (c *command) add(server config.Plugin, project, replace bool) error {
	if err := settings.CheckProjectFiles(c.workspace); project && err != nil {
		return err
	}
	file := settings.File(c.workspace, project)
	if old, err := c.declared(server.Name); err == nil && (old.Project || !project) {
		if !replace {
			return fmt.Errorf("%s already declares %q; choose another name, or pass --replace", old.Source, old.Name)
		}
		file = old.Source
	}
	// The user's servers start in every workspace, where ./server would be
	// somebody else's program.
	if file == settings.File(c.workspace, false) && strings.HasPrefix(server.Command, ".") && filepath.Base(server.Command) != server.Command {
		server.Command = filepath.Join(c.workspace.Dir, server.Command)
	}
	return c.install(file, server)
}

// install saves a server and accepts it, since a person asked for it by name.
func (c *command) install(file string, server config.Plugin) error {
	if err := settings.PutServer(c.ctx, c.workspace, file, server); err != nil {
		return err
	}
	fmt.Fprintf(c.out, "Saved %s (%s) in %s\n", document.OneLine(server.Name), summary(server), file)
	return nil
}

// serverFlags describe a server, together with the arguments.
type serverFlags struct {
	http, sse    string
	env, headers []string
}

func newServerFlags(flags *pflag.FlagSet) *serverFlags {
	f := &serverFlags{}
	flags.SetInterspersed(false)
	flags.StringVar(&f.http, "http", "", "the `URL` of a remote server")
	flags.StringVar(&f.sse, "sse", "", "the `URL` of a remote server with the 2024 transport")
	flags.StringArrayVarP(&f.env, "env", "e", nil, "set a variable, as `K=V`")
	flags.StringArrayVarP(&f.headers, "header", "H", nil, "send a header, as `K=V`")
	return f
}

// parse reads "[NAME] [URL | [--] COMMAND...]". Our flags may stand anywhere before
// the command and what follows it is the command's own, so the flags are parsed up
// to each argument in turn.
func (f *serverFlags) parse(cmd *cobra.Command) (server config.Plugin, err error) {
	for flags := cmd.Flags(); flags.NArg() > 0 && server.Command == ""; {
		rest := flags.Args()[1:]
		switch word := flags.Arg(0); {
		case flags.ArgsLenAtDash() < 0 && strings.Contains(word, "://"):
			f.http = word
		case flags.ArgsLenAtDash() < 0 && server.Name == "":
			server.Name = word
		default:
			server.Command, server.Args, rest = word, rest, nil
		}
		if err := flags.Parse(rest); err != nil {
			return server, cmdline.FlagError(cmd, err)
		} else if flags.Changed("help") {
			return server, pflag.ErrHelp
		}
	}
	server.URL = f.http
	if given := slices.DeleteFunc([]string{server.Command, server.URL, f.sse}, func(s string) bool { return s == "" }); len(given) != 1 {
		return server, cmdline.Usagef("give either a command or one URL, as in: reasonix mcp add NAME -- COMMAND [ARG...]")
	} else if server.Command != "" && len(f.headers) > 0 {
		return server, cmdline.Usagef("--header is for remote servers; give a local one --env")
	}
	if f.sse != "" {
		server.Type, server.URL = "sse", f.sse
	}
	server.Name = cmp.Or(server.Name, guessName(server))
	if server.Env, err = parsePairs("--env", f.env); err == nil {
		server.Headers, err = parsePairs("--header", f.headers)
	}
	return server, err
}

// parsePairs takes K=V, or K: V as headers are usually written.
func parsePairs(flag string, pairs []string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		at := strings.IndexAny(pair, "=:")
		if at < 1 {
			return nil, cmdline.Usagef("%s takes NAME=VALUE", flag)
		}
		values[strings.TrimSpace(pair[:at])] = strings.TrimSpace(pair[at+1:])
	}
	return values, nil
}

// guessName names a server for its site, or for the package or script it runs.
func guessName(server config.Plugin) string {
	if address, err := url.Parse(server.URL); err == nil && address.Host != "" {
		host := address.Hostname()
		if strings.Trim(host, "0123456789.:") == "" {
			return "local"
		}
		labels := strings.Split(host, ".")
		return labels[max(0, len(labels)-2)]
	}
	launchers := []string{"npx", "bunx", "pnpm", "dlx", "uvx", "uv", "pipx", "run", "node", "deno", "python", "python3"}
	for _, word := range append([]string{server.Command}, server.Args...) {
		name, _, _ := strings.Cut(path.Base(filepath.ToSlash(word)), "@")
		if name = strings.TrimSuffix(name, path.Ext(name)); name != "" && name[0] != '-' && !slices.Contains(launchers, name) {
			return name
		}
	}
	return ""
}
