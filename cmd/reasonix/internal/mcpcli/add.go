package mcpcli

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/trust"
	"reasonix/tools/disk/document"
)

func (c *command) add(flags *pflag.FlagSet, args []string) error {
	project := flags.Bool("project", false, "save it in the project's reasonix.toml")
	replace := flags.Bool("replace", false, "replace the server of that name, in the file that declares it")
	server, err := parseServer(flags, args)
	if err != nil {
		return err
	}
	cfg, err := c.declared()
	if err != nil {
		return err
	}
	file := fileFor(cfg, *project)
	if old, err := find(cfg, server.Name); err == nil && (old.Project || !*project) {
		if !*replace {
			return fmt.Errorf("%s already declares %q; choose another name, or pass --replace", old.Source, old.Name)
		}
		file = old.Source
	}
	// The user's servers start in every workspace, where ./server would be
	// somebody else's program.
	if file == fileFor(cfg, false) && strings.HasPrefix(server.Command, ".") && filepath.Base(server.Command) != server.Command {
		server.Command = filepath.Join(cfg.Workspace, server.Command)
	}
	return c.install(file, server)
}

// install saves a server and accepts it, since a person asked for it by name.
func (c *command) install(file string, server config.Plugin) error {
	before, err := c.inEffect()
	if err != nil {
		return err
	}
	if err := config.PutPlugin(file, server); err != nil {
		return err
	}
	fmt.Fprintf(c.out, "Saved %s (%s) in %s\n", document.OneLine(server.Name), summary(server), file)
	after, err := c.inEffect()
	if err != nil {
		return err
	}
	for _, held := range after.Held {
		if held.File == file && held.Key == "plugins" && !slices.Contains(before.Held, held) {
			err = errors.Join(err, c.trust.AcceptFingerprint(held.Fingerprint))
		}
	}
	cfg, loadErr := c.declared()
	if loadErr != nil {
		return loadErr
	}
	if saved, missing := find(cfg, server.Name); missing == nil && saved.Source == file {
		err = errors.Join(err, c.trust.Accept(cfg.Workspace, trust.PluginItem(saved)))
	}
	return err
}

func fileFor(cfg *config.Config, project bool) string {
	if project {
		return filepath.Join(cfg.Workspace, config.ProjectFile)
	}
	return filepath.Join(cfg.Home, config.UserFile)
}

// parseServer reads "[NAME] [URL | [--] COMMAND...]". Our flags may stand
// anywhere before the command; what follows it is the command's own.
func parseServer(flags *pflag.FlagSet, args []string) (server config.Plugin, err error) {
	flags.SetInterspersed(false)
	flags.StringVar(&server.URL, "http", "", "the `URL` of a remote server")
	sse := flags.String("sse", "", "the `URL` of a remote server with the 2024 transport")
	env := flags.StringArrayP("env", "e", nil, "set a variable, as `K=V`")
	headers := flags.StringArrayP("header", "H", nil, "send a header, as `K=V`")
	for len(args) > 0 {
		if err := parseFlags(flags, args); err != nil {
			return server, err
		}
		switch args = flags.Args(); {
		case len(args) == 0:
		case flags.ArgsLenAtDash() < 0 && strings.Contains(args[0], "://"):
			server.URL, args = args[0], args[1:]
		case flags.ArgsLenAtDash() < 0 && server.Name == "":
			server.Name, args = args[0], args[1:]
		default:
			server.Command, server.Args, args = args[0], args[1:], nil
		}
	}
	if given := slices.DeleteFunc([]string{server.Command, server.URL, *sse}, func(s string) bool { return s == "" }); len(given) != 1 {
		return server, usagef("give either a command or one URL, as in: reasonix mcp add NAME -- COMMAND [ARG...]")
	} else if server.Command != "" && len(*headers) > 0 {
		return server, usagef("--header is for remote servers; give a local one --env")
	}
	if *sse != "" {
		server.Type, server.URL = "sse", *sse
	}
	server.Name = cmp.Or(server.Name, guessName(server))
	if server.Env, err = parsePairs("--env", *env); err == nil {
		server.Headers, err = parsePairs("--header", *headers)
	}
	return server, err
}

// parsePairs takes K=V, or K: V as headers are usually written.
func parsePairs(flag string, pairs []string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		at := strings.IndexAny(pair, "=:")
		if at < 1 {
			return nil, usagef("%s takes NAME=VALUE", flag)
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
