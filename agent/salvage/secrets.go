package salvage

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"reasonix/agent/kept"
	"reasonix/agent/workspace/config"
	"reasonix/tools/secret"
)

// outliner lists a file of settings as one value a line. Comments are left out, since
// people park old keys in them.
type outliner func(m *mask, text string) error

func outlinerFor(kind kept.Kind, path string) outliner {
	name := filepath.Base(path)
	settings := kind == kept.Setting || kind == kept.Automation || name == config.ProjectFile || name == config.MCPFile
	switch {
	case settings && filepath.Ext(name) == ".toml":
		return tree(toml.Unmarshal)
	case settings && filepath.Ext(name) == ".json":
		return tree(json.Unmarshal)
	case settings || secret.IsSecretFile(name):
		return (*mask).variables
	}
	return nil
}

// outline lists two versions of a file. A secret shows as a number, so that a reader
// can still see which have changed.
func (m *mask) outline(list outliner, now, was string) (maskedNow, maskedWas string, readable bool) {
	var texts []string
	for _, text := range []string{now, was} {
		if strings.TrimSpace(text) != "" && list(m, text) != nil {
			return "", "", false
		}
		texts = append(texts, m.lines.String())
		m.lines.Reset()
	}
	return texts[0], texts[1], true
}

type mask struct {
	// rest masks any secret in a value whose place does not say that it is one.
	rest    func(string) string
	secrets []string
	lines   strings.Builder
}

func (m *mask) hide(value string) string {
	if !slices.Contains(m.secrets, value) {
		m.secrets = append(m.secrets, value)
	}
	return "••••••" + strconv.Itoa(slices.Index(m.secrets, value)+1)
}

// variables hides the whole of a line that is not plainly an assignment: it may be part of a key.
func (m *mask) variables(text string) error {
	for line := range strings.Lines(text) {
		line = strings.TrimPrefix(strings.TrimSpace(line), "export ")
		name, value, _ := strings.Cut(line, "=")
		switch name = strings.TrimSpace(name); {
		case line == "" || line[0] == '#':
		case strings.Trim(value, "=") != "" && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_") == "":
			fmt.Fprintf(&m.lines, "%s=%s\n", name, m.hide(value))
		default:
			fmt.Fprintln(&m.lines, m.hide(line))
		}
	}
	return nil
}

func tree(decode func([]byte, any) error) outliner {
	return func(m *mask, text string) error {
		var document map[string]any
		err := decode([]byte(text), &document)
		m.walk("", false, document)
		return err
	}
}

func (m *mask) walk(at string, hidden bool, value any) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			m.walk(strings.TrimPrefix(at+"."+key, "."), hidden || holdsSecrets(key), value[key])
		}
	case []map[string]any:
		for _, table := range value {
			m.walk(at+"["+fmt.Sprint(table["name"])+"]", hidden, table)
		}
	case []any:
		for _, entry := range value {
			m.walk(at+"[]", hidden, entry)
		}
	case string:
		fmt.Fprintf(&m.lines, "%s = %s\n", at, m.text(at, hidden, value))
	default:
		fmt.Fprintf(&m.lines, "%s = %v\n", at, value)
	}
}

func (m *mask) text(at string, hidden bool, value string) string {
	if hidden && value != "" {
		return m.hide(value)
	}
	// The address of a server or a webhook may have its key anywhere after the host.
	if link, err := url.Parse(value); err == nil && link.Host != "" {
		if link.User != nil || link.RawQuery+link.Fragment != "" || len(link.Path) > 1 && !strings.HasSuffix(at, "base_url") {
			return link.Scheme + "://" + link.Host + "/" + m.hide(value)
		}
	}
	return strconv.Quote(m.rest(value))
}

func holdsSecrets(key string) bool {
	key = strings.ToLower(key)
	if strings.HasSuffix(key, "_env") {
		return false // It names a variable.
	}
	return slices.ContainsFunc([]string{"env", "header", "auth", "token", "secret", "password", "key", "args", "extra"}, func(word string) bool { return strings.Contains(key, word) })
}
