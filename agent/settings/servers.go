package settings

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/trust"
	"reasonix/providers/phrase"
)

// concealedValue stands for a value of a server's that may be a secret. Given back in
// a change, it keeps that value.
const concealedValue = "••••••"

// Servers lists a workspace's MCP servers, with concealedValue for what may be secret,
// and starts those that are due. The warnings say which were skipped or lack something.
func Servers(w *workspace.Workspace) (list []workspace.Server, warnings []phrase.Phrase, err error) {
	s, err := w.Setup()
	if err != nil {
		return nil, nil, err
	}
	s.SyncServers()
	list = s.Servers()
	for i := range list {
		declared := &list[i].Declared
		declared.Env, declared.Headers, declared.OAuth.ClientSecret = conceal(declared.Env), conceal(declared.Headers), ""
	}
	return list, s.Config.ServerWarnings, nil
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
			return nil, refusal.Invalid.Errorf("the dots after %s stand for no saved value; type the whole value", name)
		}
	}
	return values, nil
}

// FindServer finds a server in the settings that load gives: those of Workspace.Config
// for one that is in effect, or of Workspace.Declared.
func FindServer(load func() (*config.Config, error), name string) (config.Plugin, error) {
	cfg, err := load()
	if err != nil {
		return config.Plugin{}, err
	}
	i := slices.IndexFunc(cfg.Plugins, func(p config.Plugin) bool { return p.Name == name })
	if i < 0 {
		return config.Plugin{}, refusal.NotFound.Errorf("there is no MCP server %q; /mcp and `reasonix mcp list` show them", name)
	}
	return cfg.Plugins[i], nil
}

// AddServer declares a new server in the user's file or the project's.
func AddServer(ctx context.Context, w *workspace.Workspace, inProject bool, server config.Plugin) error {
	old, err := FindServer(w.Config, server.Name)
	if err == nil {
		return refusal.Of("name", refusal.Conflict.Errorf("%s already declares %q; choose another name, or edit that one", old.Source, old.Name))
	}
	if errors.Is(err, refusal.NotFound) {
		err = checkInUse(w, inProject)
	}
	if err != nil {
		return err
	}
	return PutServer(ctx, w, File(w, inProject), server)
}

// EditServer changes the transport, command, arguments, variables, address and
// headers of the server of that name. Its other settings stay, and so does its
// wait for acceptance, since a form does not show all that may have changed.
func EditServer(ctx context.Context, w *workspace.Workspace, change config.Plugin) error {
	old, err := FindServer(w.Config, change.Name)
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
	if review := w.ReviewServer(old); !review.Allowed || review.Confined {
		return edit(ctx, w, serverChanged(server), old.Source, "", func() error { return config.PutPlugin(old.Source, server) })
	}
	return PutServer(ctx, w, old.Source, server)
}

// PutServer saves a server in a file, in place of any of its name there, and accepts it.
func PutServer(ctx context.Context, w *workspace.Workspace, file string, server config.Plugin) error {
	if err := edit(ctx, w, serverChanged(server), file, "plugins", func() error { return config.PutPlugin(file, server) }); err != nil {
		return err
	}
	saved, err := FindServer(w.Declared, server.Name)
	switch {
	case errors.Is(err, refusal.NotFound), err == nil && saved.Source != file:
		// It is skipped, or another file's server outranks it.
		return nil
	case err != nil:
		return err
	case !sameProgram(*saved.Raw, server):
		return refusal.Conflict.Errorf("something else changed %s at the same moment; review the server %s before it starts", file, server.Name)
	}
	return w.Home.Trust.Accept(w.Dir, trust.PluginItem(saved))
}

func serverChanged(server config.Plugin) phrase.Phrase {
	return phrase.New("Changed the MCP server %s", server.Name)
}

// sameProgram reports whether two declarations run or reach the same thing.
func sameProgram(a, b config.Plugin) bool {
	return a.Command == b.Command && a.Cwd == b.Cwd && slices.Equal(a.Args, b.Args) && maps.Equal(a.Env, b.Env) &&
		a.URL == b.URL && maps.Equal(a.Headers, b.Headers) && a.HeadersHelper == b.HeadersHelper
}

// SwitchServer switches a server on or off. That accepts nothing: whoever switches one
// on has not been shown what it runs.
func SwitchServer(ctx context.Context, w *workspace.Workspace, server config.Plugin, on bool) error {
	written := *server.Raw
	written.Disabled = !on
	return edit(ctx, w, serverChanged(server), server.Source, "", func() error { return config.PutPlugin(server.Source, written) })
}

// RemoveServer takes a server out of the file that declares it.
func RemoveServer(ctx context.Context, w *workspace.Workspace, server config.Plugin) error {
	return edit(ctx, w, phrase.New("Removed the MCP server %s", server.Name), server.Source, "", func() error { return config.RemovePlugin(server.Source, server.Name) })
}
