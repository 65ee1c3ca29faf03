package config

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf8"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/config/internal/bind"
	"reasonix/agent/workspace/config/internal/source"
	"reasonix/agent/workspace/internal/tomldoc"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

// notSaved refuses an edit that asks for a bad value.
func notSaved(why phrase.Phrase) error { return refusal.Invalid.Errorf("not saved: %s", why) }

// editing makes edits from several requests take turns.
var editing sync.Mutex

// Value is the type of a setting.
type Value interface {
	string | bool | int | float64 | []string | map[string]string
}

// Set writes a key such as "agent.max_steps" to a TOML file, creating the file
// if need be. Like every edit it is atomic, is refused if the value is bad, and
// keeps the file's comments, unknown keys, order and line ends.
func Set[V Value](file, key string, value V) error {
	if !bind.Field(defaults(), keyPath(key)).IsValid() {
		return notSaved(phrase.New("%q is not a setting; see docs/configuration.md", key))
	}
	return editChecked(file, func(text string) (string, error) { return tomldoc.Set(text, keyPath(key), value) })
}

// Unset removes a key from a TOML file, which uncovers the value below it.
func Unset(file, key string) error {
	return editTOML(file, func(text string) (string, error) { return tomldoc.Remove(text, keyPath(key)) })
}

// tryAlone checks an edit on an empty file, so that a mistake elsewhere in the
// real one neither hides a bad value nor stands in the way of a good one.
func tryAlone(path string, edit func(string) (string, error)) error {
	text, err := edit("")
	if err != nil {
		return notSaved(phrase.Of(err))
	}
	f, err := source.Parse(path, text, false)
	if err != nil {
		return err
	}
	for _, section := range userOnly {
		if f.Tree[section] != nil && filepath.Base(path) == ProjectFile {
			return notSaved(phrase.New("a project cannot set %s; save it in the user's %s", section, UserFile))
		}
	}
	if bad := newLoader(Options{Home: filepath.Dir(path)}).applyUser(f); bad != nil {
		return refusal.OfValue(source.KeysOf(bad).String(), bad.Problem, notSaved(f.Locate(bad).Message))
	}
	return nil
}

func editChecked(path string, edit func(string) (string, error)) error {
	if err := tryAlone(path, edit); err != nil {
		return err
	}
	return editTOML(path, edit)
}

func editTOML(path string, edit func(string) (string, error)) error {
	return editFile(path, func(text string) (string, error) {
		if _, err := source.Parse(path, text, false); err != nil {
			return "", err
		}
		text, err := edit(text)
		if err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
		return text, err
	})
}

// editFile rewrites a file from its own bytes. UTF-16 and GBK are saved as UTF-8.
func editFile(path string, edit func(string) (string, error)) error {
	editing.Lock()
	defer editing.Unlock()
	text, err := source.ReadText(path, source.MaxSize)
	if err != nil {
		return err
	}
	if raw, err := os.ReadFile(path); err == nil && utf8.Valid(raw) {
		text = string(raw)
	} else if strings.ContainsRune(text, utf8.RuneError) {
		return refusal.Invalid.Errorf("%s is not UTF-8, so changing it would lose text; save it as UTF-8 first", path)
	}
	body := strings.TrimPrefix(text, "\uFEFF")
	changed, err := edit(body)
	if err != nil || changed == body && filepath.Base(path) != EnvFile {
		return err
	}
	return disk.Replace(path, []byte(text[:len(text)-len(body)]+changed), modeFor(path))
}

// modeFor keeps a file's mode. Keys are always private, and so is a new file of
// the user's, which may come to hold the login token.
func modeFor(path string) fs.FileMode {
	info, err := os.Stat(path)
	switch name := filepath.Base(path); {
	case name == EnvFile, name == UserFile && err != nil:
		return 0o600
	case err != nil:
		return 0o644
	}
	return info.Mode().Perm()
}

// CheckTOML says what is wrong with a text for a TOML file, if anything.
func CheckTOML(path, text string) error {
	return tryAlone(path, func(string) (string, error) { return text, nil })
}
