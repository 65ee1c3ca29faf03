package config

import (
	"cmp"
	"path/filepath"
	"slices"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/config/internal/bind"
	"reasonix/agent/workspace/config/internal/check"
	"reasonix/agent/workspace/config/internal/place"
	"reasonix/agent/workspace/config/internal/source"
	"reasonix/agent/workspace/config/internal/variable"
	"reasonix/agent/workspace/internal/tomldoc"
	"reasonix/agent/workspace/npm"
	"reasonix/providers/phrase"
)

// maxWarnings bounds the work that a file full of unknown keys can cause.
const maxWarnings = 50

// Options says which files to read.
type Options struct {
	// Home defaults to Home().
	Home string
	// Workspace is the project's folder; empty reads the user's files alone.
	Workspace string
	// Accepted reports whether a person has accepted a Held.Fingerprint. Nil
	// accepts nothing.
	Accepted func(fingerprint string) bool
	// Dropped is told the guards that the project's file has, and returns those
	// that an agent took out of it. They stay in effect, and their loss is held.
	Dropped func(file string, present []Guard) []Guard
}

// loader builds one Config.
type loader struct {
	*Config
	accepted      func(string) bool
	dropped       func(string, []Guard) []Guard
	projectGuards []Guard
}

// layer is what one TOML file sets, checked and expanded.
type layer struct {
	*source.File
	values *Config
	// given are the keys of values that the file sets.
	given     []tomldoc.Path
	providers []any
}

// Load reads the settings. A file that does not exist sets nothing. A bad value
// is reported as an *Error, and every error is refusal.Invalid.
func Load(opts Options) (*Config, error) {
	l := newLoader(opts)
	user, err := source.Read(filepath.Join(l.Home, UserFile), false)
	if err != nil {
		return nil, refusal.Invalid.Mark(err)
	}
	if err := l.readSwitches(); err != nil {
		return nil, err
	}
	if bad := l.applyUser(user); bad != nil {
		return nil, user.Locate(bad)
	}
	if err := l.loadProject(); err != nil {
		return nil, refusal.Invalid.Mark(err)
	}
	l.keepGuards()
	l.finish()
	return l.Config, nil
}

func newLoader(opts Options) *loader {
	l := &loader{Config: defaults(), accepted: opts.Accepted, dropped: opts.Dropped}
	l.Home = place.Absolute(cmp.Or(opts.Home, Home()), "")
	if opts.Workspace != "" {
		l.Workspace = place.Absolute(opts.Workspace, "")
	}
	l.env = variable.Environment{Home: l.readEnv(filepath.Join(l.Home, EnvFile)), Secret: map[string]bool{}}
	for name := range l.env.Home {
		l.env.KeepSecret(name)
	}
	return l
}

func (l *loader) applyUser(f *source.File) *bind.Error {
	user, bad := l.readLayer(f)
	if bad != nil {
		return bad
	}
	for _, path := range user.given {
		l.adopt(user, path)
	}
	l.Plugins, l.Remotes = user.values.Plugins, user.values.Remotes
	if l.Providers, bad = l.readProviders(user); bad != nil {
		return bad
	}
	if len(l.Providers) == 0 {
		l.Providers = []Provider{Vendors()[0].Provider}
	}
	l.userProviders = slices.Clone(l.Providers)
	l.noteSecrets()
	return nil
}

func (l *loader) readLayer(f *source.File) (*layer, *bind.Error) {
	y := &layer{File: f, values: defaults()}
	bad := check.Astray(f.Tree, nil, "permissions.deny", "permissions.ask", "sandbox.forbid_read")
	if bad != nil {
		return nil, bad
	}
	if y.providers, bad = f.Entries("providers"); bad != nil {
		return nil, bad
	}
	if y.values.Remotes, bad = l.readRemotes(f); bad != nil {
		return nil, bad
	}
	l.aboutServers(func() { y.values.Plugins = l.readPlugins(f) })
	npm.Settings(f.Tree, func(path tomldoc.Path, note phrase.Phrase) { l.warnAt(f, problem(path, note)) })
	if y.given, bad = l.bind(f, y.values, f.Tree, nil); bad != nil {
		return nil, bad
	}
	l.checkNames(y)
	return y, cmp.Or(l.expandSettings(y), y.values.normalize())
}

// bind fills target from a table of f, and warns of the keys left over.
func (l *loader) bind(f *source.File, target, table any, at tomldoc.Path) ([]tomldoc.Path, *bind.Error) {
	result, bad := bind.Into(target, table, at)
	for _, path := range result.Unknown[:min(len(result.Unknown), source.MaxEntries)] {
		if note, known := npm.Unread(path); !known {
			l.warnAt(f, problem(path, phrase.New("is an unknown key and is ignored; check its spelling and section against docs/configuration.md")))
		} else if !note.IsZero() {
			l.warnAt(f, problem(path, note))
		}
	}
	return result.Given, bad
}

// adopt puts one of a layer's values into effect.
func (l *loader) adopt(y *layer, path tomldoc.Path) {
	bind.Field(l.Config, path).Set(bind.Field(y.values, path))
	l.sources[path.String()] = y.File
}

func (l *loader) readRemotes(f *source.File) ([]Remote, *bind.Error) {
	entries, bad := f.Entries("remotes")
	var remotes []Remote
	for i, entry := range entries {
		at, r := source.EntryPath("remotes", i), Remote{Source: f.Path}
		if _, bad := l.bind(f, &r, entry, at); bad != nil {
			return nil, bad
		}
		taken := slices.ContainsFunc(remotes, func(other Remote) bool { return other.Name == r.Name })
		if bad := cmp.Or(check.Name(at, r.Name, taken), check.URL(at.With("url"), r.URL), check.Variable(at.With("token_env"), r.TokenEnv)); bad != nil {
			return nil, bad
		}
		remotes = append(remotes, r)
	}
	return remotes, bad
}

func (l *loader) finish() {
	l.noteSecrets()
	l.orderRatios()
	l.aboutServers(l.applyActivation)
	l.aboutServers(l.expandPlugins)
}

func (l *loader) noteSecrets() {
	l.env.KeepSecret(l.Tools.WebSearch.APIKeyEnv)
	for _, r := range l.Remotes {
		l.env.KeepSecret(r.TokenEnv)
	}
	for _, p := range l.Providers {
		l.env.KeepSecret(p.APIKeyEnv)
		for _, value := range p.Headers {
			fromProject := func(name string) bool { return p.project && l.env.User(name) == "" }
			l.env.KeepSecret(slices.DeleteFunc(variable.References(value), fromProject)...)
		}
	}
}

// orderRatios moves the outer ratios out of the way of compact_ratio, which is
// often the only one set.
func (l *loader) orderRatios() {
	a := &l.Agent
	moved := func(key string, to float64) float64 {
		if f := l.sources[key]; f != nil {
			l.warnAt(f, problem(keyPath(key), phrase.New("is on the wrong side of compact_ratio (%g), so %.2g is used", a.CompactRatio, to)))
		}
		return to
	}
	if a.ToolResultSnipRatio > a.CompactRatio {
		a.ToolResultSnipRatio = moved("agent.tool_result_snip_ratio", a.CompactRatio*0.75)
	}
	if a.CompactForceRatio < a.CompactRatio {
		a.CompactForceRatio = moved("agent.compact_force_ratio", a.CompactRatio)
	}
}

func (l *loader) warn(warning phrase.Phrase) {
	if warning = check.Printable(warning); len(l.Warnings) < maxWarnings && !slices.ContainsFunc(l.Warnings, warning.Equal) {
		l.Warnings = append(l.Warnings, warning)
	}
}

// aboutServers runs a step whose warnings concern MCP servers.
func (l *loader) aboutServers(step func()) {
	before := len(l.Warnings)
	step()
	l.ServerWarnings = append(l.ServerWarnings, l.Warnings[before:]...)
}

func (l *loader) warnAt(f *source.File, bad *bind.Error) {
	if len(l.Warnings) < maxWarnings {
		l.warn(f.Locate(bad).Phrase())
	}
}
