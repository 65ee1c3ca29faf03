package host

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/trust"
	"reasonix/mcp"
	"reasonix/providers/phrase"
)

// concealedValue stands for a value of a server's that may be a secret. Given back in
// a change, it keeps that value.
const concealedValue = "••••••"

// Server is an MCP server as it is declared and as it is doing.
type Server struct {
	mcp.Status
	// Declared is as written, with concealedValue for what may be secret.
	Declared config.Plugin
	// Waiting says that it does not start until a person accepts it. It then has no State.
	Waiting bool
}

// Servers lists a workspace's MCP servers, and starts those that are due. The
// warnings say which declarations were skipped or lack something.
func (h *Host) Servers(workspace string) (list []Server, warnings []phrase.Phrase, err error) {
	s, err := h.setup(workspace, "")
	if err != nil {
		return nil, nil, err
	}
	s.syncServers()
	return s.describeServers(), s.serverWarnings(), nil
}

func (s *setup) serverWarnings() []phrase.Phrase {
	return slices.DeleteFunc(slices.Clone(s.cfg.Warnings), func(warning phrase.Phrase) bool {
		return !strings.Contains(warning.String(), "MCP server") && !strings.Contains(warning.String(), config.MCPFile)
	})
}

func (s *setup) describeServers() []Server {
	running := s.servers.Status()
	var list []Server
	for _, plugin := range s.cfg.Plugins {
		server := Server{Status: mcp.Status{Name: plugin.Name, Source: plugin.Source, Transport: plugin.Type}, Declared: *plugin.Raw, Waiting: true}
		if i := slices.IndexFunc(running, func(status mcp.Status) bool { return status.Name == plugin.Name }); i >= 0 {
			server.Status, server.Waiting = running[i], false
		}
		server.Declared.Env, server.Declared.Headers = conceal(plugin.Raw.Env), conceal(plugin.Raw.Headers)
		server.Declared.OAuth.ClientSecret = ""
		list = append(list, server)
	}
	return list
}

// conceal leaves only the values that refer to a variable with no default.
func conceal(values map[string]string) map[string]string {
	shown := maps.Clone(values)
	for name, value := range shown {
		if value != "" && (!strings.Contains(value, "${") || strings.Contains(value, ":-")) {
			shown[name] = concealedValue
		}
	}
	return shown
}

func reveal(typed, old map[string]string) (map[string]string, error) {
	values := maps.Clone(typed)
	for name, value := range typed {
		if kept, ok := old[name]; ok && value == concealedValue {
			values[name] = kept
		} else if strings.Contains(value, concealedValue) {
			return nil, failf(ErrInvalid, "the dots after %s stand for no saved value; type the whole value", name)
		}
	}
	return values, nil
}

// declared finds a server in a workspace's settings.
func (h *Host) declared(workspace, name string) (*setup, config.Plugin, error) {
	s, err := h.setup(workspace, "")
	if err != nil {
		return nil, config.Plugin{}, err
	}
	i := slices.IndexFunc(s.cfg.Plugins, func(p config.Plugin) bool { return p.Name == name })
	if i < 0 {
		return s, config.Plugin{}, failf(ErrNotFound, "there is no MCP server %q; /mcp lists them", name)
	}
	return s, s.cfg.Plugins[i], nil
}

// AddServer declares a server in the user's file or the project's, as accepted.
func (h *Host) AddServer(workspace string, inProject bool, server config.Plugin) error {
	s, old, err := h.declared(workspace, server.Name)
	if err == nil {
		return failf(ErrConflict, "%s already declares %q; choose another name, or edit that one", old.Source, old.Name)
	}
	if s == nil {
		return err
	}
	return s.putServer(s.settingsFile(inProject), server)
}

// EditServer changes the transport, command, arguments, variables, address and
// headers of the server of that name. Its other settings stay, and so does its
// wait for acceptance, since a form does not show all that may have changed.
func (h *Host) EditServer(workspace string, change config.Plugin) error {
	s, old, err := h.declared(workspace, change.Name)
	if err != nil {
		return err
	}
	server := *old.Raw
	server.Type, server.Command, server.Args, server.URL = change.Type, change.Command, change.Args, change.URL
	if server.Env, err = reveal(change.Env, old.Raw.Env); err != nil {
		return err
	}
	if server.Headers, err = reveal(change.Headers, old.Raw.Headers); err != nil {
		return err
	}
	if s.admitServer(old.Server(config.Tools{})) != nil {
		return s.editSettings(old.Source, "", func() error { return config.PutPlugin(old.Source, server) })
	}
	return s.putServer(old.Source, server)
}

func (s *setup) putServer(file string, server config.Plugin) error {
	if err := s.editSettings(file, "plugins", func() error { return config.PutPlugin(file, server) }); err != nil {
		return err
	}
	_, saved, err := s.host.declared(s.dir, server.Name)
	if errors.Is(err, ErrNotFound) {
		// A setting that was held back before still holds it.
		return nil
	} else if err != nil {
		return err
	}
	if !sameProgram(*saved.Raw, server) {
		return failf(ErrConflict, "something else changed %s at the same moment; review the server %s before it starts", file, server.Name)
	}
	return s.host.trust.Accept(s.dir, trust.PluginItem(saved))
}

// sameProgram reports whether two declarations run or reach the same thing.
func sameProgram(a, b config.Plugin) bool {
	return a.Command == b.Command && slices.Equal(a.Args, b.Args) && maps.Equal(a.Env, b.Env) &&
		a.URL == b.URL && maps.Equal(a.Headers, b.Headers) && a.HeadersHelper == b.HeadersHelper
}

// EnableServer switches a server on or off. That accepts nothing.
func (h *Host) EnableServer(workspace, name string, on bool) error {
	return h.changeServer(workspace, name, func(server config.Plugin) error {
		server.Disabled = !on
		return config.PutPlugin(server.Source, server)
	})
}

// RemoveServer stops a server and takes it out of the file that declares it.
func (h *Host) RemoveServer(workspace, name string) error {
	return h.changeServer(workspace, name, func(server config.Plugin) error { return config.RemovePlugin(server.Source, name) })
}

func (h *Host) changeServer(workspace, name string, change func(written config.Plugin) error) error {
	s, old, err := h.declared(workspace, name)
	if err == nil {
		err = s.editSettings(old.Source, "", func() error { return change(*old.Raw) })
	}
	if err == nil {
		_, _, err = h.Servers(workspace)
	}
	return err
}

// running returns the manager that runs a server, or says why none does.
func (h *Host) running(workspace, name string) (*mcp.Manager, error) {
	s, server, err := h.declared(workspace, name)
	if err != nil {
		return nil, err
	}
	if server.Disabled {
		return nil, failf(ErrConflict, "the server %s is switched off; switch it on in the settings, or with `reasonix mcp enable`", name)
	}
	s.syncServers()
	return s.servers, fail(ErrConflict, s.admitServer(server.Server(config.Tools{})))
}

// RestartServer starts a server again in the background.
func (h *Host) RestartServer(workspace, name string) error {
	servers, err := h.running(workspace, name)
	if err != nil {
		return err
	}
	return fail(ErrConflict, servers.Restart(name))
}
