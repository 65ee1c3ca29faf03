package config

import (
	"cmp"
	"net"
	"slices"
	"strconv"
	"strings"

	"reasonix/agent/workspace/config/internal/bind"
	"reasonix/agent/workspace/config/internal/check"
	"reasonix/agent/workspace/internal/ruletext"
	"reasonix/agent/workspace/internal/tomldoc"
	"reasonix/agent/workspace/npm"
	"reasonix/providers"
	"reasonix/providers/phrase"
	"reasonix/tools/toolname"
)

// normalize checks what a field's tags cannot, and gives words their canonical
// spelling.
func (c *Config) normalize() *bind.Error {
	return cmp.Or(c.normalizeLanguage(), c.Agent.normalize(), c.Permissions.normalize(), c.Serve.check(), c.Tools.WebSearch.check(),
		check.Hosts(c.Sandbox.AllowHosts), check.OptionalURL(keyPath("update.url"), c.Update.URL))
}

func (c *Config) normalizeLanguage() *bind.Error {
	base, _, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(c.Language), "_", "-"), "-")
	if c.Language = strings.TrimPrefix(base, "auto"); !slices.Contains([]string{"", "en", "zh"}, c.Language) {
		return problem(keyPath("language"), phrase.New("must be one of %s", `"auto", "en", "zh"`))
	}
	return nil
}

func (a *Agent) normalize() *bind.Error {
	for profile, effort := range a.SubagentEfforts {
		if bad := normalizeEffort(keyPath("agent.subagent_efforts").With(profile), &effort); bad != nil {
			return bad
		}
		a.SubagentEfforts[profile] = effort
	}
	return cmp.Or(normalizeEffort(keyPath("agent.subagent_effort"), &a.SubagentEffort),
		check.Positive("agent.max_subagent_concurrency", float64(a.MaxSubagentConcurrency)),
		check.Positive("agent.tool_result_snip_ratio", a.ToolResultSnipRatio),
		check.Positive("agent.compact_ratio", a.CompactRatio),
		check.Positive("agent.compact_force_ratio", a.CompactForceRatio))
}

func normalizeEffort(at tomldoc.Path, effort *string) *bind.Error {
	if *effort = npm.Effort(strings.ToLower(*effort)); *effort == "auto" {
		*effort = ""
	} else if *effort != "" && !slices.Contains(providers.Efforts, *effort) {
		return problem(at, phrase.New("must be auto or one of %s", strings.Join(providers.Efforts, ", ")))
	}
	return nil
}

func (p *Permissions) normalize() *bind.Error {
	var ok bool
	if p.Preset, ok = PresetName(p.Preset); !ok {
		return problem(keyPath("permissions.preset"), phrase.New("must be one of %s", strings.Join(presetNames, ", ")))
	}
	parses := func(text string) error { _, err := ruletext.Parse(text); return err }
	return cmp.Or(check.Rules("permissions.allow", p.Allow, parses), check.Rules("permissions.ask", p.Ask, ruletext.Check), check.Rules("permissions.deny", p.Deny, ruletext.Check))
}

// checkNames respells the enabled tools, and warns of names that allow nothing. Those fail
// on the safe side, unlike a deny or ask rule.
func (l *loader) checkNames(y *layer) {
	if bad := check.Rules("permissions.allow", y.values.Permissions.Allow, ruletext.Check); bad != nil {
		l.warnAt(y.File, bad)
	}
	for i, written := range y.values.Tools.Enabled {
		if name, ok := toolname.Resolve(ruletext.Tidy(written)); ok {
			y.values.Tools.Enabled[i] = name
		} else {
			l.warnAt(y.File, problem(keyPath("tools.enabled").With(strconv.Itoa(i)), phrase.New("has a bad entry: %v", toolname.Missing(written))))
		}
	}
}

func (s *Serve) check() *bind.Error {
	if _, _, err := net.SplitHostPort(s.Addr); err != nil {
		return problem(keyPath("serve.addr"), phrase.New(`must be a host and port, as in "127.0.0.1:8787"`))
	}
	if s.PasswordHash != "" && !strings.HasPrefix(s.PasswordHash, "$2") {
		return problem(keyPath("serve.password_hash"), phrase.New("is not a bcrypt hash; make one with `reasonix serve --hash-password`"))
	}
	return cmp.Or(check.Positive("serve.login_days", float64(s.LoginDays)), s.normalizePreviews())
}

func (w *WebSearch) check() *bind.Error {
	return cmp.Or(check.OptionalURL(keyPath("tools.web_search.endpoint"), w.Endpoint),
		check.Variable(keyPath("tools.web_search.api_key_env"), w.APIKeyEnv))
}
