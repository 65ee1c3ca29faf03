package settings

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func TestALocalServerIsAddedEditedAndRemovedDuringATurn(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	hold := scripted.HoldAfter(0)
	r.Script(scripted.Call("bash", map[string]string{"command": "touch begun"}), scripted.Reply{Text: "Done.", Hold: hold})
	r.Write("reasonix.toml", fmt.Sprintf("[[plugins]]\nname = \"older\"\ncommand = %q\nargs = [%q]\n", self(t), serveMCP))
	r.Run("trust", "--yes")
	s := r.Serve()
	s.Create(rig.Settings{}).Send("Work.")
	rig.Await(t, hold.Reached(), "the turn, in which the agent may write")
	defer hold.Release()

	tab := visit(t, s.URL, "/settings/mcp/new")
	tab.Fill("[name=name]", "greeter")
	choose(tab, "[name=scope]", "project")
	tab.Fill("[name=command]", fmt.Sprintf(`"%s" %s "two words`, self(t), serveMCP))
	tab.Click("button", "Save")
	tab.See(".form-error", "never closed")
	tab.Fill("[name=command]", fmt.Sprintf(`"%s" %s "two words"`, self(t), serveMCP))
	tab.Fill("[name=env]", "TOKEN=hush-hush")
	tab.Click("button", "Save")
	const greeter, older = ".entry:first-child", ".entry:last-child"
	tab.See(older, "Ready")
	tab.See(greeter, "Ready")
	tab.Click(greeter+" summary", "1 tool")
	tab.See(".offerings", "Say <b>hello</b>.")
	tab.Click(greeter+" summary", "Standard error")
	tab.See(".verbatim", "with 1 arguments and a token of 9 characters")
	tab.Audit("settings-mcp-open")

	tab.Click("a", "Edit greeter")
	tab.Fill("[name=command]", valueOf(tab, "[name=command]")+" more")
	lacks(t, html(tab), "hush-hush")
	stale := url.Values{"type": {"stdio"}, "command": {"true"}, "seen": {browser.Eval[string](tab, `document.querySelector("[name=seen]").value`)}}
	tab.Click("button", "Save")
	tab.See(greeter, "Ready")
	holds(t, s.Do("POST", "/ui/settings/mcp/edit?name=greeter", stale).Text, "changed since you opened it")
	holds(t, html(tab), "with 2 arguments and a token of 9 characters")
	tab.Click(greeter+" button", "Restart")
	tab.Until(`document.querySelector(".entry").textContent.split("with 2 arguments").length > 2`)
	tab.See(greeter, "Ready")
	tab.Click(greeter+" button", "Switch off")
	tab.See(greeter, "Switched off")
	tab.Click(greeter+" button", "Switch on")
	tab.See(greeter, "Ready")

	tab.Click("button", "Remove greeter")
	tab.Gone(".entry", "greeter")
	tab.See(older, "Ready")
	lacks(t, r.Read("reasonix.toml"), "greeter")
}

// guardedServer is a remote MCP server with an authorization server of its own.
func guardedServer(t *testing.T) string {
	mux := http.NewServeMux()
	answer := func(path, body string) {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			if path == "/register" {
				w.WriteHeader(http.StatusCreated)
			}
			fmt.Fprint(w, strings.ReplaceAll(body, "ORIGIN", "http://"+r.Host))
		})
	}
	answer("/about", `{"resource": "ORIGIN/mcp", "authorization_servers": ["ORIGIN"]}`)
	answer("/.well-known/oauth-authorization-server", `{"issuer": "ORIGIN", "authorization_endpoint": "ORIGIN/login", "token_endpoint": "ORIGIN/token",
		"registration_endpoint": "ORIGIN/register", "code_challenge_methods_supported": ["S256"]}`)
	answer("/register", `{"client_id": "page", "token_endpoint_auth_method": "none"}`)
	answer("/token", `{"access_token": "granted", "token_type": "Bearer", "expires_in": 3600}`)
	mux.HandleFunc("/login", func(w http.ResponseWriter, r *http.Request) {
		back := r.FormValue("redirect_uri") + "?state=" + url.QueryEscape(r.FormValue("state"))
		fmt.Fprintf(w, `<!doctype html><link rel="icon" href="data:,"><a href="%[1]s&amp;code=yes">Allow</a> <a href="%[1]s&amp;error=access_denied">Decline</a>`, back)
	})
	server := greeter()
	protected := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer granted" {
			protected.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="http://`+r.Host+`/about"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	listener := httptest.NewServer(mux)
	t.Cleanup(listener.Close)
	return listener.URL + "/mcp"
}

// The page is at localhost and the login at 127.0.0.1, which are two sites.
func TestLoggingInToAServerBehindAProxy(t *testing.T) {
	t.Parallel()
	address := guardedServer(t)
	r := rig.New(t)
	tab := visit(t, r.Nginx(r.Serve("--behind-proxy")).URL, "/settings/mcp")
	tab.Click("a", "Add a server")
	tab.Fill("[name=name]", "tracker")
	choose(tab, "[name=type]", "http")
	tab.Gone("[name=command]", "")
	tab.Fill("[name=address]", address)
	tab.Click("button", "Save")

	tab.Click(".entry button", "Log in")
	tab.Click("a", "Decline")
	tab.See(".callout.bad", "access_denied")
	tab.Click(".entry button", "Log in")
	tab.Click("a", "Allow")
	tab.See(".entry", "1 tool")
	tab.Until(`location.pathname === "/agent/settings/mcp"`)
	tab.Click(".entry button", "Log out")
	tab.See(".entry", "Needs a login")
}
