package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/config/internal/bind"
	"reasonix/agent/workspace/config/internal/check"
	"reasonix/agent/workspace/config/internal/source"
	"reasonix/agent/workspace/internal/jsondoc"
	"reasonix/agent/workspace/internal/tomldoc"
	"reasonix/agent/workspace/npm"
	"reasonix/providers/phrase"
)

// PutProvider adds a provider to a TOML file, or updates the one of its name and the
// settings there that name its models.
func PutProvider(file string, p Provider) error {
	return editChecked(file, func(was string) (string, error) {
		text, err := putProvider(was, p)
		if err != nil {
			return "", err
		}
		return followModels(was, text)
	})
}

func putProvider(text string, p Provider) (_ string, err error) {
	p.Kind = cmp.Or(p.Kind, "openai")
	for _, key := range npm.ProviderKeys {
		if at, entry := source.FindEntry(text, "providers", p.Name); entry[key] != nil {
			if text, err = tomldoc.Remove(text, at.With(key)); err != nil {
				return "", err
			}
		}
	}
	return source.PutEntry(text, "providers", p.Name, p, func(old *Provider) {
		// Compare like with like, so that a shorthand stays while its meaning does.
		loaded := *old
		if loaded.normalize(nil) == nil && p.Model == "" && p.Default == loaded.Default && slices.Equal(p.Models, loaded.Models) {
			*old = loaded
		}
	})
}

// RemoveProvider removes a provider from a TOML file, with the settings there
// that would be left naming it.
func RemoveProvider(file, name string) error {
	return editTOML(file, func(text string) (string, error) {
		before := declared(text)
		text, err := source.RemoveEntry(text, "providers", name)
		after := declared(text)
		for _, s := range before.modelSettings() {
			_, worked := before.find(*s.ref)
			if _, works := after.find(*s.ref); err == nil && worked && !works {
				text, err = tomldoc.Remove(text, keyPath(s.key))
			}
		}
		return text, err
	})
}

// declared reads as much of one file as makes sense, with nothing expanded.
func declared(text string) *Config {
	c := &Config{}
	if f, err := source.Parse("", text, false); err == nil {
		entries, _ := f.Entries("providers")
		for _, entry := range entries {
			var p Provider
			npm.Provider(entry)
			if _, bad := bind.Into(&p, entry, nil); cmp.Or(bad, p.normalize(nil)) == nil {
				c.Providers = append(c.Providers, p)
			}
		}
		bind.Into(c, f.Tree, nil)
	}
	return c
}

// PutRemote adds a remote to the user's file, or updates the one of its name.
func PutRemote(file string, r Remote) error {
	return editChecked(file, func(text string) (string, error) {
		return source.PutEntry(text, "remotes", r.Name, r, func(*Remote) {})
	})
}

// RemoveRemote removes a remote from the user's file.
func RemoveRemote(file, name string) error {
	return editTOML(file, func(text string) (string, error) { return source.RemoveEntry(text, "remotes", name) })
}

// PutPlugin adds an MCP server to a TOML or .json file, or updates the one of its
// name. To change a loaded server, change its Raw form: the expanded one holds
// secrets and is refused.
func PutPlugin(file string, p Plugin) error {
	if p.Raw != nil {
		return notSaved(phrase.New("MCP server %q has its variables expanded", p.Name))
	}
	if bad := cmp.Or(check.Name(nil, p.Name, false), p.normalize(nil)); bad != nil {
		return refusal.OfValue("plugins."+bad.Path.String(), bad.Problem, notSaved(bad.Phrase()))
	}
	if isJSON(file) {
		return editServers(file, func(text, key string, servers bind.Table) (string, error) {
			return putServer(text, []string{key, p.Name}, servers[p.Name], p)
		})
	}
	return editTOML(file, func(text string) (string, error) {
		text, err := source.PutEntry(text, "plugins", p.Name, p, func(old *Plugin) { old.normalize(nil) })
		if err != nil || p.Disabled {
			return text, err
		}
		at, _ := source.FindEntry(text, "plugins", p.Name)
		if p.switchedOff {
			if text, err = tomldoc.Set(text, at.With("disabled"), false); err != nil {
				return "", err
			}
		}
		for _, key := range npm.Switches() {
			if text, err = tomldoc.Remove(text, at.With(key)); err != nil {
				break
			}
		}
		return text, err
	})
}

// RemovePlugin removes an MCP server from a TOML or .json file.
func RemovePlugin(file, name string) error {
	if !isJSON(file) {
		return editTOML(file, func(text string) (string, error) { return source.RemoveEntry(text, "plugins", name) })
	}
	return editServers(file, func(text, key string, servers bind.Table) (string, error) {
		if _, ok := servers[name]; !ok {
			return "", refusal.NotFound.Errorf("no such entry: %q", name)
		}
		return jsondoc.Set(text, []string{key, name}, nil)
	})
}

func isJSON(file string) bool { return strings.EqualFold(filepath.Ext(file), ".json") }

// editServers gives edit the file's servers, and the key that they stand under.
func editServers(path string, edit func(text, key string, servers bind.Table) (string, error)) error {
	return editFile(path, func(text string) (string, error) {
		var doc bind.Table
		if err := jsondoc.Unmarshal(text, &doc); err != nil {
			return "", jsonError(path, err)
		}
		key := serversKey(doc)
		servers, _ := doc[key].(bind.Table)
		text, err := edit(text, key, servers)
		if err == nil {
			err = jsondoc.Unmarshal(text, &doc)
		}
		if err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
		return text, err
	})
}

func putServer(text string, at []string, entry any, p Plugin) (_ string, err error) {
	table, exists := entry.(bind.Table)
	if !exists {
		return jsondoc.Set(text, at, p)
	}
	set := func(key string, value any) {
		if err == nil {
			text, err = jsondoc.Set(text, append(at[:2:2], tomldoc.Spelling(table, key)), value)
		}
	}
	if !p.Disabled {
		for _, key := range npm.Switches() {
			set(key, nil)
		}
	}
	var old Plugin
	old.adapt(table)
	_, bad := bind.Into(&old, table, nil)
	old.normalize(nil)
	for _, f := range source.ChangedFields(old, p, bad != nil) {
		switch key, _, _ := strings.Cut(f.Tag.Get("json"), ","); {
		case key == "-":
		case f.Omitted:
			set(key, nil)
		default:
			set(key, f.Value)
		}
	}
	if p.switchedOff && !p.Disabled {
		set("disabled", false)
	}
	return text, err
}
