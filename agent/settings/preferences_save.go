package settings

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/permission"
	"reasonix/providers/phrase"
	"reasonix/tools/egress"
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
		"sandbox.allow_read":        paths,
		"sandbox.allow_hosts":       saver(parseHosts),
		"sandbox.network":           flag,
		"trust.ask_first":           flag,
		"checkpoints.max_mb":        count,
	}
}

// StaleError says that a setting has been changed since the form that would overwrite it was shown.
type StaleError struct {
	Key string
	// Now is what the file says, and Yours what the form would save.
	Now, Yours string
	// Both is, for a list, Now with the entries that the form adds and without those that it removes.
	Both string
}

func (e *StaleError) Error() string        { return e.Phrase().String() }
func (e *StaleError) Is(target error) bool { return target == refusal.Conflict }

// Phrase makes the error a phrase.Speaker.
func (e *StaleError) Phrase() phrase.Phrase {
	return phrase.New("not saved: %s has been changed since you opened it; it is now %q, and yours is %q", e.Key, e.Now, e.Yours)
}

// checkFresh passes if the file has one of the values that a form has seen, or if there are none.
func checkFresh(w *workspace.Workspace, inProject bool, key, text string, seen []string) error {
	now, yours := entriesOf(ReadPreferences(w, inProject).Values[key].Written), entriesOf(text)
	if len(seen) == 0 || slices.Equal(now, yours) || slices.ContainsFunc(seen, func(was string) bool { return slices.Equal(entriesOf(was), now) }) {
		return nil
	}
	was := entriesOf(seen[0])
	both := slices.DeleteFunc(slices.Clone(now), func(entry string) bool { return slices.Contains(was, entry) && !slices.Contains(yours, entry) })
	for _, entry := range yours {
		if !slices.Contains(was, entry) && !slices.Contains(both, entry) {
			both = append(both, entry)
		}
	}
	return &StaleError{key, strings.Join(now, "\n"), strings.Join(yours, "\n"), strings.Join(both, "\n")}
}

// SetPreference saves one of Preferences.Values in the user's file or the project's,
// keeping all else there. Empty text removes the key. Seen is what the form showed.
func SetPreference(ctx context.Context, w *workspace.Workspace, inProject bool, key, text string, seen ...string) error {
	save, ok := preferenceSavers()[key]
	if !ok && (key != effortKey || inProject) {
		return refusal.Invalid.Errorf("%q cannot be changed here; edit the file", key)
	}
	if err := checkInUse(w, inProject); err != nil {
		return err
	}
	file, text := File(w, inProject), strings.TrimSpace(text)
	return edit(ctx, w, phrase.New("Changed the setting %s", key), file, key, func() error {
		switch err := checkFresh(w, inProject, key, text, seen); {
		case err != nil:
			return err
		case key == effortKey:
			return setDefaultEffort(w.Home, text)
		case text == "":
			return config.Unset(file, key)
		case strings.HasSuffix(key, "_model"):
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
	for _, rule := range rules {
		if err := permission.CheckRule(rule); err != nil {
			return nil, err
		}
	}
	return rules, nil
}

func parseHosts(text string) ([]string, error) {
	hosts := entriesOf(text)
	for _, host := range hosts {
		if _, err := egress.ParsePattern(host); err != nil {
			return nil, refusal.Invalid.Mark(err)
		}
	}
	return hosts, nil
}
