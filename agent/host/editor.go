package host

import (
	"slices"

	"reasonix/agent/workspace/config"
)

// AddEditorServers gives a workspace the MCP servers that an editor passed, for as
// long as the host is open. One replaces an earlier one of its name, but never one
// that the settings declare, since rules and grants go by that name.
func (h *Host) AddEditorServers(workspace string, servers []config.Plugin) error {
	p, err := h.project(workspace)
	if err != nil {
		return err
	}
	servers = slices.Clone(servers)
	for i, server := range servers {
		// An editor's values are never expanded, so they are their own raw form.
		servers[i].Raw = &server
		if server.Name == "" || server.Command == "" && server.URL == "" {
			return failf(ErrInvalid, "the editor's MCP server %q lacks a name, or a command or address; correct it in the editor's settings", server.Name)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.editorServers = joinServers(servers, p.editorServers)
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
