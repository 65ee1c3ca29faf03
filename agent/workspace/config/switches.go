package config

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/config/internal/check"
	"reasonix/agent/workspace/config/internal/source"
	"reasonix/providers/catalogue"
	"reasonix/providers/phrase"
)

// The variables that say where a user's code may go.
const (
	searchVariable  = "REASONIX_SEARCH"
	gatewayVariable = "DEEPSEEK_BASE_URL"
)

// readSwitches refuses a value that it cannot read, since whoever set one counts on it.
func (l *loader) readSwitches() error {
	switch value := strings.ToLower(l.env.User(searchVariable)); {
	case slices.Contains([]string{"off", "false", "0", "no", "none", "disabled"}, value):
		l.WebOff = true
	case !slices.Contains([]string{"", "on", "true", "1", "yes", "auto", "enabled"}, value):
		return l.badVariable(searchVariable, phrase.New("must be one of %s", `"on", "off"`))
	}
	if bad := check.OptionalURL(nil, l.Gateway()); bad != nil {
		return l.badVariable(gatewayVariable, bad.Problem)
	}
	return nil
}

func (l *loader) badVariable(name string, what phrase.Phrase) error {
	if file := filepath.Join(l.Home, EnvFile); strings.TrimSpace(l.env.Home[name]) == l.env.User(name) {
		line, _ := assignment(file, name)
		return source.At(file, line, phrase.New("%s %s", name, what))
	}
	return refusal.Invalid.Errorf("the environment variable %s %s", name, what)
}

// warnOfProjectSwitches is for a project's .env, which must not steer the user's key.
func (l *loader) warnOfProjectSwitches() {
	file := filepath.Join(l.Workspace, EnvFile)
	for _, name := range []string{searchVariable, gatewayVariable} {
		if line, value := assignment(file, name); value != "" && l.env.User(name) == "" && catalogue.VendorAt(value) != catalogue.DeepSeek {
			l.warn(phrase.Of(source.At(file, line, phrase.New("%s has no effect in a project; set it in the environment or in %s", name, filepath.Join(l.Home, EnvFile)))))
		}
	}
}

// assignment finds a variable in a .env file without judging the rest of it.
func assignment(file, name string) (line int, value string) {
	text, _ := source.ReadText(file, source.MaxSize)
	for i, one := range strings.Split(text, "\n") {
		if left, right, _ := strings.Cut(one, "="); strings.TrimSpace(strings.TrimPrefix(left, "export ")) == name {
			return i + 1, strings.Trim(right, " \t\r\"'")
		}
	}
	return 1, ""
}

// Gateway is the address that stands in for DeepSeek's own, or "".
func (c *Config) Gateway() string {
	if address := c.env.User(gatewayVariable); catalogue.VendorAt(address) != catalogue.DeepSeek {
		return address
	}
	return ""
}

// Routed returns where the requests for a provider's address go.
func (c *Config) Routed(address string) string {
	gateway := c.Gateway()
	own, err := url.Parse(address)
	if gateway == "" || err != nil || catalogue.VendorAt(address) != catalogue.DeepSeek {
		return address
	}
	// DeepSeek serves other protocols under paths of their own.
	if path := strings.TrimPrefix(strings.TrimRight(own.Path, "/"), "/v1"); path != "" {
		return strings.TrimSuffix(strings.TrimRight(gateway, "/"), path) + path
	}
	return gateway
}
