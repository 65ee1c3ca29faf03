package workspace

import (
	"cmp"
	"slices"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/permission"
	"reasonix/agent/workspace/trust"
	"reasonix/mcp"
)

// Server is an MCP server as it is declared and as it is doing.
type Server struct {
	mcp.Status
	// Declared is as written, and so may hold secrets.
	Declared config.Plugin
	// Waiting says that it does not start until a person accepts it. It then has no State.
	Waiting bool
	// Confined says that it is held to the sandbox until a person accepts it.
	Confined bool
}

// SyncServers runs the servers that are declared and trusted, and no others.
func (s *Setup) SyncServers() {
	s.Workspace.Servers.Sync(s.Workspace.Runnable(s.Config, s.Config.Plugins...))
}

// SyncServersFor is SyncServers for a turn. Conversations share the servers, so a confined
// one may write from the first turn that may.
func (s *Setup) SyncServersFor(preset permission.Preset) {
	w := s.Workspace
	w.mu.Lock()
	if w.serverPreset != permission.WorkspaceWrite {
		w.serverPreset = confined(preset)
	}
	w.mu.Unlock()
	s.SyncServers()
}

// Runnable returns servers of the settings as each may run, without those that wait.
func (w *Workspace) Runnable(cfg *config.Config, plugins ...config.Plugin) (servers []mcp.Server) {
	w.mu.Lock()
	preset := cmp.Or(w.serverPreset, confined(permission.Preset(cfg.Permissions.Preset)))
	w.mu.Unlock()
	for _, plugin := range plugins {
		server := plugin.Server(cfg.Tools)
		if !plugin.Disabled {
			if review := w.ReviewServer(plugin); !review.Allowed {
				continue
			} else if review.Confined {
				server = plugin.Public.Server(cfg.Tools)
				server.Confined = string(preset)
			}
		}
		servers = append(servers, server)
	}
	return servers
}

// ReviewServer judges a server of the settings. Where the record cannot be read, none may run.
func (w *Workspace) ReviewServer(server config.Plugin) trust.Review {
	review, _ := w.Home.Trust.Review(w.Dir, trust.PluginItem(server))
	return review
}

// AdmitServer says why a server may not start, if it may not.
func (w *Workspace) AdmitServer(server config.Plugin) error {
	if !w.ReviewServer(server).Allowed {
		return changedServer(server.Name)
	}
	return nil
}

func changedServer(name string) error {
	return refusal.Conflict.Errorf("the server %s changed while the agent could write to it; accept it on the page or with `reasonix trust`", name)
}

// admit judges a server anew at each start.
func (w *Workspace) admit(server mcp.Server) error {
	if server.Confined == "" {
		if review, _ := w.Home.Trust.Review(w.Dir, trust.ServerItem(server)); !review.Allowed {
			return changedServer(server.Name)
		} else if review.Confined {
			return refusal.Conflict.Errorf("the server %s has changed since it was accepted; accept it on the page or with `reasonix trust`", server.Name)
		}
		return nil
	}
	// The record knows it by its whole declaration, secrets and all.
	cfg, err := w.Config()
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(cfg.Plugins, func(p config.Plugin) bool { return p.Name == server.Name }); i >= 0 {
		return w.AdmitServer(cfg.Plugins[i])
	}
	return changedServer(server.Name)
}

// Strays lists the rules that miss the tools of a running server.
func (s *Setup) Strays() []permission.Stray {
	var names []string
	for _, tool := range s.Workspace.Servers.Known() {
		names = append(names, tool.Name())
	}
	return s.Policy.Strays(names)
}

// Servers lists the declared servers.
func (s *Setup) Servers() []Server {
	running := s.Workspace.Servers.Status()
	var list []Server
	for _, plugin := range s.Config.Plugins {
		server := Server{Status: mcp.Status{Name: plugin.Name, Source: plugin.Source, Transport: plugin.Type}, Declared: *plugin.Raw, Waiting: true}
		if i := slices.IndexFunc(running, func(status mcp.Status) bool { return status.Name == plugin.Name }); i >= 0 {
			server.Status, server.Waiting = running[i], false
			server.Confined = !plugin.Disabled && s.Workspace.ReviewServer(plugin).Confined
		}
		list = append(list, server)
	}
	return list
}

// AddEditorServers gives the workspace the MCP servers that an editor passed, for as
// long as it is open. One replaces an earlier one of its name, but never one that the
// settings declare, since rules and grants go by that name.
func (w *Workspace) AddEditorServers(servers []config.Plugin) error {
	servers = slices.Clone(servers)
	for i, server := range servers {
		// An editor's values are never expanded, so they are their own raw form.
		servers[i].Raw = &server
		if server.Name == "" || server.Command == "" && server.URL == "" {
			return refusal.Invalid.Errorf("the editor's MCP server %q lacks a name, or a command or address; correct it in the editor's settings", server.Name)
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.editorServers = joinServers(servers, w.editorServers)
	return nil
}

// joinServers adds to first the servers of rest whose names are free.
func joinServers(first, rest []config.Plugin) []config.Plugin {
	var all []config.Plugin
	for _, server := range slices.Concat(first, rest) {
		if !slices.ContainsFunc(all, func(other config.Plugin) bool { return other.Name == server.Name }) {
			all = append(all, server)
		}
	}
	return all
}
