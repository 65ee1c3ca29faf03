package settings

import (
	"math"
	"strconv"
	"strings"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/permission"
)

// effortKey stands for the effort of the default model's provider.
const effortKey = "providers.effort"

// preferenceSaver reads a value from text, and writes it to a key of a file.
type preferenceSaver func(file, key, text string) error

// preferenceSavers has the keys that a form may read and write. None holds a secret.
func preferenceSavers() map[string]preferenceSaver {
	word, flag, amount, count := config.Set[string], saver(parseFlag), saver(parseAmount), saver(parseCount)
	rules, paths := saver(parseRules), saver(func(text string) ([]string, error) { return entriesOf(text), nil })
	return map[string]preferenceSaver{
		"default_model":             word,
		"language":                  word,
		"agent.planner_model":       word,
		"agent.subagent_model":      word,
		"agent.reasoning_language":  word,
		"agent.temperature":         amount,
		"agent.max_steps":           count,
		"agent.auto_title":          flag,
		"agent.goal_max_rounds":     count,
		"agent.goal_max_usd":        amount,
		"spending.conversation_usd": amount,
		"spending.day_usd":          amount,
		"permissions.preset":        word,
		"permissions.mode":          word,
		"permissions.allow":         rules,
		"permissions.ask":           rules,
		"permissions.deny":          rules,
		"sandbox.workspace_root":    word,
		"sandbox.allow_write":       paths,
		"sandbox.forbid_read":       paths,
		"sandbox.network":           flag,
		"trust.ask_first":           flag,
	}
}

// SetPreference saves one of Preferences.Values in the user's file or the
// project's, keeping all else there. Empty text removes the key.
func SetPreference(w *workspace.Workspace, inProject bool, key, text string) error {
	if key == effortKey && !inProject {
		return setDefaultEffort(w.Home, text)
	}
	save, ok := preferenceSavers()[key]
	if !ok {
		return refusal.Invalid.Errorf("%q cannot be changed here; edit the file", key)
	}
	if err := checkInUse(w, inProject); err != nil {
		return err
	}
	file, text := File(w, inProject), strings.TrimSpace(text)
	return edit(w, file, key, func() error {
		if text == "" {
			return config.Unset(file, key)
		}
		if strings.HasSuffix(key, "_model") {
			if err := checkModel(w, inProject, text); err != nil {
				return err
			}
		}
		return save(file, key, text)
	})
}

// checkModel keeps the user's file from naming a model that only one project has.
func checkModel(w *workspace.Workspace, inProject bool, ref string) error {
	load := w.Home.Config
	if inProject {
		load = w.Config
	}
	cfg, err := load()
	if err == nil {
		_, err = cfg.ResolveModel(ref)
	}
	return refusal.Invalid.Mark(err)
}

func setDefaultEffort(home *workspace.Home, effort string) error {
	cfg, err := home.Config()
	if err != nil {
		return err
	}
	provider, err := defaultProvider(cfg)
	if err != nil {
		return err
	}
	provider.Effort = effort
	return config.PutProvider(home.Path(config.UserFile), provider)
}

func saver[V config.Value](parse func(string) (V, error)) preferenceSaver {
	return func(file, key, text string) error {
		value, err := parse(text)
		if err != nil {
			return err
		}
		return config.Set(file, key, value)
	}
}

func parseFlag(text string) (bool, error) {
	on, err := strconv.ParseBool(text)
	if err != nil {
		return false, refusal.Invalid.Errorf("%q is neither true nor false", text)
	}
	return on, nil
}

func parseAmount(text string) (float64, error) {
	amount, err := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64)
	if err != nil || math.IsNaN(amount) || math.IsInf(amount, 0) {
		return 0, refusal.Invalid.Errorf("%q is not a number; write one such as 1.5", text)
	}
	return amount, nil
}

func parseCount(text string) (int, error) {
	count, err := strconv.Atoi(text)
	if err != nil {
		return 0, refusal.Invalid.Errorf("%q is not a whole number; write one such as 50", text)
	}
	return count, nil
}

func parseRules(text string) ([]string, error) {
	rules := entriesOf(text)
	_, err := permission.NewPolicy("ask", nil, nil, rules, "/")
	return rules, refusal.Invalid.Mark(err)
}
