package config

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/workspace/config/internal/bind"
	"reasonix/agent/workspace/config/internal/check"
	"reasonix/agent/workspace/config/internal/place"
	"reasonix/agent/workspace/config/internal/source"
	"reasonix/agent/workspace/config/internal/variable"
	"reasonix/agent/workspace/internal/tomldoc"
	"reasonix/agent/workspace/npm"
	"reasonix/mcp"
	"reasonix/providers/phrase"
	"reasonix/tools/secret"
)

// Plugin is an MCP server, from [[plugins]] or from .mcp.json.
type Plugin struct {
	Name string `toml:"name" json:"-"`
	// Type is "stdio", "http" or "sse". A file may leave it out.
	Type    string            `toml:"type,omitempty" json:"type,omitempty"`
	Command string            `toml:"command,omitempty" json:"command,omitempty"`
	Args    []string          `toml:"args,omitempty" json:"args,omitempty"`
	Env     map[string]string `toml:"env,omitempty" json:"env,omitempty"`
	// Cwd is the folder that the program starts in, from the workspace.
	Cwd     string            `toml:"cwd,omitempty" json:"cwd,omitempty"`
	URL     string            `toml:"url,omitempty" json:"url,omitempty"`
	Headers map[string]string `toml:"headers,omitempty" json:"headers,omitempty"`
	// HeadersHelper is a shell command that prints more headers as JSON.
	HeadersHelper string `toml:"headers_helper,omitempty" json:"headersHelper,omitempty"`
	OAuth         OAuth  `toml:"oauth,omitempty" json:"oauth,omitzero"`
	Disabled      bool   `toml:"disabled,omitempty" json:"disabled,omitempty"`
	// EnabledTools, unless empty, are the only ones of its tools to offer, less DisabledTools.
	EnabledTools  []string `toml:"enabled_tools,omitempty" json:"enabledTools,omitempty"`
	DisabledTools []string `toml:"disabled_tools,omitempty" json:"disabledTools,omitempty"`
	// The timeouts are zero where those of Tools apply.
	StartupTimeoutSeconds int            `toml:"startup_timeout_seconds,omitempty" json:"startup_timeout_seconds,omitempty"`
	CallTimeoutSeconds    int            `toml:"call_timeout_seconds,omitempty" json:"call_timeout_seconds,omitempty"`
	ToolTimeoutSeconds    map[string]int `toml:"tool_timeout_seconds,omitempty" json:"tool_timeout_seconds,omitempty"`

	// Source is the file that declares it, and Project whether that is the
	// project's.
	Source  string `toml:"-" json:"-"`
	Project bool   `toml:"-" json:"-"`
	// Raw is the entry with its variables unexpanded, for showing and editing.
	Raw *Plugin `toml:"-" json:"-"`
	// Public is the entry expanded without the user's secrets.
	Public *Plugin `toml:"-" json:"-"`
	// EnvSource is the project's .env if a variable was looked up there, or empty.
	EnvSource string `toml:"-" json:"-"`

	// switchedOff is set if npm.ActivationFile says so, and statesDisabled if the
	// entry has the key disabled.
	switchedOff, statesDisabled bool
}

// OAuth identifies Reasonix to a server that does not register clients itself.
type OAuth struct {
	ClientID     string   `toml:"client_id,omitempty" json:"clientId,omitempty"`
	ClientSecret string   `toml:"client_secret,omitempty" json:"clientSecret,omitempty"`
	Scopes       []string `toml:"scopes,omitempty" json:"scopes,omitempty"`
	CallbackPort int      `toml:"callback_port,omitempty" json:"callbackPort,omitempty" max:"65535"`
}

// Server is p as an mcp.Manager takes it. general has the timeouts that p leaves out.
func (p Plugin) Server(general Tools) mcp.Server {
	return mcp.Server{
		Name: p.Name, Type: p.Type, Command: p.Command, Args: p.Args, Env: p.Env, Dir: p.Cwd, URL: p.URL, Headers: p.Headers, HeadersHelper: p.HeadersHelper,
		OAuth:                 mcp.OAuth{ClientID: p.OAuth.ClientID, ClientSecret: p.OAuth.ClientSecret, Scopes: p.OAuth.Scopes},
		StartupTimeoutSeconds: cmp.Or(p.StartupTimeoutSeconds, general.MCPStartupTimeoutSeconds),
		CallTimeoutSeconds:    cmp.Or(p.CallTimeoutSeconds, general.MCPCallTimeoutSeconds),
		ToolTimeoutSeconds:    p.ToolTimeoutSeconds, Disabled: p.Disabled, Source: p.Source, EnvSource: p.EnvSource,
		EnabledTools: p.EnabledTools, DisabledTools: p.DisabledTools,
	}
}

func (l *loader) readPlugins(f *source.File) []Plugin {
	entries, bad := f.Entries("plugins")
	if bad != nil {
		l.warnAt(f, bad)
	}
	var list []Plugin
	for i, entry := range entries {
		at, p := source.EntryPath("plugins", i), Plugin{Source: f.Path, Project: f.Project}
		autoStart := p.adapt(entry)
		_, bad := l.bind(f, &p, entry, at)
		p.Disabled = p.Disabled || !autoStart
		taken := slices.ContainsFunc(list, func(other Plugin) bool { return other.Name == p.Name })
		if bad = cmp.Or(bad, check.Name(at, p.Name, taken), p.normalize(at)); bad != nil {
			l.warnAt(f, problem(bad.Path, phrase.New("%s (this MCP server is skipped)", bad.Problem)))
			continue
		}
		list = append(list, p)
	}
	return list
}

// adapt takes in other programs' spellings in the entry that p is about to be filled
// from, and reports whether they leave the server switched on.
func (p *Plugin) adapt(entry any) (on bool) {
	table, _ := entry.(bind.Table)
	p.statesDisabled = table[tomldoc.Spelling(table, "disabled")] != nil
	if oauth, ok := table["oauth"].(bind.Table); ok {
		if scopes, ok := oauth["scopes"].(string); ok {
			var list []any
			for _, scope := range strings.Fields(scopes) {
				list = append(list, scope)
			}
			oauth["scopes"] = list
		}
	}
	for theirs, ours := range map[string]string{"excludeTools": "disabled_tools", "includeTools": "enabled_tools"} {
		if list := tomldoc.Take(table, theirs); list != nil {
			table[tomldoc.Spelling(table, ours)] = list
		}
	}
	return npm.TakeSwitches(table)
}

func (p *Plugin) normalize(at tomldoc.Path) *bind.Error {
	switch {
	case p.Type == "" && p.Command == "" && p.URL != "", tomldoc.SameKey(p.Type, "streamable-http"):
		p.Type = "http"
	default:
		p.Type = strings.ToLower(cmp.Or(p.Type, "stdio"))
	}
	switch {
	case !slices.Contains([]string{"stdio", "http", "sse"}, p.Type):
		return problem(at.With("type"), phrase.New("must be one of %s", `"stdio", "http", "sse"`))
	// A name alone, switched off, keeps the user's server of that name out of a project.
	case p.Type == "stdio" && p.Command == "" && !p.Disabled:
		return problem(at.With("command"), phrase.New("is missing; give the program to run, or a url"))
	case p.Type != "stdio" && len(variable.References(p.URL)) == 0:
		return check.URL(at.With("url"), p.URL)
	}
	return nil
}

// Rewrite returns a copy of p with change applied wherever variables may stand.
func (p Plugin) Rewrite(change func(string) string) Plugin {
	p.Args, p.Env, p.Headers = slices.Clone(p.Args), maps.Clone(p.Env), maps.Clone(p.Headers)
	for _, text := range []*string{&p.Command, &p.Cwd, &p.URL, &p.OAuth.ClientID, &p.OAuth.ClientSecret} {
		*text = change(*text)
	}
	for i, arg := range p.Args {
		p.Args[i] = change(arg)
	}
	for _, values := range []map[string]string{p.Env, p.Headers} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			values[name] = change(values[name])
		}
	}
	return p
}

// applyActivation lets an entry's own disabled outrank the npm package's switch.
func (l *loader) applyActivation() {
	if len(l.Plugins) == 0 {
		return
	}
	path := filepath.Join(l.Home, npm.ActivationFile)
	text, unread := source.ReadText(path, source.MaxSize)
	activation, err := npm.ParseActivation(text)
	if err = cmp.Or(unread, err); err != nil {
		l.warn(phrase.New("%s: %v; it switches no MCP server off until you mend or remove it", path, err))
	}
	for i := range l.Plugins {
		p, switched := &l.Plugins[i], false
		if p.switchedOff, switched = activation.Switched(l.Workspace, p.Source, p.Name); switched && !p.statesDisabled {
			p.Disabled = p.switchedOff
		}
	}
}

func (l *loader) expandPlugins() {
	for i, raw := range l.Plugins {
		envSource := ""
		lookup := func(name string) string {
			if value := variable.OfEditor(name, cmp.Or(l.Workspace, ".")); value != "" {
				return value
			}
			if l.env.User(name) == "" && l.env.Project != nil {
				envSource = filepath.Join(l.Workspace, EnvFile)
			}
			return l.env.All(name)
		}
		p, unset := l.expandPlugin(raw, lookup)
		for _, name := range unset {
			if !raw.Disabled {
				l.warn(phrase.New("%s: MCP server %q uses ${%s}, which is not set; set it in the environment or a .env file", raw.Source, raw.Name, name))
			}
		}
		p.Raw, p.EnvSource = &raw, envSource
		public, _ := l.expandPlugin(raw, func(name string) string {
			if l.env.Secret[name] {
				return ""
			} else if value := l.env.User(name); value != "" && variable.OfEditor(name, ".") == "" {
				// As a command would inherit it.
				return strings.TrimPrefix(strings.Join(secret.New(nil).Withhold([]string{name + "=" + value}, nil), ""), name+"=")
			}
			return lookup(name)
		})
		p.Public = &public
		l.Plugins[i] = p
	}
	l.Plugins = slices.DeleteFunc(l.Plugins, func(p Plugin) bool { return !l.maySendSecrets(p) })
	slices.SortFunc(l.Plugins, func(a, b Plugin) int { return strings.Compare(a.Name, b.Name) })
}

func (l *loader) expandPlugin(raw Plugin, lookup func(string) string) (p Plugin, unset []string) {
	p = raw.splitCommand(l.Workspace, lookup).Rewrite(func(text string) string {
		text, missing := variable.Expand(text, lookup)
		unset = append(unset, missing[:min(1, len(missing))]...)
		return text
	})
	if strings.HasPrefix(p.Command, "~/") {
		p.Command = place.Absolute(p.Command, "")
	}
	if p.Cwd != "" {
		p.Cwd = place.Absolute(p.Cwd, l.Workspace)
	}
	return p, unset
}
