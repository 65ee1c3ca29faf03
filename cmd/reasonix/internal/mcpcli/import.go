package mcpcli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"reasonix/agent/settings"
	"reasonix/agent/workspace/config"
	"reasonix/cmd/reasonix/internal/cmdline"
	"reasonix/tools/disk/document"
)

// origin is a place where another program keeps its servers.
type origin struct {
	program string
	file    string
	within  []string // the keys that lead to mcpServers
}

// knownOrigins lists only files outside the project: what is imported counts as
// accepted, and the agent can write inside it.
func knownOrigins(workspace string) []origin {
	home, _ := os.UserHomeDir()
	settings, _ := os.UserConfigDir()
	claude := filepath.Join(home, ".claude.json")
	return slices.DeleteFunc([]origin{
		{"claude", claude, []string{"projects", filepath.ToSlash(workspace)}},
		{"claude", claude, nil},
		{"claude-desktop", filepath.Join(settings, "Claude", "claude_desktop_config.json"), nil},
		{"cursor", filepath.Join(home, ".cursor", "mcp.json"), nil},
	}, func(o origin) bool { return !filepath.IsAbs(o.file) })
}

func (c *command) importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "import [SOURCE]", Short: "Copy servers from claude, claude-desktop, cursor or a file", Args: cmdline.Takes(cobra.MaximumNArgs(1)),
	}
	project := cmd.Flags().Bool("project", false, "save them in the project's reasonix.toml")
	cmd.RunE = func(*cobra.Command, []string) error { return c.importServers(cmd.Flags().Arg(0), *project) }
	return cmd
}

func (c *command) importServers(from string, project bool) error {
	cfg, err := c.workspace.Declared()
	if err != nil {
		return err
	}
	origins := knownOrigins(cfg.Workspace)
	if from != "" {
		origins = slices.DeleteFunc(origins, func(o origin) bool { return o.program != strings.TrimSuffix(from, "-code") })
		if len(origins) == 0 {
			if _, err := os.Stat(from); err != nil {
				return fmt.Errorf("%w; import takes claude, claude-desktop, cursor or a file", err)
			}
			origins = []origin{{file: from}}
		}
	}

	servers, problems := readOrigins(origins)
	cursorVariables := strings.NewReplacer("${env:", "${", "${userHome}", "${HOME}")
	for _, server := range servers {
		if old, err := c.declared(server.Name); err == nil {
			fmt.Fprintf(c.out, "Skipped %s, which %s already declares\n", document.OneLine(old.Name), old.Source)
			continue
		}
		problems = errors.Join(problems, c.install(settings.File(c.workspace, project), server.Rewrite(cursorVariables.Replace)))
	}
	return problems
}

// readOrigins returns what it can read, and keeps the first of each name.
func readOrigins(origins []origin) (servers []config.Plugin, problems error) {
	var files []string
	for _, o := range origins {
		found, skipped, err := config.ReadMCPFile(o.file, o.within...)
		if !errors.Is(err, config.ErrNoServers) && !slices.Contains(files, o.file) {
			skipped = append(skipped, err)
		}
		problems, files = errors.Join(append(skipped, problems)...), append(files, o.file)
		for _, server := range found {
			if !slices.ContainsFunc(servers, func(other config.Plugin) bool { return other.Name == server.Name }) {
				servers = append(servers, server)
			}
		}
	}
	if len(servers) == 0 && problems == nil {
		problems = fmt.Errorf(`found no "mcpServers" in %s`, strings.Join(slices.Compact(files), " or "))
	}
	return servers, problems
}
