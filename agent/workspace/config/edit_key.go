package config

import (
	"cmp"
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
