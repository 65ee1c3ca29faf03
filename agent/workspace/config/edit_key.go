package config

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/workspace/config/internal/variable"
	"reasonix/agent/workspace/internal/tomldoc"
	"reasonix/providers/phrase"
)

// SaveKey stores a secret in the home's .env, which only its owner can read, and
// keeps the file's other lines. An empty value removes it. A variable of the
// same name in the process environment still wins.
func SaveKey(home, name, value string) error {
	if !variable.IsName(name) {
		return notSaved(phrase.New("a key's variable needs a name of letters, digits and _, such as MY_API_KEY"))
	}
	assignment, ok := variable.Assignment(name, strings.TrimSpace(value))
	if !ok {
		return notSaved(phrase.New("the key holds a line break, a quote or a hidden character; copy it again"))
	}
	return editFile(filepath.Join(home, EnvFile), func(text string) (string, error) { return variable.Set(text, name, assignment), nil })
}

// SaveFirstRun stores a provider and its key in the home and makes it the
// default. An empty key leaves the stored one. If the user's file already has
// the provider at that address, its other settings stay.
func SaveFirstRun(home string, p Provider, key string) error {
	if key = strings.TrimSpace(key); key != "" {
		user, err := Load(Options{Home: home})
		if err != nil {
			return err
		}
		p.APIKeyEnv = user.PlaceKey(p, key)
	}
	file := filepath.Join(home, UserFile)
	edit := func(text string) (string, error) {
		text, err := putProvider(text, withDeclared(p, declared(text).Providers))
		if err != nil {
			return "", err
		}
		return tomldoc.Set(text, keyPath("default_model"), p.Name)
	}
	if err := tryAlone(file, edit); err != nil {
		return err
	}
	if key != "" {
		if err := SaveKey(home, p.APIKeyEnv, key); err != nil {
			return err
		}
	}
	return editTOML(file, edit)
}

func withDeclared(p Provider, declared []Provider) Provider {
	i := slices.IndexFunc(declared, func(old Provider) bool { return old.Name == p.Name && sameAddress(old.BaseURL, p.BaseURL) })
	if i < 0 || p.normalize(nil) != nil {
		return p
	}
	old := declared[i]
	old.Kind, old.Default, old.APIKeyEnv = p.Kind, cmp.Or(p.Default, p.Models[0]), cmp.Or(p.APIKeyEnv, old.APIKeyEnv)
	if !slices.Contains(old.Models, old.Default) {
		old.Models = append(old.Models, old.Default)
	}
	return old
}

// KeyVariable makes up the name of a variable: MY_GATEWAY_API_KEY for "my-gateway". Since
// "My gateway" and "my-gateway 国际" come to the same, one that is taken gets a checksum.
func KeyVariable(name, suffix string, taken func(variable string) bool) string {
	words := strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return (r < 'A' || r > 'Z') && (r < '0' || r > '9') })
	plain := strings.Join(append(words, suffix), "_")
	if len(words) == 0 || !variable.IsName(plain) {
		words = append([]string{"P"}, words...)
	} else if !taken(plain) {
		return plain
	}
	return fmt.Sprintf("%s_%08X_%s", strings.Join(words, "_"), crc32.ChecksumIEEE([]byte(name)), suffix)
}

// PlaceKey returns the variable in which a provider's new key overwrites no other's.
func (c *Config) PlaceKey(p Provider, key string) string {
	own := slices.IndexFunc(c.Providers, func(old Provider) bool { return old.Name == p.Name })
	if own >= 0 && c.Providers[own].APIKeyEnv != "" && cmp.Or(p.APIKeyEnv, c.Providers[own].APIKeyEnv) == c.Providers[own].APIKeyEnv {
		return c.Providers[own].APIKeyEnv
	}
	another := func(variable string) bool {
		return slices.ContainsFunc(c.Providers, func(other Provider) bool { return other.Name != p.Name && other.APIKeyEnv == variable })
	}
	if stored := c.Key(p.APIKeyEnv); p.APIKeyEnv != "" && (stored == "" || stored == key || !another(p.APIKeyEnv)) {
		return p.APIKeyEnv
	}
	// A key that no provider here names may be a project's.
	return KeyVariable(p.Name, "API_KEY", func(variable string) bool { return another(variable) || cmp.Or(c.Key(variable), key) != key })
}
