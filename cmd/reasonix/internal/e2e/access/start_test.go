package access

import (
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers"
	"reasonix/providers/scripted"
)

func want(t *testing.T, what string, got rig.Response, status int, text string) {
	t.Helper()
	if got.StatusCode != status || !strings.Contains(got.Text, text) {
		t.Errorf("%s: got %d %.300s, want %d with %q", what, got.StatusCode, got.Text, status, text)
	}
}

func TestAServerThatCannotStartNamesTheRemedy(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	taken := r.Serve().Addr
	cert, _ := r.Certificate()
	for _, c := range []struct {
		flags []string
		code  int
		says  string
	}{
		{[]string{"--addr", taken}, 1, "--addr"},
		{[]string{"--addr", "nonsense"}, 2, "127.0.0.1:8787"},
		{[]string{"--auth", "none", "--addr", "0.0.0.0:0"}, 2, "--auth token"},
		{[]string{"--auth", "none", "--addr", ":0"}, 2, "--auth token"},
		{[]string{"--auth", "none", "--behind-proxy"}, 2, "--auth token"},
		{[]string{"--auth", "none", "--token", "x"}, 2, "--auth token"},
		{[]string{"--auth", "oauth"}, 2, "token, password or none"},
		{[]string{"--auth", "password"}, 1, "--hash-password"},
		{[]string{"--token", ""}, 2, "empty"},
		{[]string{"--token", "x", "--password", "y"}, 2, "only one"},
		{[]string{"--token-file", "missing"}, 1, "missing"},
		{[]string{"--token-file", r.Write("blank", "\n")}, 1, "empty"},
		{[]string{"--base-path", "/a/../b"}, 1, "/agent"},
		{[]string{"--tls-cert", cert}, 1, "--tls-key"},
		{[]string{"--tls-cert", cert, "--tls-key", cert}, 1, "PEM"},
		{[]string{"--log-level", "loud"}, 2, "debug"},
		{[]string{"extra"}, 2, "extra"},
	} {
		got := r.Run(append([]string{"serve", "--no-open", "--addr", "127.0.0.1:0"}, c.flags...)...)
		if got.Code != c.code || !strings.Contains(got.Stderr, c.says) || got.Stdout != "" {
			t.Errorf("%q: %+v, want exit %d and %q", c.flags, got, c.code, c.says)
		}
	}
}

func TestStartUpNotes(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Configure("[agent]\nno_such_key = 1")
	r.BreakSandbox()
	s := r.ServeAsConfigured("--auth", "none")
	for _, note := range []string{"no_such_key", `network = true`, "(?i)sandbox.*Permission denied"} {
		s.Stderr.Await(note)
	}
	got := s.Must("GET", "/api/v1/capabilities", nil)
	want(t, "capabilities", got, 200, `"enforcement":"unavailable"`)
	if header := got.Header.Get("X-Reasonix-Sandbox-Enforcement"); header != "unavailable" {
		t.Errorf("the header says %q", header)
	}
}

func TestABrokenConfigNeverLeavesTheServerWithAnotherLogin(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Configure("[serve]\nauth_mode = 'passwort'")
	if got := r.Run("serve", "--no-open", "--addr", "127.0.0.1:0"); got.Code == 0 || !strings.Contains(got.Stderr, "config.toml") {
		t.Errorf("%+v", got)
	}
}

func TestAProjectCannotTurnTheLoginOff(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Write("reasonix.toml", "[serve]\nauth_mode = 'none'\n")
	want(t, "no login", r.ServeAsConfigured().Anonymous().Do("GET", "/api/v1/sessions", nil), 401, "Bearer")
}

func TestSIGTERMKeepsTheReplyAndCleansUp(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Script(scripted.Reply{Text: "half and the rest", Piece: 4, Hold: scripted.HoldAfter(1)})
	portFile, pidFile := filepath.Join(r.Root, "run", "port"), filepath.Join(r.Root, "run", "pid")
	s := r.Serve("--port-file", portFile, "--pid-file", pidFile)
	if port, pid := r.Read(portFile), r.Read(pidFile); port != s.Addr+"\n" || pid != fmt.Sprintln(s.PID()) {
		t.Errorf("port file %q, pid file %q", port, pid)
	}
	c := s.Create(rig.Settings{})
	live, older := c.Events(0), s.Open("GET", "/events", nil)
	defer older.Body.Close()
	c.Send("Go.")
	live.Through(event.Delta{})

	if got := s.Stop(); got.Code != 0 || r.Exists(portFile) || r.Exists(pidFile) {
		t.Errorf("%+v; port file left %v, pid file left %v", got, r.Exists(portFile), r.Exists(pidFile))
	}
	if _, err := io.ReadAll(older.Body); err != nil {
		t.Errorf("the event stream was cut, not ended: %v", err)
	}
	if said := r.Serve().Session(c.ID).Said(providers.RoleAssistant); !slices.Equal(said, []string{"half"}) {
		t.Errorf("after a restart: %q", said)
	}
}

func TestTheBrowserGetsATicketAndNotTheToken(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	opened := filepath.Join(r.Root, "opened")
	r.Sh("mkfifo " + opened)
	for _, opener := range []string{"xdg-open", "open"} {
		r.Shadow(opener, `echo "$1" > `+opened)
	}
	s := r.Start(r.Command("web", "--addr", "127.0.0.1:0", "--token", rig.Token, "--open"))
	s.Stdout.Await("#token=" + rig.Token)
	page, ticket, _ := strings.Cut(strings.TrimSpace(r.Read(opened)), "/#token=")
	if ticket == rig.Token {
		t.Error("the token is on a command line")
	}
	browser := rig.NewClient(t, page)
	want(t, "the ticket", browser.Do("POST", "/auth/token", map[string]string{"token": ticket}), 204, "")
	want(t, "the ticket again", browser.Do("POST", "/auth/token", map[string]string{"token": ticket}), 401, "")
}

func TestLogsAndMetricsHoldNoSecretOrContent(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Script(scripted.Text("quince answer"))
	s := r.Serve("--log-level", "debug", "--log-format", "json")
	s.Create(rig.Settings{}).Turn("quince question")
	s.Do("GET", "/api/v1/sessions/quince?token="+rig.Token, nil)
	s.Do("QUINCE", "/quince", nil)
	s.Anonymous().Do("POST", "/login", url.Values{"password": {"quince"}})

	metrics := s.Must("GET", "/metrics", nil).Text
	for _, line := range []string{
		`reasonix_http_requests_total{route="POST /api/v1/sessions/{id}/messages",code="202"} 1`,
		`reasonix_http_requests_total{route="POST /login",code="401"} 1`,
		`reasonix_conversations{status="idle"} 1`,
	} {
		if !strings.Contains(metrics, line+"\n") {
			t.Errorf("no %s in\n%s", line, metrics)
		}
	}
	manual := r.Read(filepath.Join(rig.Source(t), "docs", "remote-box.md"))
	for _, metric := range regexp.MustCompile(`# TYPE (\w+)`).FindAllStringSubmatch(metrics, -1) {
		if !strings.Contains(manual, "`"+metric[1]) {
			t.Errorf("the manual lacks %s", metric[1])
		}
	}
	log := s.Stop().Stderr
	for line := range strings.Lines(log) {
		if !json.Valid([]byte(line)) {
			t.Errorf("not JSON: %s", line)
		}
	}
	if !strings.Contains(log, `"route":"GET /api/v1/sessions/{id}"`) {
		t.Error("requests are not logged")
	}
	for _, secret := range []string{"quince", rig.Token, rig.Key} {
		if strings.Contains(strings.ToLower(log+metrics), secret) {
			t.Errorf("%q got out", secret)
		}
	}
}
