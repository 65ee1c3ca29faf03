package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"reasonix/agent/workspace"
	"reasonix/agent/workspace/config"
	"reasonix/tools/disk/document"
)

// Preference is one setting as a form shows it. Values are text, and a list has
// an entry on each line.
type Preference struct {
	// Written is what the file says, with nothing expanded, or "" if it is silent.
	Written string
	// Effective is the value in the workspace, and Source the file that it comes
	// from, or "" for a default.
	Effective, Source string
	// Joined are the entries that the other file adds to a list.
	Joined []string
	// Held says that the file asks for more than has been accepted.
	Held bool
}

// Preferences are the settings that can be changed by key, as one file has them.
type Preferences struct {
	// File is that file, and Other the one that it shares the workspace with.
	File, Other string
	Values      map[string]Preference
	// Models are those that the file may name.
	Models []string
}

// ReadPreferences reads the user's file, or the project's. When the settings are
// broken it still gives what is written, so that a bad value can be put right.
func ReadPreferences(w *workspace.Workspace, inProject bool) Preferences {
	prefs := Preferences{File: File(w, inProject), Other: File(w, !inProject), Values: map[string]Preference{}}
	user, err := w.Home.Config()
	if err != nil {
		user = &config.Config{}
	}
	cfg, err := w.Config()
	if err != nil {
		cfg = user
	}
	written, effective, own := written(w, prefs.File), settingTexts(cfg), settingTexts(user)
	for key := range preferenceSavers() {
		pref := Preference{Written: written[foldKey(key)], Effective: effective[foldKey(key)], Source: cfg.Source(key)}
		if strings.HasSuffix(key, "_model") {
			pref.Written, pref.Effective = CurrentName(cfg, pref.Written), CurrentName(cfg, pref.Effective)
		}
		pref.Held = slices.ContainsFunc(cfg.Held, func(held config.Held) bool { return held.File == prefs.File && held.Key == key })
		if pref.Joined = entriesOf(own[foldKey(key)]); !inProject {
			pref.Joined = slices.DeleteFunc(entriesOf(pref.Effective), func(entry string) bool { return slices.Contains(pref.Joined, entry) })
		}
		prefs.Values[key] = pref
	}
	if pref := prefs.Values["default_model"]; pref.Effective == "" && len(cfg.Providers) > 0 {
		model, _ := cfg.ResolveModel("") // the first provider's, which always resolves
		pref.Effective = model.Ref
		prefs.Values["default_model"] = pref
	}
	if !inProject {
		cfg = user
	}
	prefs.Models = ModelRefs(cfg)
	if provider, err := defaultProvider(cfg); err == nil {
		pref := Preference{Written: provider.Effort, Effective: cmp.Or(provider.Effort, provider.DefaultEffort, "auto")}
		if provider.Effort+provider.DefaultEffort != "" {
			pref.Source = provider.Source
		}
		prefs.Values[effortKey] = pref
	}
	return prefs
}

// written reads a file's own values. One that cannot be parsed has none; loading
// the settings says why.
func written(w *workspace.Workspace, file string) map[string]string {
	if checkLink(w, file) != nil {
		return nil
	}
	text, _ := document.Opener(nil).Read(file)
	return tomlTexts(text)
}

func settingTexts(cfg *config.Config) map[string]string {
	text, _ := toml.Marshal(struct {
		DefaultModel, Language string
		Agent                  config.Agent
		Spending               config.Spending
		Permissions            config.Permissions
		Sandbox                config.Sandbox
		Trust                  config.Trust
		Checkpoints            config.Checkpoints
	}{cfg.DefaultModel, cfg.Language, cfg.Agent, cfg.Spending, cfg.Permissions, cfg.Sandbox, cfg.Trust, cfg.Checkpoints})
	return tomlTexts(string(text))
}

// tomlTexts gives each value of a document as text, under its folded key.
func tomlTexts(text string) map[string]string {
	var tree map[string]any
	if _, err := toml.Decode(text, &tree); err != nil {
		return nil
	}
	texts := map[string]string{}
	for name, value := range tree {
		section, ok := value.(map[string]any)
		if !ok {
			texts[foldKey(name)] = valueText(value)
		}
		for key, value := range section {
			texts[foldKey(name+"."+key)] = valueText(value)
		}
	}
	return texts
}

func valueText(value any) string {
	switch value := value.(type) {
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case []any:
		var lines []string
		for _, entry := range value {
			lines = append(lines, valueText(entry))
		}
		return strings.Join(lines, "\n")
	}
	return fmt.Sprint(value)
}

// foldKey makes the spellings that the settings take for one key equal.
func foldKey(key string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(key, "_", ""), "-", ""))
}

// entriesOf splits a list into its lines, less the blank ones.
func entriesOf(text string) []string {
	var entries []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			entries = append(entries, line)
		}
	}
	return entries
}
