package config

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"reasonix/agent/workspace/config/internal/bind"
	"reasonix/agent/workspace/config/internal/variable"
	"reasonix/agent/workspace/internal/ruletext"
	"reasonix/agent/workspace/internal/tomldoc"
	"reasonix/agent/workspace/npm"
	"reasonix/providers"
	"reasonix/providers/phrase"
	"reasonix/tools/egress"
	"reasonix/tools/toolname"
)

// normalize checks what a field's tags cannot, and gives words their canonical
// spelling.
func (c *Config) normalize() *bind.Error {
	return cmp.Or(c.normalizeLanguage(), c.Agent.normalize(), c.Permissions.normalize(), c.Serve.check(), c.Tools.WebSearch.check(),
		checkHosts(c.Sandbox.AllowHosts), checkOptionalURL(keyPath("update.url"), c.Update.URL))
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
		checkPositive("agent.max_subagent_concurrency", float64(a.MaxSubagentConcurrency)),
		checkPositive("agent.tool_result_snip_ratio", a.ToolResultSnipRatio),
		checkPositive("agent.compact_ratio", a.CompactRatio),
		checkPositive("agent.compact_force_ratio", a.CompactForceRatio))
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
	return cmp.Or(checkRules("permissions.allow", p.Allow, parses), checkRules("permissions.ask", p.Ask, ruletext.Check), checkRules("permissions.deny", p.Deny, ruletext.Check))
}

// checkNames respells the enabled tools, and warns of names that allow nothing. Those fail
// on the safe side, unlike a deny or ask rule.
func (l *loader) checkNames(y *layer) {
	if bad := checkRules("permissions.allow", y.values.Permissions.Allow, ruletext.Check); bad != nil {
		l.warnAt(y.file, bad)
	}
	for i, written := range y.values.Tools.Enabled {
		if name, ok := toolname.Resolve(ruletext.Tidy(written)); ok {
			y.values.Tools.Enabled[i] = name
		} else {
			l.warnAt(y.file, problem(keyPath("tools.enabled").With(strconv.Itoa(i)), phrase.New("has a bad entry: %v", toolname.Missing(written))))
		}
	}
}

func checkRules(key string, rules []string, check func(string) error) *bind.Error {
	for i, text := range rules {
		if err := check(text); err != nil {
			return problem(keyPath(key).With(strconv.Itoa(i)), phrase.New("has a bad entry: %v", err))
		}
	}
	return nil
}

func checkHosts(hosts []string) *bind.Error {
	for _, text := range hosts {
		if _, err := egress.ParsePattern(text); err != nil {
			return problem(keyPath("sandbox.allow_hosts"), phrase.New("has a bad entry: %v; write host, *.domain, host:port or *", err))
		}
	}
	return nil
}

func (s *Serve) check() *bind.Error {
	if _, _, err := net.SplitHostPort(s.Addr); err != nil {
		return problem(keyPath("serve.addr"), phrase.New(`must be a host and port, as in "127.0.0.1:8787"`))
	}
	if s.PasswordHash != "" && !strings.HasPrefix(s.PasswordHash, "$2") {
		return problem(keyPath("serve.password_hash"), phrase.New("is not a bcrypt hash; make one with `reasonix serve --hash-password`"))
	}
	return cmp.Or(checkPositive("serve.login_days", float64(s.LoginDays)), s.normalizePreviews())
}

func (w *WebSearch) check() *bind.Error {
	return cmp.Or(checkOptionalURL(keyPath("tools.web_search.endpoint"), w.Endpoint),
		checkVariable(keyPath("tools.web_search.api_key_env"), w.APIKeyEnv))
}

func checkPositive(key string, n float64) *bind.Error {
	if n == 0 {
		return problem(keyPath(key), phrase.New("must be more than 0; remove it for the default"))
	}
	return nil
}

func checkName(entry tomldoc.Path, name string, taken bool) *bind.Error {
	switch {
	case strings.TrimSpace(name) == "":
		return problem(entry.With("name"), phrase.New(`is missing; add name = "..." to this entry`))
	case taken:
		return problem(entry.With("name"), phrase.New("%q is used twice; rename or remove one entry", name))
	}
	return nil
}

func checkURL(at tomldoc.Path, address string) *bind.Error {
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return problem(at, phrase.New("must be an address that starts with https:// or http://"))
	}
	return nil
}

func checkOptionalURL(at tomldoc.Path, address string) *bind.Error {
	if address == "" {
		return nil
	}
	return checkURL(at, address)
}

// checkVariable catches a key pasted where its variable's name belongs.
func checkVariable(at tomldoc.Path, name string) *bind.Error {
	if name != "" && !variable.IsName(name) {
		return problem(at, phrase.New("must be the name of a variable, such as MY_API_KEY; the key itself goes in the .env file of the Reasonix home"))
	}
	return nil
}

// printable keeps a project's text from steering the terminal that shows it.
func printable(p phrase.Phrase) phrase.Phrase {
	p.Values = slices.Clone(p.Values)
	for i, value := range p.Values {
		p.Values[i] = printable(value)
	}
	p.Text = strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return unicode.ReplacementChar
		}
		return r
	}, p.Text)
	return p
}
