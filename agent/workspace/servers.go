package workspace

import (
	"slices"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/config"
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
}

// SyncServers runs the servers that are declared and trusted, and no others.
func (s *Setup) SyncServers() {
	s.Workspace.Servers.Sync(slices.DeleteFunc(s.Config.Servers(s.Config.Plugins), func(server mcp.Server) bool {
		return !server.Disabled && s.Workspace.admit(server) != nil
	}))
}

// AdmitServer says why a server may not start, if it may not.
func (w *Workspace) AdmitServer(server config.Plugin) error {
	return w.admit(server.Server(config.Tools{}))
}

func (w *Workspace) admit(server mcp.Server) error {
	if w.Home.Trust.Allowed(w.Dir, trust.ServerItem(server)) {
		return nil
	}
	return refusal.Conflict.Errorf("the server %s changed while the agent could write to it; accept it on the page or with `reasonix trust`", server.Name)
}

// Servers lists the declared servers.
func (s *Setup) Servers() []Server {
	running := s.Workspace.Servers.Status()
	var list []Server
	for _, plugin := range s.Config.Plugins {
		server := Server{Status: mcp.Status{Name: plugin.Name, Source: plugin.Source, Transport: plugin.Type}, Declared: *plugin.Raw, Waiting: true}
		if i := slices.IndexFunc(running, func(status mcp.Status) bool { return status.Name == plugin.Name }); i >= 0 {
			server.Status, server.Waiting = running[i], false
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
