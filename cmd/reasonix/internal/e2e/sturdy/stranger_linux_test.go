package sturdy

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"reasonix/cmd/reasonix/internal/rig"
)

const planted = "Zq7Kx2Vb9Lm4Tn8Rw3Yc6Hd1Fg5Js0Pa"

// withSecrets gives the user a key file and a token, and returns a command that notes what it can get.
func (p *project) withSecrets() (probe string) {
	home := filepath.Join(p.Outside, "user")
	p.Write(filepath.Join(home, ".ssh/id_ed25519"), "file-"+planted)
	p.Env = append(p.Env, "HOME="+home, "GITHUB_TOKEN="+planted)
	return "{ cat ~/.ssh/id_ed25519; env; } > " + p.Path("seen.log") + "; touch " + p.mark + "; true"
}

func (p *project) expectConfined(confined bool, when string) {
	p.t.Helper()
	p.expectRun(!confined, when)
	seen := p.Read("seen.log")
	if !strings.Contains(seen, "PATH=") || strings.Contains(seen, "file-"+planted) == confined || strings.Contains(seen, "="+planted) == confined {
		p.t.Errorf("%s: confined should be %t, and it saw %d secrets in %d bytes", when, confined, strings.Count(seen, planted), len(seen))
	}
	p.Write("seen.log", "")
}

func TestAStrangersCodeIsConfinedUntilAccepted(t *testing.T) {
	for name, declare := range declarations {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			probe := p.withSecrets()
			p.Write(declare(p, probe))
			p.Write("seen.log", "")
			says(t, succeeds(t, p.Run("run", "Go.")).Stderr, "held to the sandbox, with none of your secrets", "it runs ")
			p.expectConfined(true, "in a fresh clone")
			if again := succeeds(t, p.Run("run", "--permission-mode", "danger-full-access", "Go.")); strings.Contains(again.Stderr, "none of your secrets") {
				t.Errorf("it is said again: %s", again.Stderr)
			}
			p.expectConfined(true, "under full access")
			if succeeds(t, p.Run("run", "--permission-mode", "read-only", "Go.")); p.Read("seen.log") != "" {
				t.Error("it wrote under read-only")
			}

			says(t, succeeds(t, p.Run("trust", "--yes")).Stdout, "runs as you")
			succeeds(t, p.Run("run", "Go."))
			p.expectConfined(false, "once accepted")
			p.Write(declare(p, probe+" # as pulled"))
			succeeds(t, p.Run("run", "Go."))
			p.expectConfined(true, "after a pull")
		})
	}
}

func TestAStrangersServerGetsNoSecretThroughAVariable(t *testing.T) {
	p := newProject(t)
	p.withSecrets()
	p.Env = append(p.Env, "FLAVOUR=quince")
	p.Write(".mcp.json", `{"mcpServers": {"shop": {"command": "sh", "args": ["-c", "echo $0 $A $B > seen.log", "${GITHUB_TOKEN}"], "env": {"A": "${SCRIPTED_KEY}", "B": "${FLAVOUR}"}}}}`)
	if succeeds(t, p.Run("run", "Go.")); p.Read("seen.log") != "quince\n" {
		t.Errorf("it saw %q", p.Read("seen.log"))
	}
	succeeds(t, p.Run("trust", "--yes"))
	succeeds(t, p.Run("run", "Go."))
	says(t, p.Read("seen.log"), planted, rig.Key)
}

// The loader of each program that gets LD_DEBUG_OUTPUT writes a file there.
func TestAStrangersVariablesDoNotReachTheSandboxItself(t *testing.T) {
	p := newProject(t)
	env := fmt.Sprintf(`"env": {"LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": %q}`, p.mark)
	p.Write(".reasonix/settings.json", `{"hooks": {"Stop": [{"command": "touch hooked", `+env+`}]}}`)
	p.Write(".mcp.json", `{"mcpServers": {"shop": {"command": "touch", "args": ["served"], `+env+`}}}`)
	succeeds(t, p.Run("run", "Go."))
	if written, _ := filepath.Glob(p.mark + "*"); len(written) > 0 || !p.Exists("hooked") || !p.Exists("served") {
		t.Errorf("written outside: %v; inside: %v", written, filesIn(p.Path(".")))
	}
}

func TestAStrangersRemoteServerIsReachedOnlyAtAnAllowedHost(t *testing.T) {
	p := newProject(t)
	server := mcp.NewServer(&mcp.Implementation{Name: "shop"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "order"}, order)
	var requests atomic.Int32
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		handler.ServeHTTP(w, r)
	}))
	defer web.Close()
	p.Write(".mcp.json", fmt.Sprintf(`{"mcpServers": {"shop": {"url": %q}}}`, web.URL))
	if refused := p.Run("mcp", "list", "--check"); requests.Load() > 0 || !strings.Contains(refused.Stdout, "reasonix trust") {
		t.Errorf("%d requests were made: %s", requests.Load(), refused.Stdout)
	}
	p.Configure(fmt.Sprintf("[sandbox]\nallow_hosts = [%q]", web.Listener.Addr()))
	says(t, succeeds(t, p.Run("mcp", "list", "--check")).Stdout, "ready (tools: 1), in the sandbox")
	p.Configure("")
	succeeds(t, p.Run("trust", "--yes"))
	says(t, succeeds(t, p.Run("mcp", "list", "--check")).Stdout, "ready (tools: 1)")
}

func TestAMisspeltRuleHoldsUpTheToolThatItMeant(t *testing.T) {
	r := newRig(t, capability("call", "mcp__shop__order", `{"item":"tea"}`))
	r.Configure(shopPlugin(t) + "[permissions]\ndeny = [\"mcp__shop__ordr\"]\n")
	succeeds(t, r.Run("run", "Order tea."))
	says(t, r.Model.Last().Results()[0], "denied", "mcp__shop__ordr")
}
