package config

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"reasonix/agent/workspace/internal/tomldoc"
)

func readDoc(t *testing.T, path string) string {
	raw, err := os.ReadFile("../../../" + path)
	if err != nil {
		t.Fatal(err)
	}
	return string(raw)
}

// settingsOf adds each key of a section with its value as the manual shows it.
func settingsOf(settings map[string]string, prefix string, section any) map[string]string {
	for _, f := range tomldoc.Fields(section) {
		switch v := reflect.ValueOf(f.Value); {
		case v.Kind() == reflect.Struct:
			settingsOf(settings, prefix+f.Key+".", f.Value)
		case v.IsZero() && !v.CanInt() && !v.CanFloat() && v.Kind() != reflect.Bool:
			settings[prefix+f.Key] = ""
		default:
			settings[prefix+f.Key] = tomldoc.Inline(f.Value)
		}
	}
	return settings
}

func TestTheManualListsEveryKeyWithItsDefault(t *testing.T) {
	manual := readDoc(t, "docs/configuration.md")
	settings, entries := settingsOf(map[string]string{}, "", *defaults()), map[string]string{}
	for prefix, entry := range map[string]any{"providers.": Provider{}, "plugins.": Plugin{}, "remotes.": Remote{}} {
		settingsOf(entries, prefix, entry)
	}
	// A row may have several keys, with their defaults in the same order.
	spans := regexp.MustCompile("`([^`]*)`")
	for _, row := range regexp.MustCompile("(?m)^\\| (`[^|]*)\\|([^|]*)\\|").FindAllStringSubmatch(manual, -1) {
		defaults := spans.FindAllStringSubmatch(row[2], -1)
		for i, span := range spans.FindAllStringSubmatch(row[1], -1) {
			key, shown := span[1], ""
			if i < len(defaults) {
				shown = defaults[i][1]
			}
			if value, ok := settings[key]; ok && value != shown {
				t.Errorf("%s defaults to %s, but the manual says %s", key, value, shown)
			} else if _, isEntry := entries[key]; !ok && !isEntry {
				t.Errorf("the manual lists %s, which does not exist", key)
			}
			delete(settings, key)
			delete(entries, key)
		}
	}
	if len(settings)+len(entries) > 0 {
		t.Errorf("the manual leaves out %v and %v", settings, entries)
	}
	for _, block := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(manual, -1) {
		s := newSetup(t, files{UserFile: block[1]})
		s.warns(s.load())
	}
}

func TestTheExampleShowsTheDefaultsAndEveryKey(t *testing.T) {
	example := readDoc(t, "reasonix.example.toml")
	s := newSetup(t, files{UserFile: example})
	got := settingsOf(map[string]string{}, "", *s.load())
	s.write(files{UserFile: regexp.MustCompile(`(?m)^#(\S)`).ReplaceAllString(example, "$1")})
	all := s.load()
	s.warns(all)
	for key, value := range settingsOf(map[string]string{}, "", *defaults()) {
		if key != "default_model" && strings.TrimPrefix(got[key], "[]") != value {
			t.Errorf("the example sets %s to %s, but the default is %s", key, got[key], value)
		}
		if all.Source(key) == "" && key != "serve.password_hash" {
			t.Errorf("the example leaves out %s", key)
		}
	}
	for _, setting := range all.modelSettings() {
		if _, err := all.ResolveModel(*setting.ref); err != nil {
			t.Error(err)
		}
	}
}
