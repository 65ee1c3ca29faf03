// Package config reads and edits Reasonix's settings: the built-in defaults,
// then the user's config.toml, then the project's reasonix.toml and .mcp.json.
//
// A project's files may have been written by a stranger or by the agent, so
// whatever in them would loosen the user's settings is held back until a person
// accepts it.
package config

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"reasonix/agent/workspace/config/internal/place"
	"reasonix/agent/workspace/config/internal/source"
	"reasonix/agent/workspace/config/internal/variable"
	"reasonix/providers/phrase"
	"reasonix/tools/egress"
	"reasonix/tools/web"
)

// The names of the files, the first in the home and the next two in a project.
// Both places may have an EnvFile.
const (
	UserFile    = "config.toml"
	ProjectFile = "reasonix.toml"
	MCPFile     = ".mcp.json"
	EnvFile     = ".env"
)

// Config is the settings in effect for one workspace. Paths in it are absolute
// and variables are expanded, except where a field says otherwise.
type Config struct {
	// DefaultModel is in any form that ResolveModel takes.
	DefaultModel string `toml:"default_model"`
	// Language is that of the page: "en", "zh", or empty to follow the browser.
	Language    string      `toml:"language"`
	Agent       Agent       `toml:"agent"`
	Spending    Spending    `toml:"spending"`
	Tools       Tools       `toml:"tools"`
	Permissions Permissions `toml:"permissions"`
	Sandbox     Sandbox     `toml:"sandbox"`
	Skills      Skills      `toml:"skills"`
	Worktree    Worktree    `toml:"worktree"`
	Serve       Serve       `toml:"serve"`
	Checkpoints Checkpoints `toml:"checkpoints"`
	Trust       Trust       `toml:"trust"`
	Update      Update      `toml:"update"`

	// Providers is never empty: DeepSeek stands in when no file has one.
	Providers []Provider
	// Plugins are the MCP servers, disabled ones included, in order of name.
	Plugins []Plugin
	Remotes []Remote

	// Home and Workspace are the folders that were read.
	Home, Workspace string
	// Warnings describe what was skipped, each with its file. They do not
	// repeat Held. ServerWarnings are those of them that concern MCP servers.
	Warnings, ServerWarnings []phrase.Phrase
	// Held is what the project asks for and nobody has accepted.
	Held []Held
	// ProjectHeld is set while Trust.AskFirst keeps all of the project's files
	// out of use. Its hooks, skills, commands and instructions must wait too.
	ProjectHeld bool
	// WebOff is set when the environment takes the web tools away.
	WebOff bool

	env     variable.Environment
	sources map[string]*source.File
	// userProviders are the providers as they were before the project's.
	userProviders []Provider
}

// Home returns the folder of the user's settings, keys and conversations.
func Home() string {
	if home := os.Getenv("REASONIX_HOME"); home != "" {
		return place.Absolute(home, "")
	}
	if dir, err := os.UserConfigDir(); err == nil && runtime.GOOS == "windows" {
		return filepath.Join(dir, "reasonix")
	}
	return place.Absolute("~/.reasonix", "")
}

// Source returns the file that last set a key such as "agent.max_steps", or ""
// for a default. Providers, plugins and remotes carry their own Source.
func (c *Config) Source(key string) string {
	if f := c.sources[key]; f != nil {
		return f.Path
	}
	return ""
}

// Key returns a secret by the name of its variable: from the process
// environment, or else from the home's .env, and never from the project's.
func (c *Config) Key(name string) string { return c.env.User(name) }

// Web returns the options of the web tools.
func (c *Config) Web() web.Options {
	search := c.Tools.WebSearch
	return web.Options{Offline: !c.Sandbox.Online(), Allowed: egress.ListOf(c.Sandbox.AllowHosts...), Engine: search.Engine, Endpoint: search.Endpoint, Key: c.Key(search.APIKeyEnv)}
}

// SecretEnv names, in order, the variables that commands, hooks and MCP servers
// must not inherit.
func (c *Config) SecretEnv() []string { return slices.Sorted(maps.Keys(c.env.Secret)) }
