package config

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/config/internal/bind"
	"reasonix/agent/workspace/config/internal/check"
	"reasonix/agent/workspace/config/internal/source"
	"reasonix/agent/workspace/internal/jsondoc"
	"reasonix/agent/workspace/internal/tomldoc"
	"reasonix/providers/phrase"
)

// maxMCPFileSize leaves room for ~/.claude.json, which holds much else.
const maxMCPFileSize = 64 << 20

// ErrNoServers is wrapped by the error for JSON that declares no MCP servers.
var ErrNoServers = refusal.Invalid.Errorf(`there is no "mcpServers" object`)

// ReadMCPFile reads the mcpServers of a JSON file, unexpanded and in order of
// name. Within gives the keys that lead to them, if they are not at the top. Each
// entry that cannot be used is left out and described in skipped.
func ReadMCPFile(path string, within ...string) (list []Plugin, skipped []error, err error) {
	text, err := source.ReadText(path, maxMCPFileSize)
	if err != nil {
		return nil, nil, err
	}
	list, skipped, err = parseMCPFile(path, text, within)
	return slices.DeleteFunc(list, func(p Plugin) bool { return p.Command+p.URL == "" }), skipped, err
}

func parseMCPFile(path, text string, within []string) (list []Plugin, skipped []error, err error) {
	var doc bind.Table
	if err := jsondoc.Unmarshal(text, &doc); err != nil || doc == nil {
		return nil, nil, jsonError(path, err)
	}
	for _, key := range within {
		doc, _ = doc[key].(bind.Table)
	}
	servers, ok := doc[serversKey(doc)].(bind.Table)
	if !ok {
		return nil, nil, phrase.Errorf("%s: %w; put the servers inside one", path, ErrNoServers)
	}
	if len(servers) > source.MaxEntries {
		return nil, nil, refusal.Invalid.Errorf("%s has more than %d MCP servers; remove some", path, source.MaxEntries)
	}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		at, p := tomldoc.Path{"mcpServers", name}, Plugin{Source: path}
		autoStart := p.adapt(servers[name])
		// Other programs share this file, so unknown keys are theirs.
		_, bad := bind.Into(&p, servers[name], at)
		p.Name, p.Disabled = name, p.Disabled || !autoStart
		if bad = cmp.Or(bad, check.Name(at, name, false), p.normalize(at)); bad != nil {
			line := lineAt(text, strings.Index(text, `"`+name+`"`))
			skipped = append(skipped, source.At(path, line, phrase.New("%s (this MCP server is skipped)", bad)))
			continue
		}
		list = append(list, p)
	}
	return list, skipped, nil
}

// serversKey is mcpServers as the file spells it, or VS Code's name.
func serversKey(doc bind.Table) string {
	if key := tomldoc.Spelling(doc, "mcpServers"); doc[key] != nil || doc["servers"] == nil {
		return key
	}
	return "servers"
}

func jsonError(path string, err error) error {
	if syntax, ok := errors.AsType[*jsondoc.SyntaxError](err); ok {
		return source.At(path, syntax.Line, phrase.New("%s; correct the JSON there", syntax))
	} else if err == nil {
		return nil
	}
	return source.At(path, 1, phrase.New(`the file must have the form {"mcpServers": {"name": {...}}}`))
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:max(offset, 0)], "\n") }
