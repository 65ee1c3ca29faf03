package host

import (
	"math"
	"strconv"
	"strings"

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
func (h *Host) SetPreference(workspace string, inProject bool, key, text string) error {
	p, err := h.project(workspace)
	if err != nil {
		return err
	}
	if key == effortKey && !inProject {
		return h.setDefaultEffort(text)
	}
	save, ok := preferenceSavers()[key]
	if !ok {
		return failf(ErrInvalid, "%q cannot be changed here; edit the file", key)
	}
	file, text := p.settingsFile(inProject), strings.TrimSpace(text)
	return p.editSettings(file, key, func() error {
		if text == "" {
			return config.Unset(file, key)
		}
		if strings.HasSuffix(key, "_model") {
			if err := p.checkModel(inProject, text); err != nil {
				return err
			}
		}
		return save(file, key, text)
	})
}

// checkModel keeps the user's file from naming a model that only one project has.
func (p *project) checkModel(inProject bool, ref string) error {
	load := p.host.userConfig
	if inProject {
		load = p.config
	}
	cfg, err := load()
	if err == nil {
		_, err = cfg.ResolveModel(ref)
	}
	return fail(ErrInvalid, err)
}

func (h *Host) setDefaultEffort(effort string) error {
	cfg, err := h.userConfig()
	if err != nil {
		return err
	}
	provider, err := defaultProvider(cfg)
	if err != nil {
		return err
	}
	provider.Effort = effort
	return config.PutProvider(h.inHome(config.UserFile), provider)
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
		return false, failf(ErrInvalid, "%q is neither true nor false", text)
	}
	return on, nil
}

func parseAmount(text string) (float64, error) {
	amount, err := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64)
	if err != nil || math.IsNaN(amount) || math.IsInf(amount, 0) {
		return 0, failf(ErrInvalid, "%q is not a number; write one such as 1.5", text)
	}
	return amount, nil
}

func parseCount(text string) (int, error) {
	count, err := strconv.Atoi(text)
	if err != nil {
		return 0, failf(ErrInvalid, "%q is not a whole number; write one such as 50", text)
	}
	return count, nil
}

func parseRules(text string) ([]string, error) {
	rules := entriesOf(text)
	_, err := permission.NewPolicy("ask", nil, nil, rules, "/")
	return rules, fail(ErrInvalid, err)
}
