package courier

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Setting is one entry of git's config. Its key's section and name are in lower case.
type Setting struct {
	Key, Value string
	// Own is set for an entry of the repository's, as against the user's or the system's.
	Own bool
}

// Parts splits the key, whose middle may be empty or hold dots.
func (s Setting) Parts() (section, subsection, name string) {
	section, name, _ = strings.Cut(s.Key, ".")
	if i := strings.LastIndexByte(name, '.'); i >= 0 {
		subsection, name = name[:i], name[i+1:]
	}
	return section, subsection, name
}

// Settings are entries in the order in which git reads them.
type Settings []Setting

// ListSettings are the arguments of git for what ParseSettings reads.
var ListSettings = []string{"config", "--list", "--null", "--show-scope"}

// ParseSettings reads the output of ListSettings.
func ParseSettings(out string) (settings Settings) {
	for fields := strings.Split(out, "\x00"); len(fields) > 1; fields = fields[2:] {
		key, value, has := strings.Cut(fields[1], "\n")
		if !has {
			value = "true"
		}
		settings = append(settings, Setting{key, value, fields[0] == "local" || fields[0] == "worktree"})
	}
	return settings
}

// All returns the values of a key.
func (s Settings) All(key string) (values []string) {
	for _, entry := range s {
		if entry.Key == key {
			values = append(values, entry.Value)
		}
	}
	return values
}

// Get returns the value that counts, or "".
func (s Settings) Get(key string) string {
	values := append([]string{""}, s.All(key)...)
	return values[len(values)-1]
}

// On reports whether a key is set, and not to one of git's words for no.
func (s Settings) On(key string) bool {
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(s.Get(key)))
}

// Remotes names those that have an address.
func (s Settings) Remotes() (names []string) {
	for _, entry := range s {
		if section, remote, name := entry.Parts(); section == "remote" && remote != "" && (name == "url" || name == "pushurl") && !slices.Contains(names, remote) {
			names = append(names, remote)
		}
	}
	return names
}

// Parse reads the text of a config file with git's own parser, and follows no include.
func (p Person) Parse(ctx context.Context, text string) (Settings, error) {
	out, err := p.git(ctx, Run{Input: text}, append(slices.Clone(ListSettings), "--no-includes", "--file", "-")...)
	return ParseSettings(out), err
}

// Set returns the text of a config file with each of some keys at its one value.
func (p Person) Set(ctx context.Context, text string, settings ...Setting) (string, error) {
	dir, err := p.Scratch()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "config")
	err = os.WriteFile(file, []byte(text), 0o600)
	for _, s := range settings {
		if err == nil {
			_, err = p.git(ctx, Run{}, "config", "--file", file, "--replace-all", "--", s.Key, s.Value)
		}
	}
	if err != nil {
		return "", err
	}
	changed, err := os.ReadFile(file)
	return string(changed), err
}
