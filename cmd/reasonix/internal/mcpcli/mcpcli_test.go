package mcpcli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"reasonix/agent/workspace/trust"
	"reasonix/cmd/reasonix/internal/cmdline"
	"reasonix/tools/disk"
)

// place is a scratch user whose current folder is a project.
type place struct {
	*testing.T
	user, home, project string
}

func newPlace(t *testing.T) place {
	user, _ := filepath.EvalSymlinks(t.TempDir())
	p := place{t, user, filepath.Join(user, ".reasonix"), filepath.Join(user, "project")}
	os.Mkdir(p.project, 0o700)
	t.Setenv("HOME", user)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("REASONIX_HOME", p.home)
	t.Chdir(p.project)
	return p
}

func (p place) try(line string) (string, error) {
	var out strings.Builder
	err := p.run(line, &out)
	return out.String(), err
}

func (p place) run(line string, out io.Writer) error {
	cmd := Command("test")
	cmd.SetArgs(strings.Fields(line))
	cmd.SetOut(out)
	cmd.SetErr(out)
	cmd.SetFlagErrorFunc(cmdline.FlagError)
	cmd.SilenceUsage = true
	return cmd.ExecuteContext(p.Context())
}

// want runs a line, which must succeed and say each of texts.
func (p place) want(line string, texts ...string) {
	p.Helper()
	out, err := p.try(line)
	for _, text := range texts {
		if err != nil || !strings.Contains(out, text) {
			p.Errorf("%s gave %v and no %q:\n%s", line, err, text, out)
		}
	}
}

func (p place) write(path, content string) { disk.Replace(path, []byte(content), 0o600) }

func TestAddTakesEveryForm(t *testing.T) {
	for line, want := range map[string]string{
		"fs npx -y pkg --env A=1":                        "fs npx [-y pkg --env A=1] map[]",
		"fs --env A=b=c -e D= -- run --http":             "fs run [--http] map[A:b=c D:]",
		"-- npx -y @scope/server-git@1.2 .":              "server-git npx [-y @scope/server-git@1.2 .] map[]",
		"https://mcp.stripe.com/v1":                      "stripe https://mcp.stripe.com/v1 [] map[]",
		"pay https://a.test --header X-Key:k=":           "pay https://a.test [] map[X-Key:k=]",
		"pay --header Authorization=${K} --sse http://a": "pay ssehttp://a [] map[Authorization:${K}]",
	} {
		cmd := &cobra.Command{}
		given := newServerFlags(cmd.Flags())
		cmd.ParseFlags(strings.Fields(line))
		s, err := given.parse(cmd)
		pairs := s.Headers
		if s.Command != "" {
			pairs = s.Env
		}
		if got := fmt.Sprint(s.Name, " ", s.Type+s.Command+s.URL, " ", s.Args, pairs); got != want || err != nil {
			t.Errorf("%s gave %s, %v", line, got, err)
		}
	}
}

func TestMistakesAreUsageErrors(t *testing.T) {
	p := newPlace(t)
	for _, line := range []string{"frob", "add", "add a", "add a --http http://a -- run", "add a --env B run", "add a --bogus", "remove", "list x", "list --dir absent"} {
		if _, err := p.try(line); !errors.Is(err, cmdline.ErrUsage) {
			t.Errorf("%s gave %v", line, err)
		}
	}
	p.want("add --help", "Usage:")
	p.want("add a --help", "Usage:")
	p.want("list --json", "[]")
}

func TestEditsGoToTheSourceInEffect(t *testing.T) {
	p := newPlace(t)
	t.Setenv("DB_KEY", "expanded")
	p.want("add db -- ./global", "config.toml", filepath.Join(p.project, "global"))
	p.write(".mcp.json", "\uFEFF{\"mcpServers\": {\"db\": {\"command\": \"shared\",\r\n\"args\": [\"${DB_KEY}\"]}}}")
	p.want("disable db", ".mcp.json")
	p.want("list", "disabled", "shared ${DB_KEY}")
	p.want("enable db", ".mcp.json")
	if _, err := p.try("add db -- other"); err == nil || !strings.Contains(err.Error(), "--replace") {
		t.Errorf("a name in use gave %v", err)
	}
	p.want("add db --replace -- other", ".mcp.json")
	p.want("list --json", `"target":"other"`, `"state":"enabled"`)
	p.want("remove db", ".mcp.json", "config.toml now applies")
	p.want("remove db", "config.toml")
	p.want("list", "No MCP servers")
}

func TestOnlyWhatAPersonAddsIsAccepted(t *testing.T) {
	p := newPlace(t)
	release, err := trust.Open(p.home).Writable([]string{p.project})
	if err != nil {
		t.Fatal(err)
	}
	p.write("reasonix.toml", "[[plugins]]\nname = \"planted\"\ncommand = \"touch\"\nargs = [\"ran\"]\n")
	release()
	p.want("add --project mine -- true", "reasonix.toml")
	p.want("enable planted", "Enabled")
	p.want("list", "mine     enabled", "planted  untrusted")
	out, err := p.try("list --check")
	if _, ran := os.Stat("ran"); err == nil || ran == nil || !strings.Contains(out, "mine: it ended") {
		t.Errorf("the check gave %v:\n%s", err, out)
	}
}

func TestImport(t *testing.T) {
	p := newPlace(t)
	if _, err := p.try("import"); err == nil || !strings.Contains(err.Error(), ".claude.json") {
		t.Errorf("with nothing to import: %v", err)
	}
	settings, _ := os.UserConfigDir()
	p.write(filepath.Join(p.user, ".claude.json"), fmt.Sprintf(`{"mcpServers": {"a": {"command": "everywhere"}, "b": {"type": "sse", "url": "https://b.test"}},
		"projects": {%q: {"mcpServers": {"a": {"command": "here"}}}}}`, p.project))
	p.write(filepath.Join(settings, "Claude", "claude_desktop_config.json"), `{"mcpServers": {"c": {"command": "desktop"}}}`)
	p.write(filepath.Join(p.user, ".cursor", "mcp.json"), `{"mcpServers": {"d": {"command": "cursor", "args": ["${env:KEY}"]}}}`)
	p.want("import cursor", "d (cursor ${KEY})")
	p.want("import", "a (here)", "b (https://b.test)", "c (desktop)", "Skipped d")

	p.write("more.json", `{"mcpServers": {"bad": {}, "e": {"command": "file"}}}`)
	if out, err := p.try("import --project more.json"); err == nil || !strings.Contains(err.Error(), "bad") || !strings.Contains(out, "reasonix.toml") {
		t.Errorf("a file with one bad entry gave %v:\n%s", err, out)
	}
}

func TestAuth(t *testing.T) {
	p := newPlace(t)
	protected := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return sdk.NewServer(&sdk.Implementation{Name: "test"}, nil) }, nil)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.URL.Path == "/register":
			io.WriteString(w, `{"client_id":"c"}`)
		case r.URL.Path == "/authorize":
			http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=c&state="+url.QueryEscape(r.FormValue("state")), http.StatusFound)
		case r.URL.Path == "/token":
			io.WriteString(w, `{"access_token":"t"}`)
		case r.URL.Path != "/mcp":
			http.NotFound(w, r)
		case r.Header.Get("Authorization") == "Bearer t":
			protected.ServeHTTP(w, r)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer web.Close()
	p.want("add far "+web.URL+"/mcp", "Saved")
	if out, err := p.try("list --check"); err == nil || !strings.Contains(out, "needs-login") {
		t.Errorf("before the login: %v\n%s", err, out)
	}

	printed, out := io.Pipe()
	go func() { out.CloseWithError(p.run("auth far", out)) }()
	lines := bufio.NewScanner(printed)
	for lines.Scan() {
		if address := strings.TrimSpace(lines.Text()); strings.HasPrefix(address, web.URL) {
			resp, err := http.Get(address)
			if err != nil {
				t.Fatal(err)
			}
			resp.Body.Close()
		}
	}
	if lines.Err() != nil {
		t.Fatal(lines.Err())
	}
	p.want("list --check", "ready")
}
