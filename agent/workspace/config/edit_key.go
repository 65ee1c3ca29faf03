package config

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/joho/godotenv"

	"reasonix/agent/workspace/internal/tomldoc"
	"reasonix/providers/phrase"
)

// SaveKey stores a secret in the home's .env, which only its owner can read, and
// keeps the file's other lines. An empty value removes it. A variable of the
// same name in the process environment still wins.
func SaveKey(home, name, value string) error {
	if !isVariable(name) {
		return notSaved(phrase.New("a key's variable needs a name of letters, digits and _, such as MY_API_KEY"))
	}
	assignment, err := assign(name, strings.TrimSpace(value))
	if err != nil {
		return err
	}
	return editFile(filepath.Join(home, EnvFile), func(text string) (string, error) {
		nl := "\n"
		if strings.Contains(text, "\r\n") {
			nl = "\r\n"
		}
		if assignment != "" {
			assignment += nl
		}
		var out strings.Builder
		for line := range strings.Lines(text) {
			if values, _ := godotenv.Unmarshal(line); hasKey(values, name) {
				line, assignment = assignment, ""
			} else if !strings.HasSuffix(line, "\n") {
				line += nl
			}
			out.WriteString(line)
		}
		return out.String() + assignment, nil
	})
}

func hasKey(values map[string]string, name string) bool {
	_, ok := values[name]
	return ok
}

// assign writes the plainest line that reads back as value.
func assign(name, value string) (string, error) {
	if value == "" {
		return "", nil
	}
	if !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsPrint(r) }) {
		for _, line := range []string{name + "=" + value, name + "='" + value + "'"} {
			if values, err := godotenv.Unmarshal(line + "\n"); err == nil && values[name] == value {
				return line, nil
			}
		}
	}
	return "", notSaved(phrase.New("the key holds a line break, a quote or a hidden character; copy it again"))
}

// SaveFirstRun stores a provider and its key in the home and makes it the
// default. An empty key leaves the stored one. If the user's file already has
// the provider at that address, its other settings stay.
func SaveFirstRun(home string, p Provider, key string) error {
	if key = strings.TrimSpace(key); key != "" && p.APIKeyEnv == "" {
		p.APIKeyEnv = keyVariable(p.Name)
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

func keyVariable(provider string) string {
	name := strings.Map(func(r rune) rune {
		if !isVariable("_" + string(r)) {
			return '_'
		}
		return unicode.ToUpper(r)
	}, provider) + "_API_KEY"
	if !isVariable(name) {
		return "_" + name
	}
	return name
}
