package config

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// loaded returns the settings, and their error or else their warnings.
func loaded(t *testing.T, written files) (*Config, string) {
	s := newSetup(t, written)
	c, err := Load(Options{Home: s.home, Workspace: s.workspace})
	if err != nil {
		return nil, err.Error()
	}
	return c, fmt.Sprint(c.Warnings)
}

func TestAnIdleGuardIsNamedWithItsLine(t *testing.T) {
	for _, c := range []struct {
		written files
		loads   bool
		want    string
	}{
		{files{UserFile: "[permissions]\ndeny = [\n  # don't\n  'Bash(rm:*)',\n  \"Bsh(mv:*)\",\n]"}, false, "config.toml: line 5: permissions.deny"},
		{files{ProjectFile: "permissions.ask = ['Read($NOWHERE/a)']"}, false, "reasonix.toml: line 1: permissions.ask"},
		{files{UserFile: mine + "deny = ['Bash(rm:*)']"}, false, "line 7: providers.deny guards nothing there; write it as deny under [permissions]"},
		{files{ProjectFile: "[permission]\nask = ['Bash']"}, false, "line 2: permission.ask guards nothing"},
		{files{UserFile: "[sandbox]\nforbid_reads = ['a']"}, false, "write it as forbid_read under [sandbox]"},
		{files{UserFile: "permissions.allow = ['Bsh(ls)']"}, true, "did you mean bash(ls)?"},
		{files{UserFile: "[tools]\nenabled = ['Bash',\n'read_fil']"}, true, "line 3: tools.enabled has a bad entry: there is no tool read_fil; did you mean read_file?"},
		{files{EnvFile: "A=1\nREASONIX_SEARCH=of"}, false, ".env: line 2: REASONIX_SEARCH"},
		{files{EnvFile: "DEEPSEEK_BASE_URL=gateway.example"}, false, ".env: line 1: DEEPSEEK_BASE_URL must be an address"},
		{files{projectEnv: "\nexport DEEPSEEK_BASE_URL=https://gateway.example"}, true, ".env: line 2: DEEPSEEK_BASE_URL has no effect in a project"},
	} {
		if cfg, said := loaded(t, c.written); (cfg != nil) != c.loads || !strings.Contains(said, c.want) {
			t.Errorf("%v: loaded %t, said %s", c.written, cfg != nil, said)
		}
	}
}

func TestEnabledToolsAreRespelt(t *testing.T) {
	if c, _ := loaded(t, files{UserFile: "tools.enabled = ['Bash', 'Read', 'WebFetch', 'read_fil']"}); !slices.Equal(c.Tools.Enabled, []string{"bash", "read_file", "web_fetch", "read_fil"}) {
		t.Error(c.Tools.Enabled)
	}
}

func TestAServerIsSwitchedOffAsOtherClientsDoIt(t *testing.T) {
	s := newSetup(t, files{
		MCPFile:  `{"mcpServers": {"a": {"command": "x", "enabled": false}, "b": {"command": "x", "Enabled": "false"}, "on": {"command": "x", "enabled": true, "excludeTools": ["drop"]}}}`,
		UserFile: "[[plugins]]\nname = 'c'\ncommand = 'x'\nenabled = false",
	})
	for _, off := range []bool{true, false} {
		c, err := Load(Options{Home: s.home, Workspace: s.workspace})
		if s.must(err); len(c.Plugins) != 4 || !slices.Equal(c.Plugins[3].DisabledTools, []string{"drop"}) {
			t.Fatalf("%+v", c.Plugins)
		}
		for _, p := range c.Plugins {
			if p.Disabled != (off && p.Name != "on") {
				t.Errorf("%s is disabled: %t", p.Name, p.Disabled)
			}
			p.Raw.Disabled = false
			s.must(PutPlugin(p.Source, *p.Raw))
		}
	}
}

func TestAProjectSwitchesOffAServerByItsNameAlone(t *testing.T) {
	c, said := loaded(t, files{UserFile: "[[plugins]]\nname = 'db'\ncommand = 'x'", MCPFile: `{"mcpServers": {"db": {"enabled": false}}}`})
	if len(c.Plugins) != 1 || !c.Plugins[0].Disabled || said != "[]" {
		t.Errorf("%+v, %s", c.Plugins, said)
	}
}

func TestAGatewayStandsInForDeepSeek(t *testing.T) {
	t.Setenv("DEEPSEEK_BASE_URL", "https://gateway.example/ds")
	provider := func(address string) string {
		return fmt.Sprintf("[[providers]]\nname = 'd'\nmodel = 'm'\nbase_url = %q", address)
	}
	for toml, want := range map[string]string{
		"": "https://gateway.example/ds", mine: "https://mine.example/v1",
		provider("https://api.deepseek.com/v1"):        "https://gateway.example/ds",
		provider("https://api.deepseek.com/anthropic"): "https://gateway.example/ds/anthropic",
	} {
		if c, said := loaded(t, files{UserFile: toml}); c == nil || c.Models()[0].BaseURL != want {
			t.Errorf("%q does not go to %s: %s", toml, want, said)
		}
	}
}
