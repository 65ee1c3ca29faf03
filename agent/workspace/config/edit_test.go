package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"reasonix/agent/refusal"
)

func TestEditsChangeOnlyWhatTheyMust(t *testing.T) {
	steps := func(f string) error { return Set(f, "agent.max_steps", 7) }
	server := Plugin{Name: "b", Command: "new", Env: map[string]string{"K": "${K}"}}
	for _, c := range []struct {
		name, before, after string
		edit                func(file string) error
	}{
		{"config.toml", "", "[agent]\nmax_steps = 7\n", steps},
		{"config.toml", "[agent] # a\nmax_steps   = 1 # b\nmine = 2", "[agent] # a\nmax_steps   = 7 # b\nmine = 2", steps},
		{"config.toml", "\uFEFF[Agent]\r\nmine = 2\r\n\r\n# tools\r\n[tools]", "\uFEFF[Agent]\r\nmine = 2\r\nmax_steps = 7\r\n\r\n# tools\r\n[tools]", steps},
		{"config.toml", "agent.mine = 2\n[tools]\n", "agent.mine = 2\nagent.max_steps = 7\n[tools]\n", steps},
		{"config.toml", "agent = {mine = 2} # a\n", "agent = { max_steps = 7, mine = 2 } # a\n", steps},
		{"config.toml", "x = '''\n[agent]\nmax_steps = 1\n'''", "x = '''\n[agent]\nmax_steps = 1\n'''\n\n[agent]\nmax_steps = 7\n", steps},
		{"config.toml", "# a\n[agent]\n", "language = \"zh\"\n\n# a\n[agent]\n", func(f string) error { return Set(f, "language", "zh") }},
		{"config.toml", "[agent]\n# a\nmax_steps = 1\n# b\n", "[agent]\n# a\n# b\n", func(f string) error { return Unset(f, "agent.max_steps") }},
		{
			"config.toml", "[permissions]\ndeny = [\n  # why\n  'Read', # a\n  'Edit', # b\n]\n", "[permissions]\ndeny = [\n  \"Bash\",\n  # why\n  \"Read\", # a\n]\n",
			func(f string) error { return Set(f, "permissions.deny", []string{"Bash", "Read"}) },
		},
		{
			"config.toml", "[[plugins]]\nname = 'a'\n\n[[plugins]]\nname = 'b' # n\ncommand = 'old' # c\nmine = 1\nauto_start = false\n[plugins.env]\nA = 'b'\n\n[tools]\n",
			"[[plugins]]\nname = 'a'\n\n[[plugins]]\nname = 'b' # n\ncommand = \"new\" # c\nmine = 1\nenv = { K = \"${K}\" }\n\n[tools]\n",
			func(f string) error { return PutPlugin(f, server) },
		},
		{
			"config.toml", "x = 1\n\n[[plugins]]\n# n\nname = 'a'\n[plugins.env]\nA = 'b'\n\n# next\n[[plugins]]\nname = 'b'\n", "x = 1\n\n# next\n[[plugins]]\nname = 'b'\n",
			func(f string) error { return RemovePlugin(f, "a") },
		},
		{"config.toml", "remotes = [{name = 'a'}]\n", "remotes = []\n", func(f string) error { return RemoveRemote(f, "a") }},
		{
			"config.toml", "remotes = []\n", "remotes = [{ name = \"a\", url = \"http://a\" }]\n",
			func(f string) error { return PutRemote(f, Remote{Name: "a", URL: "http://a"}) },
		},
		{"config.toml", "default_model = 'mine/big'\n" + mine, "", func(f string) error { return RemoveProvider(f, "mine") }},
		{
			".mcp.json", "", "{\n  \"mcpServers\": {\n    \"a\": {\n      \"type\": \"http\",\n      \"url\": \"http://a?b&c\"\n    }\n  }\n}\n",
			func(f string) error { return PutPlugin(f, Plugin{Name: "a", URL: "http://a?b&c"}) },
		},
		{
			".mcp.json", "{\r\n\t\"z\": [1, 2],\r\n\t\"mcpServers\": {\r\n\t\t\"b\": {\r\n\t\t\t\"args\": [\"x\"],\r\n\t\t\t\"mine\": 1,\r\n\t\t\t\"command\": \"old\"\r\n\t\t}\r\n\t}\r\n}",
			"{\r\n\t\"z\": [1, 2],\r\n\t\"mcpServers\": {\r\n\t\t\"b\": {\r\n\t\t\t\"mine\": 1,\r\n\t\t\t\"command\": \"new\",\r\n\t\t\t\"env\": {\r\n\t\t\t\t\"K\": \"${K}\"\r\n\t\t\t}\r\n\t\t}\r\n\t}\r\n}",
			func(f string) error { return PutPlugin(f, server) },
		},
		{".mcp.json", `{"mcpServers": {"a": {}, "b": 1}}`, `{"mcpServers": {"a": {}}}`, func(f string) error { return RemovePlugin(f, "b") }},
	} {
		s := newSetup(t, files{c.name: c.before})
		if err := c.edit(s.path(c.name)); err != nil || s.read(c.name) != c.after {
			t.Errorf("%q became\n%q, %v; want\n%q", c.before, s.read(c.name), err, c.after)
		}
	}
}

func TestBadEditsChangeNothing(t *testing.T) {
	s := newSetup(t, files{UserFile: mine, ProjectFile: "[agent", MCPFile: "{,}"})
	user := s.path(UserFile)
	for want, err := range map[string]error{
		"from 0 to 1":        Set(user, "agent.compact_ratio", 1.5),
		"whole number":       Set(user, "agent.max_steps", "7"),
		"not a setting":      Set(user, "agent.steps", 7),
		"not a rule":         Set(user, "permissions.deny", []string{"rm -rf"}),
		"starts with https":  PutProvider(user, Provider{Name: "a", BaseURL: "a.com", Model: "m"}),
		"command is missing": PutPlugin(user, Plugin{Name: "a"}),
		"expanded":           PutPlugin(user, Plugin{Name: "a", Command: "a", Raw: &Plugin{}}),
		"cannot set serve":   Set(s.path(ProjectFile), "serve.auth_mode", "none"),
		"line break":         SaveKey(s.home, "K", "a\nPATH=b"),
	} {
		if !errors.Is(err, refusal.Invalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if err := RemovePlugin(user, "a"); !errors.Is(err, refusal.NotFound) {
		t.Errorf("removing nothing gave %v", err)
	}
	for _, err := range []error{Set(s.path(ProjectFile), "language", "en"), PutPlugin(s.path(MCPFile), Plugin{Name: "a", Command: "a"})} {
		if _, ok := errors.AsType[*Error](err); !ok {
			t.Errorf("editing a broken file gave %v", err)
		}
	}
	if s.read(UserFile) != mine || s.read(ProjectFile) != "[agent" || s.read(MCPFile) != "{,}" {
		t.Error("a file changed")
	}
}

func TestSavingALoadedEntryChangesNothing(t *testing.T) {
	theirs, _ := os.ReadFile("testdata/npm-1.38.11.toml")
	written := files{UserFile: string(theirs), MCPFile: `{"mcpServers": {"a": {"url": "http://a", "headers": {"A": "${A:-b}"}}}}`}
	s := newSetup(t, written)
	c := s.load()
	s.must(PutProvider(c.Providers[1].Source, c.Providers[1]))
	s.must(PutPlugin(c.Plugins[0].Source, *c.Plugins[0].Raw))
	for name, text := range written {
		if s.read(name) != text {
			t.Errorf("%s became\n%s", name, s.read(name))
		}
	}
}

func TestSaveKey(t *testing.T) {
	s := newSetup(t, files{EnvFile: "# mine\r\nexport KEY=old\r\nKEY2=b\r\nKEY=older\r\nLAST=c"})
	s.must(SaveKey(s.home, "KEY", " a$B #c\n"))
	info, _ := os.Stat(s.path(EnvFile))
	if got := s.read(EnvFile); got != "# mine\r\nKEY='a$B #c'\r\nKEY2=b\r\nLAST=c\r\n" || runtime.GOOS != "windows" && info.Mode() != 0o600 {
		t.Errorf("got %q with mode %v", got, info.Mode())
	}
	s.must(SaveKey(s.home, "KEY2", ""))
	if c := s.load(); c.Key("KEY") != "a$B #c" || c.Key("KEY2") != "" {
		t.Errorf("read back %q and %q", c.Key("KEY"), c.Key("KEY2"))
	}
}

func TestFirstRun(t *testing.T) {
	for _, v := range append(Vendors(), Vendor{KeyURL: "-", Provider: Provider{Name: "1.example", BaseURL: "https://example.com"}}) {
		s, p, key := newSetup(t, nil), v.Provider, ""
		t.Setenv("DEEPSEEK_API_KEY", "")
		if s.load().Ready() {
			t.Fatal("an empty home is ready")
		}
		if p.Models == nil {
			p.Model = "installed"
		}
		if v.KeyURL != "" {
			key, p.APIKeyEnv = "sk-1", cmp.Or(p.APIKeyEnv, "MADE_UP_KEY")
		}
		if p.APIKeyEnv != "" {
			t.Setenv(p.APIKeyEnv, "")
		}
		s.must(SaveFirstRun(s.home, p, key))
		c := s.load()
		if m, _ := c.ResolveModel(""); !c.Ready() || m.Name != p.Name || m.APIKey != key || len(c.Warnings) > 0 || strings.Contains(s.read(UserFile), "sk-1") {
			t.Errorf("%s: got %+v, %v from\n%s", p.Name, m, c.Warnings, s.read(UserFile))
		}
	}
	s := newSetup(t, files{UserFile: mine})
	s.must(SaveFirstRun(s.home, Provider{Name: "mine", BaseURL: "https://mine.example/v1", Model: "new"}, ""))
	if m, _ := s.load().ResolveModel(""); m.Ref != "mine/new" || m.KeyEnv != "MINE_KEY" || m.ContextWindow != 5000 {
		t.Errorf("a second setup lost settings: %+v", m)
	}
}

func TestAnyEditsReadBackAndKeepTheRest(t *testing.T) {
	s := newSetup(t, nil)
	sections := []string{
		"[agent] # keep\nmax_steps = 1 # keep\n", "# keep\n[permissions]\ndeny = [ # keep\n 'Read(])', ]\n", "[ 'mine' . \"a.b\" ]\nkeep = \"\"\"\n[[plugins]] # keep\n\"\"\"\"\n",
		"[[plugins]]\nname = 'a'\ncommand = 'x'\n[plugins.env]\nA = '#'\n", "[[other]]\nkeep = [[1], {a = 1979-05-27}]\n", "[tools.web_search]\nkeep = '\\'\n",
	}
	rapid.Check(t, func(t *rapid.T) {
		chosen := rapid.Permutation(sections).Draw(t, "sections")[:rapid.IntRange(0, len(sections)).Draw(t, "count")]
		nl := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline")
		before, file := strings.ReplaceAll("# keep\n"+strings.Join(chosen, ""), "\n", nl), s.path(UserFile)
		s.write(files{UserFile: before})
		text := rapid.String().Filter(func(s string) bool { return !strings.Contains(s, "${") && !strings.Contains(s, "keep") })
		for range rapid.IntRange(1, 2).Draw(t, "rounds") {
			n, words := rapid.IntRange(0, 99).Draw(t, "n"), rapid.SliceOfN(text, 1, 3).Draw(t, "words")
			p := Plugin{Name: rapid.SampledFrom([]string{"a", "b"}).Draw(t, "name"), Type: "stdio", Command: "x", Args: words, Env: map[string]string{words[0]: "v"}}
			deny := []string{fmt.Sprintf("Read(%d)", n)}
			err := errors.Join(Set(file, "agent.max_steps", n), Set(file, "tools.enabled", words), Set(file, "permissions.deny", deny), PutPlugin(file, p))
			c, loadErr := Load(Options{Home: s.home})
			if err != nil || loadErr != nil {
				t.Fatal(err, loadErr, s.read(UserFile))
			}
			p.Source = file
			saved := slices.ContainsFunc(c.Plugins, func(got Plugin) bool { return reflect.DeepEqual(*got.Raw, p) })
			if !saved || c.Agent.MaxSteps != n || !slices.Equal(c.Tools.Enabled, words) || !slices.Equal(c.Permissions.Deny, deny) {
				t.Fatalf("read back %+v from\n%s", c, s.read(UserFile))
			}
			if n%2 == 0 && RemovePlugin(file, p.Name) != nil {
				t.Fatalf("cannot remove from\n%s", s.read(UserFile))
			}
		}
		if after := s.read(UserFile); strings.Count(after, "keep") != strings.Count(before, "keep") || strings.Count(after, "\n") != strings.Count(after, nl) {
			t.Fatalf("%q became %q", before, after)
		}
	})
}
