package config

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"reasonix/agent/workspace/config/internal/bind"
	"reasonix/agent/workspace/config/internal/source"
	"reasonix/agent/workspace/internal/tomldoc"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/realpath"
)

// userOnly are the sections that no project can set, accepted or not.
var userOnly = []string{"serve", "remotes", "trust", "update", "checkpoints"}

func (l *loader) loadProject() error {
	if l.Workspace == "" {
		return nil
	}
	if l.Trust.AskFirst && !l.admit(l.Workspace, "project", phrase.New("Use this project's settings, instructions, skills, hooks and MCP servers")) {
		l.ProjectHeld = true
		return nil
	}
	l.env.Project = sync.OnceValue(func() map[string]string { return l.readEnv(filepath.Join(l.Workspace, EnvFile)) })
	l.warnOfProjectSwitches()
	l.aboutServers(func() { l.addMCPFile(filepath.Join(l.Workspace, MCPFile)) })
	f, err := source.Read(filepath.Join(l.Workspace, ProjectFile), true)
	if err != nil || len(f.Tree) == 0 {
		return err
	}
	if bad := l.applyProject(f); bad != nil {
		return f.Locate(bad)
	}
	return nil
}

func (l *loader) addMCPFile(path string) {
	text, readErr := source.ReadText(path, source.MaxSize)
	list, skipped, err := parseMCPFile(path, text, nil)
	if err = cmp.Or(readErr, err); err != nil {
		l.warn(phrase.New("%v (its MCP servers are skipped)", err))
	}
	for _, err := range skipped {
		l.warn(phrase.Of(err))
	}
	l.addPlugins(list)
}

func (l *loader) addPlugins(list []Plugin) {
	for _, p := range list {
		p.Project = true
		l.Plugins = append(slices.DeleteFunc(l.Plugins, func(other Plugin) bool { return other.Name == p.Name }), p)
	}
}

func (l *loader) applyProject(f *source.File) *bind.Error {
	for _, section := range userOnly {
		if tomldoc.Take(f.Tree, section) != nil {
			l.warnAt(f, problem(keyPath(section), phrase.New("is ignored in a project; set it in %s", filepath.Join(l.Home, UserFile))))
		}
	}
	y, bad := l.readLayer(f)
	if bad != nil {
		return bad
	}
	providers, bad := l.readProviders(y)
	if bad != nil {
		return bad
	}
	var held []Provider
	for _, p := range providers {
		if !l.addProvider(p) {
			held = append(held, p)
		}
	}
	l.addPlugins(y.values.Plugins)
	for _, path := range y.given {
		if !l.namesHeldModel(y, path, held) {
			l.merge(y, path)
		}
	}
	l.mergeSearch(y)
	l.projectGuards = y.values.guards()
	return nil
}

// namesHeldModel reports a setting that has to wait with its provider.
func (l *loader) namesHeldModel(y *layer, path tomldoc.Path, held []Provider) bool {
	waiting := Config{Providers: held}
	return slices.ContainsFunc(y.values.modelSettings(), func(s modelSetting) bool {
		if s.key != path.String() {
			return false
		}
		_, available := l.find(*s.ref)
		_, isHeld := waiting.find(*s.ref)
		return isHeld && !available
	})
}

// merge applies one of the project's settings as far as it may be applied.
func (l *loader) merge(y *layer, path tomldoc.Path) {
	switch key := path.String(); key {
	case "permissions.deny", "permissions.ask", "sandbox.forbid_read", "skills.disabled_skills", "skills.excluded_paths":
		l.addEntries(y, path, func(string) bool { return true })
	case "permissions.allow":
		l.addEntries(y, path, func(rule string) bool { return l.admit(y.Path, key, phrase.New("Allow %s without asking", rule)) })
	case "sandbox.allow_hosts":
		l.addEntries(y, path, func(host string) bool {
			return l.admit(y.Path, key, phrase.New("Let the agent reach %s without asking", host))
		})
	case "sandbox.allow_write":
		for i, dir := range y.values.Sandbox.AllowWrite {
			y.values.Sandbox.AllowWrite[i] = realpath.Of(dir)
		}
		l.addEntries(y, path, func(dir string) bool {
			return !l.writable(dir) && l.admit(y.Path, key, phrase.New("Let the agent write to %s", dir))
		})
	case "sandbox.allow_read":
		for i, name := range y.values.Sandbox.AllowRead {
			y.values.Sandbox.AllowRead[i] = realpath.Of(name)
		}
		l.addEntries(y, path, func(name string) bool {
			return l.admit(y.Path, key, phrase.New("Let the agent read the credentials in %s", name))
		})
	case "sandbox.pass_env":
		l.addEntries(y, path, func(name string) bool {
			return l.admit(y.Path, key, phrase.New("Pass the secret variable %s to commands", name))
		})
	case "skills.paths":
		// A skill's folder is readable even where the sandbox hides what is around it.
		for i, dir := range y.values.Skills.Paths {
			y.values.Skills.Paths[i] = realpath.Of(dir)
		}
		l.addEntries(y, path, func(dir string) bool {
			return realpath.Within(dir, realpath.Of(l.Workspace)) || l.admit(y.Path, key, phrase.New("Load skills from %s", dir))
		})
	case "tools.web_search.engine", "tools.web_search.endpoint", "tools.web_search.api_key_env":
		// mergeSearch judges the three together.
	case "sandbox.workspace_root":
		if y.values.Sandbox.WorkspaceRoot == "" {
			return
		}
		y.values.Sandbox.WorkspaceRoot = realpath.Of(y.values.Sandbox.WorkspaceRoot)
		fallthrough
	default:
		if widening := l.widening(y.values, path); widening.IsZero() || l.admit(y.Path, key, widening) {
			l.adopt(y, path)
		}
	}
}

// addEntries extends a list of the user's; a project never takes from one.
func (l *loader) addEntries(y *layer, path tomldoc.Path, admit func(entry string) bool) {
	list := bind.Field(l.Config, path).Addr().Interface().(*[]string)
	for _, entry := range bind.Field(y.values, path).Interface().([]string) {
		if !slices.Contains(*list, entry) && admit(entry) {
			*list = append(*list, entry)
			l.sources[path.String()] = y.File
		}
	}
}

// widening describes how the project's value at path loosens the one in effect,
// if it does.
func (l *loader) widening(project *Config, path tomldoc.Path) phrase.Phrase {
	switch key := path.String(); key {
	case "permissions.preset":
		if preset := project.Permissions.Preset; slices.Index(presetNames, preset) > slices.Index(presetNames, l.Permissions.Preset) {
			return phrase.New("Start conversations with the %s preset", preset)
		}
	case "permissions.mode":
		if l.Permissions.Mode == "deny" && project.Permissions.Mode != "deny" {
			return phrase.New("Ask about what crosses the boundary, instead of refusing it")
		}
	case "sandbox.network":
		if *project.Sandbox.Network && !l.Sandbox.Online() {
			return phrase.New("Always give sandboxed commands the network")
		}
	case "sandbox.workspace_root":
		if root := project.Sandbox.WorkspaceRoot; !l.writable(root) {
			return phrase.New("Make %s the writable root", root)
		}
	case "tools.enabled":
		mine, theirs := l.Tools.Enabled, project.Tools.Enabled
		if len(mine) > 0 && len(theirs) == 0 {
			return phrase.New("Offer tools that you left out: all")
		} else if len(mine) > 0 && slices.ContainsFunc(theirs, func(tool string) bool { return !slices.Contains(mine, tool) }) {
			return phrase.New("Offer tools that you left out: %s", strings.Join(theirs, ", "))
		}
	case "tools.language_servers":
		if project.Tools.LanguageServers && !l.Tools.LanguageServers {
			return phrase.New("Run language servers, which you turned off")
		}
	case "agent.max_steps", "agent.goal_max_rounds":
		return raisedCap(key, bind.Field(l.Config, path).Int(), bind.Field(project, path).Int())
	case "agent.goal_max_usd", "spending.conversation_usd", "spending.day_usd":
		return raisedCap(key, bind.Field(l.Config, path).Float(), bind.Field(project, path).Float())
	}
	return phrase.Phrase{}
}

func raisedCap[N int64 | float64](key string, from, to N) phrase.Phrase {
	switch {
	case from != 0 && to == 0:
		return phrase.New("Lift the limit of %v on %s", from, key)
	case from != 0 && to > from:
		return phrase.New("Raise %s from %v to %v", key, from, to)
	}
	return phrase.Phrase{}
}

// writable reports whether the settings so far already let the agent write to a
// real path.
func (l *loader) writable(path string) bool {
	roots := append([]string{cmp.Or(l.Sandbox.WorkspaceRoot, l.Workspace)}, l.Sandbox.AllowWrite...)
	return slices.ContainsFunc(roots, func(root string) bool { return realpath.Within(path, realpath.Of(root)) })
}
