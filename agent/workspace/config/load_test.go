package config

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"reasonix/agent/workspace/config/internal/place"
	"reasonix/agent/workspace/config/internal/source"
	"reasonix/agent/workspace/config/internal/variable"
	"reasonix/agent/workspace/npm"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/realpath"
)

const mine = `[[providers]]
name = "mine"
base_url = "https://mine.example/v1"
models = ["small", "big"]
api_key_env = "MINE_KEY"
context_window = 5000
`

// projectEnv names the project's .env among files; EnvFile is the home's.
const projectEnv = "./.env"

type files map[string]string

type setup struct {
	testing.TB
	home, workspace string
}

func newSetup(t testing.TB, written files) setup {
	s := setup{t, realpath.Of(t.TempDir()), realpath.Of(t.TempDir())}
	s.write(written)
	return s
}

func (s setup) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s setup) path(name string) string {
	if name == UserFile || name == EnvFile || name == npm.ActivationFile {
		return filepath.Join(s.home, name)
	}
	return filepath.Join(s.workspace, name)
}

func (s setup) write(written files) {
	for name, text := range written {
		s.must(os.WriteFile(s.path(name), []byte(text), 0o644))
	}
}

func (s setup) read(name string) string {
	raw, _ := os.ReadFile(s.path(name))
	return string(raw)
}

func (s setup) load(accepted ...Held) *Config {
	s.Helper()
	c, err := Load(Options{Home: s.home, Workspace: s.workspace, Accepted: func(fingerprint string) bool {
		return slices.ContainsFunc(accepted, func(h Held) bool { return h.Fingerprint == fingerprint })
	}})
	s.must(err)
	return c
}

func (s setup) warns(c *Config, want ...string) {
	s.Helper()
	if !slices.EqualFunc(phrase.English(c.Warnings), want, strings.Contains) {
		s.Errorf("got the warnings %q, want %q", c.Warnings, want)
	}
}

func TestPrecedenceAndSources(t *testing.T) {
	s := newSetup(t, files{
		UserFile:    "language = 'zh_CN'\n[agent]\ntemperature = 1\nmax_steps = 9\n[permissions]\npreset = 'yolo'\n",
		ProjectFile: "[agent]\ntemperature = 0.0\ncompact_ratio = 0.4\n",
	})
	c := s.load()
	if a := c.Agent; *a.Temperature != 0 || a.MaxSteps != 9 || a.ToolResultSnipRatio >= 0.4 || c.Language != "zh" || c.Permissions.Preset != "workspace-write" {
		t.Errorf("got %+v", c)
	}
	for key, want := range map[string]string{"agent.temperature": s.path(ProjectFile), "agent.max_steps": s.path(UserFile), "serve.addr": ""} {
		if c.Source(key) != want {
			t.Errorf("%s comes from %q, want %q", key, c.Source(key), want)
		}
	}
}

func TestBadValuesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"\n[agent\n":                                    "correct the TOML",
		"\ndefault_model = deepseek":                    "line 2: expected value but found \"deepseek\" instead; put text in straight quotes",
		"[sandbox]\nallow_write = [\"C:\\Users\"]":      "single quotes",
		"[agent]\n\nmax_steps = 'many'":                 "line 3: agent.max_steps must be a whole number",
		"[agent]\ncompact_ratio = 80":                   "line 2: agent.compact_ratio is 80; use a number from 0 to 1",
		"\na" + strings.Repeat(".a", 20_000) + " = 1":   "line 2: tables and lists nest too deeply",
		"a = " + strings.Repeat("{a = ", 20_000):        "line 1: tables and lists nest too deeply",
		"[agent]\ntemperature = nan":                    "line 2: agent.temperature is NaN",
		"[tools]\nbash_timeout_seconds = -1":            "line 2: tools.bash_timeout_seconds is -1",
		"[permissions]\nmode = 'never'":                 `line 2: permissions.mode must be one of "ask", "allow", "deny"`,
		"[permissions]\ndeny = 'Bash'":                  "line 2: permissions.deny must be a list",
		"[permissions]\ndeny = ['Bash(rm']":             `line 2: permissions.deny has a bad entry: "Bash(rm" is not a rule`,
		"[serve]\npassword_hash = 'hush'":               "line 2: serve.password_hash is not a bcrypt hash",
		"\n[providers]\nname = 'a'":                     "line 2: providers must be a list; start each entry with [[providers]]",
		mine + mine:                                     `line 8: providers.name "mine" is used twice`,
		mine + "kind = 'gemini'\n" + mine:               `line 7: providers.kind "gemini" is unknown; use one of anthropic, openai, responses`,
		mine + "default = 'huge'":                       `line 7: providers.default "huge" is not in models`,
		mine + "[[providers]]\nname = 'b'":              "line 7: providers.models must name",
		strings.Replace(mine, "MINE_KEY", "sk-hush", 1): "line 5: providers.api_key_env must be the name of a variable",
	} {
		s := newSetup(t, files{UserFile: text})
		_, err := Load(Options{Home: s.home})
		if bad, ok := errors.AsType[*Error](err); !ok || bad.File != s.path(UserFile) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestUnknownKeysAreWarnings(t *testing.T) {
	s := newSetup(t, files{UserFile: mine + "api_key = 'hush'\n", ProjectFile: "[agent]\nmax_stesp = 1\n[extra]\na = 1\nb = 2\n"})
	s.warns(s.load(), "config.toml: line 7: providers.api_key is not read", "reasonix.toml: line 2: agent.max_stesp is an unknown key", "line 3: extra is an unknown")
}

func TestServerWarningsGoByWhatWasReadAndNotByTheirWords(t *testing.T) {
	c := newSetup(t, files{UserFile: "'MCP server' = 1\n[[plugins]]\nname = 'a'\ncommand = 'a'\narsg = []\n", MCPFile: "{"}).load()
	if got := phrase.English(c.ServerWarnings); len(c.Warnings) != 3 || !slices.EqualFunc(got, []string{"plugins.arsg", MCPFile}, strings.Contains) {
		t.Errorf("got %q of %q", got, c.Warnings)
	}
}

func TestTheNpmPackagesFileLoadsQuietly(t *testing.T) {
	written, _ := os.ReadFile("testdata/npm-1.38.11.toml")
	s := newSetup(t, files{UserFile: string(written), ProjectFile: string(written)})
	c := s.load()
	s.warns(c)
	if m, err := c.ResolveModel(""); err != nil || m.Ref != "deepseek-flash/deepseek-v4-flash" || m.Effort != "high" || m.Price.Output != 1.2 || len(c.Held) > 0 {
		t.Errorf("got %+v, %v, holding %v", m, err, c.Held)
	}
}

func TestTheNpmPackagesOtherSettings(t *testing.T) {
	s := newSetup(t, files{EnvFile: "MINE_KEY=k", UserFile: mine + "request_url = 'https://full.example/chat'\nauth_header = true\n[network]\nproxy_mode = 'custom'\n"})
	c := s.load()
	s.warns(c, "line 10: network.proxy_mode is not read; set HTTPS_PROXY")
	p := c.Providers[0]
	if m := defaultModel(c); m.BaseURL != "https://full.example/chat" || m.Headers["Authorization"] != "Bearer k" {
		t.Errorf("got %+v", m)
	}
	p.BaseURL = "https://new.example"
	s.must(PutProvider(p.Source, p))
	if m := defaultModel(s.load()); m.BaseURL != p.BaseURL || m.Headers["Authorization"] != "Bearer k" {
		t.Errorf("after an edit, got %+v", m)
	}

	s.write(files{UserFile: "[desktop]\ndefault_tool_approval_mode = 'read-only'\n[agent]\noutput_style = 'concise'\n" +
		"[permissions]\nmode = 'yolo'\n[skills]\nexcluded_paths = ['~/.agents/skills']\n"})
	c = s.load()
	s.warns(c, `set preset = "read-only"`, "line 4: agent.output_style is a setting of the npm package")
	if c.Permissions.Mode != "ask" || c.Permissions.Preset != "workspace-write" || !slices.Equal(c.Skills.Excluded, []string{filepath.Join(place.UserHome(), ".agents", "skills")}) {
		t.Errorf("got %+v and %+v", c.Permissions, c.Skills)
	}
}

func TestServersSwitchedOffInTheNpmPackageStayOffUntilEnabled(t *testing.T) {
	s := newSetup(t, files{
		UserFile: "[[plugins]]\nname = 'a'\ncommand = 'x'\n", MCPFile: `{"mcpServers": {"b": {"command": "x"}, "c": {"command": "x"}}}`,
	})
	s.write(files{npm.ActivationFile: fmt.Sprintf(`{"version": 1, "overrides": [
		{"scope": "global", "source": "user_config", "server": "a", "enabled": false},
		{"scope": "workspace", "workspace": "%x", "source": "project_mcp_json", "server": "b", "enabled": false},
		{"scope": "workspace", "workspace": "01a4", "source": "project_mcp_json", "server": "c", "enabled": false},
		{"scope": "global", "source": "user_config", "server": "c", "enabled": false}]}`, sha256.Sum256([]byte(s.workspace)))})
	for _, want := range [][]bool{{true, true, false}, {false, false, true}, {true, true, false}, {false, false, true}} {
		for i, p := range s.load().Plugins {
			if p.Disabled != want[i] {
				t.Fatalf("%s has Disabled %v, want %v", p.Name, p.Disabled, want)
			}
			p.Raw.Disabled = !p.Disabled
			s.must(PutPlugin(p.Source, *p.Raw))
		}
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	clean := files{
		UserFile: mine, EnvFile: "MINE_KEY=k\n", ProjectFile: "[permissions]\nmode = 'deny'\n", projectEnv: "WHO=Ada\n",
		MCPFile: "{\"mcpServers\":\n{\"a\": {\"command\": \"${WHO}\"}}}\n",
	}
	for name, save := range map[string]func(string) string{
		"BOM and CRLF": func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		"blank lines":  func(text string) string { return "\n \n" + strings.TrimSpace(strings.ReplaceAll(text, "\n", " \n\n")) },
		"letter case":  strings.NewReplacer("providers", "Providers", "base_url", "BaseURL", "deny", "Deny", "mcpServers", "mcpservers").Replace,
		"UTF-16": func(text string) string {
			var raw []byte
			for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
				raw = append(raw, byte(unit), byte(unit>>8))
			}
			return string(raw)
		},
	} {
		s := newSetup(t, nil)
		for file, text := range clean {
			s.write(files{file: save(text)})
		}
		s.must(errors.Join(Set(s.path(UserFile), "language", "en"), SaveKey(s.home, "OTHER", "x")))
		c := s.load()
		s.warns(c)
		if m, _ := c.ResolveModel(""); m.APIKey != "k" || m.BaseURL != "https://mine.example/v1" || c.Permissions.Mode != "deny" || c.Plugins[0].Command != "Ada" {
			t.Errorf("%s: got %+v", name, c)
		}
	}
}

func TestResolveModel(t *testing.T) {
	s := newSetup(t, files{UserFile: "default_model = 'gone'\n" + mine + `default = "big"
effort = "xhigh"
vision_models = ["big"]
price = { input = 1, output = 2 }
headers = { X-Team = "${TEAM:-none}" }
model_overrides.small = { context_window = 0, effort = "low", price = { input = 3, cache_hit = 1, output = 4, currency = "¥" } }
[[providers]]
name = "router"
base_url = "http://router"
model = "mine/other"
`})
	c := s.load()
	for ref, want := range map[string]string{"mine": "mine/big", "small": "mine/small", "MINE/small": "mine/small", "mine/other": "router/mine/other", "router/mine/other": "router/mine/other"} {
		if m, err := c.ResolveModel(ref); m.Ref != want {
			t.Errorf("%s gave %q, %v; want %s", ref, m.Ref, err, want)
		}
	}
	big, small, other := c.Models()[1], c.Models()[0], c.Models()[2]
	if big.ContextWindow != 5000 || !big.Vision || big.Effort != "max" || big.Price.CacheHit != 1 || big.Headers["X-Team"] != "none" {
		t.Errorf("big is %+v", big)
	}
	if small.ContextWindow != 0 || small.Vision || small.Effort != "low" || small.Price.Currency != "¥" {
		t.Errorf("small is %+v", small)
	}
	if other.ContextWindow != defaultWindow || other.Price != nil || c.CheckKey(other) != nil || !strings.Contains(c.CheckKey(big).Error(), "MINE_KEY") {
		t.Errorf("other is %+v", other)
	}
	if _, err := c.ResolveModel(""); err == nil || !strings.Contains(err.Error(), `line 1: default_model names the unknown model "gone"; use one of mine/small`) {
		t.Errorf("got %v", err)
	}
	if m, _ := newSetup(t, nil).load().ResolveModel("deepseek-pro"); m.Ref != "deepseek/deepseek-v4-pro" {
		t.Errorf("the built-in provider gave %+v", m)
	}
}

func TestKeysAndSecrets(t *testing.T) {
	s := newSetup(t, files{
		UserFile: mine + "headers = { A = '${HEADER}' }\n[serve]\ntoken = '${LOGIN}'\n[tools.web_search]\napi_key_env = 'SEARCH'\n" +
			"[[remotes]]\nname = 'a'\nurl = 'http://a'\ntoken_env = 'REMOTE'\n",
		EnvFile: "LOGIN=t\nsk-hush\nBOTH=home\n", projectEnv: "MINE_KEY=project\n",
	})
	t.Setenv("BOTH", "process")
	c := s.load()
	s.warns(c, ".env: line 2: skipped")
	if c.Ready() || c.Key("BOTH") != "process" || c.Serve.Token != "t" {
		t.Errorf("got %+v", c)
	}
	if got := strings.Join(c.SecretEnv(), " "); got != "BOTH HEADER LOGIN MINE_KEY REMOTE SEARCH" {
		t.Errorf("the secrets are %s", got)
	}
}

func TestAKeyIsReadAsItWasWritten(t *testing.T) {
	for written, want := range map[string]string{
		`sk-a$B1$$2c$`: `sk-a$B1$$2c$`, `"sk-$A1"`: `sk-$A1`, `'${FIRST}$A'`: `${FIRST}$A`, `${FIRST}-$2`: `one-$2`, `a${b}`: `a${b}`,
		` # paste it here`: ``, `sk-1 # mine # old`: `sk-1`, `sk#1`: `sk#1`, `"a #b" # c`: `a #b`,
		`"sk-a\$B1 #c\"d\\e\!f"`: `sk-a$B1 #c"d\e!f`, // as the npm package saves it
	} {
		s := newSetup(t, files{EnvFile: "FIRST=one\nMINE_KEY=" + written + "\nLAST=two"})
		c := s.load()
		if s.warns(c); c.Key("MINE_KEY") != want || c.Key("LAST") != "two" {
			t.Errorf("%s gave %q, want %q", written, c.Key("MINE_KEY"), want)
		}
	}
}

func TestABadLineOfEnvIsNamedAndTheRestRead(t *testing.T) {
	s := newSetup(t, files{EnvFile: "# keys\rset FIRST=one\rLAST=two\r"})
	c := s.load()
	if s.warns(c, "line 2: skipped"); c.Key("LAST") != "two" {
		t.Errorf("LAST is %q", c.Key("LAST"))
	}
}

func TestExpand(t *testing.T) {
	for text, want := range map[string]string{
		"a${A}b${A}": "a1b1", "${B:-x:-y}": "x:-y", "${A:-x}": "1", "${B}": "", "$A $$ ${1} ${A": "$A $$ ${1} ${A", "${}": "${}",
	} {
		if got, _ := variable.Expand(text, func(name string) string { return map[string]string{"A": "1"}[name] }); got != want {
			t.Errorf("%s gave %q, want %q", text, got, want)
		}
	}
}

func TestPlugins(t *testing.T) {
	s := newSetup(t, files{
		UserFile:    "[[plugins]]\nname = 'a'\ncommand = 'user'\nauto_start = false\n[[plugins]]\nname = 'b'\ncommand = 'user'\n[[plugins]]\nname = 'bad'\nargs = 1\n",
		ProjectFile: "[[plugins]]\nname = 'c'\ncommand = 'toml'\n",
		MCPFile: `{"mcpServers": {"c": {"command": "json"}, "b": {"command": "json", "env": {"PORT": 3000}, "theirs": 1},
			"d": {"type": "streamableHttp", "url": "http://${HOST}/", "headersHelper": "h $X", "oauth": {"clientId": "${ID:-i}", "scopes": "r w"}},
			"e": {"type": "ws"}}}`,
		projectEnv: "HOST=here\n",
	})
	t.Setenv("HOST", "")
	c := s.load()
	s.warns(c, "config.toml: line 10: plugins.args must be a list", ".mcp.json: line 3: mcpServers.e.type must be one of")
	if len(c.Plugins) != 4 || c.Plugins[3].Raw.URL != "http://${HOST}/" {
		t.Fatalf("got %+v", c.Plugins)
	}
	for i, want := range []Plugin{
		{Name: "a", Type: "stdio", Command: "user", Disabled: true, Source: s.path(UserFile)},
		{Name: "b", Type: "stdio", Command: "json", Env: map[string]string{"PORT": "3000"}, Source: s.path(MCPFile), Project: true},
		{Name: "c", Type: "stdio", Command: "toml", Source: s.path(ProjectFile), Project: true},
		{Name: "d", Type: "http", URL: "http://here/", HeadersHelper: "h $X", OAuth: OAuth{ClientID: "i", Scopes: []string{"r", "w"}},
			Source: s.path(MCPFile), Project: true, EnvSource: s.path(projectEnv)},
	} {
		if want.Raw, want.Public = c.Plugins[i].Raw, c.Plugins[i].Public; !reflect.DeepEqual(c.Plugins[i], want) {
			t.Errorf("got %+v, want %+v", c.Plugins[i], want)
		}
	}
	s.write(files{UserFile: "", MCPFile: "{\"mcpServers\": {},\n,}"})
	s.warns(s.load(), ".mcp.json: line 2: invalid character")

	s.write(files{MCPFile: `{"projects": {"/a": {"mcpServers": {"x": {"command": "x"}}}}}`})
	list, _, _ := ReadMCPFile(s.path(MCPFile), "projects", "/a")
	if _, _, err := ReadMCPFile(s.path(MCPFile), "projects", "/b"); len(list) != 1 || !errors.Is(err, ErrNoServers) {
		t.Errorf("got %v and %v", list, err)
	}
}

func FuzzLoadAndEdit(f *testing.F) {
	for _, seed := range []string{mine, "agent = {a = 1}", "[agent]\n'max_steps' = '''a''''", "[[a.b]]\n[a.b.c]\n[[a.b]]", "[permissions]\ndeny = [ # a\n'Read']"} {
		f.Add(seed)
	}
	s := newSetup(f, files{UserFile: mine + "[permissions]\ndeny = ['Bash']\n"})
	f.Fuzz(func(t *testing.T, text string) {
		file, err := source.Parse(ProjectFile, text, true)
		if err != nil {
			return
		}
		user, _ := source.Read(s.path(UserFile), false)
		l := newLoader(Options{Home: s.home, Workspace: s.workspace})
		l.applyUser(user)
		if bad := l.applyProject(file); bad != nil {
			file.Locate(bad)
		}
		if !slices.Contains(l.Permissions.Deny, "Bash") || l.Permissions.Preset == "danger-full-access" || len(l.Sandbox.AllowWrite) > 0 {
			t.Fatalf("a project loosened the settings: %+v", l.Config)
		}
		if changed, err := putProvider(text, Provider{Name: "mine", Model: "m"}); err == nil {
			if at, _ := source.FindEntry(changed, "providers", "mine"); at == nil {
				t.Fatalf("the entry is missing from %q", changed)
			}
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	s := newSetup(b, files{UserFile: mine, EnvFile: "MINE_KEY=k\n", ProjectFile: "[permissions]\ndeny = ['Bash(rm:*)']\n"})
	for b.Loop() {
		s.load()
	}
}

func TestTheCatalogueFillsInWhatTheUserLeavesUnsaid(t *testing.T) {
	const deepSeek = "[[providers]]\nname = 'deepseek'\nbase_url = 'https://api.deepseek.com'\n"
	for _, c := range []struct{ settings, ref, want string }{
		{"", "", "deepseek/deepseek-flash deepseek-flash 1000000 true"},
		{"", "deepseek/deepseek-v4-flash", "deepseek/deepseek-flash deepseek-flash 1000000 true"},
		{"", "deepseek-v4-flash", "deepseek/deepseek-flash deepseek-flash 1000000 true"},
		{"", "deepseek-v4-pro", "deepseek/deepseek-v4-pro deepseek-v4-pro 1000000 false"},
		{deepSeek + "model = 'deepseek-v4-flash'", "deepseek-flash", "deepseek/deepseek-v4-flash deepseek-flash 1000000 true"},
		{deepSeek + "model = 'deepseek-flash'\nvision = false\ncontext_window = 9000", "", "deepseek/deepseek-flash deepseek-flash 9000 false"},
		{deepSeek + "model = 'deepseek-flash'\nvision_models = ['another']", "", "deepseek/deepseek-flash deepseek-flash 1000000 false"},
		{"[[providers]]\nname = 'g'\nbase_url = 'http://g.invalid'\nmodel = 'deepseek-v4-flash'", "", "g/deepseek-v4-flash deepseek-v4-flash 1000000 false"},
	} {
		m, err := newSetup(t, files{UserFile: c.settings}).load().ResolveModel(c.ref)
		if got := fmt.Sprint(m.Ref, " ", m.Model, " ", m.ContextWindow, " ", m.Vision); err != nil || got != c.want {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
}

func TestMCPFileAsOtherClientsWriteIt(t *testing.T) {
	s := newSetup(t, files{MCPFile: `// The team's.
		{"servers": {"a": { /* local */ "command": "x", "cwd": "${UNSET_ONE:-${UNSET_TWO:-tools}}/mcp",
			"args": ["${env:FRUIT}", "${UNSET_ONE:-${workspaceFolder}/d}", "${UNSET_ONE:-{}}", "a//b", "${input:key}",],},}} // end`})
	t.Setenv("FRUIT", "quince")
	c := s.load()
	s.warns(c, "uses ${input:key}")
	ws := filepath.Dir(s.path(MCPFile))
	if want := []string{"quince", ws + "/d", "{}", "a//b", "${input:key}"}; len(c.Plugins) != 1 || c.Plugins[0].Cwd != filepath.Join(ws, "tools", "mcp") || !reflect.DeepEqual(c.Plugins[0].Args, want) {
		t.Errorf("got %+v", c.Plugins)
	}
}
