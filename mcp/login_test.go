package mcp

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"golang.org/x/oauth2"
)

const callback = "http://127.0.0.1:8787/mcp/callback"

// issuer is an MCP server with its own authorization server. Each refresh token
// works once.
type issuer struct {
	mu                         sync.Mutex
	challenge, access, refresh string
	registrations              int
}

func (is *issuer) handler(t *testing.T) http.Handler {
	mux, protected := http.NewServeMux(), handlerOf(pingServer(t, nil))
	answer := func(pattern string, body func(w http.ResponseWriter, req *http.Request, origin string) string) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, req *http.Request) {
			is.mu.Lock()
			defer is.mu.Unlock()
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, body(w, req, "http://"+req.Host))
		})
	}
	answer("/about", func(_ http.ResponseWriter, _ *http.Request, origin string) string {
		return fmt.Sprintf(`{"resource":"%[1]s/mcp","authorization_servers":["%[1]s"],"scopes_supported":["read"]}`, origin)
	})
	answer("/.well-known/oauth-authorization-server", func(_ http.ResponseWriter, _ *http.Request, origin string) string {
		return fmt.Sprintf(`{"issuer":"%[1]s","authorization_endpoint":"%[1]s/login","token_endpoint":"%[1]s/token","registration_endpoint":"%[1]s/register","code_challenge_methods_supported":["S256"]}`, origin)
	})
	answer("/register", func(w http.ResponseWriter, _ *http.Request, _ string) string {
		is.registrations++
		w.WriteHeader(http.StatusCreated)
		return `{"client_id":"registered","token_endpoint_auth_method":"none"}`
	})
	answer("/token", is.token)
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, req *http.Request) {
		is.mu.Lock()
		valid := is.access != "" && req.Header.Get("Authorization") == "Bearer "+is.access
		is.mu.Unlock()
		if valid {
			protected.ServeHTTP(w, req)
			return
		}
		w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="http://`+req.Host+`/about"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	return mux
}

func (is *issuer) token(w http.ResponseWriter, req *http.Request, _ string) string {
	byCode := req.FormValue("code") == "granted" && oauth2.S256ChallengeFromVerifier(req.FormValue("code_verifier")) == is.challenge
	if !byCode && (is.refresh == "" || req.FormValue("refresh_token") != is.refresh) {
		w.WriteHeader(http.StatusBadRequest)
		return `{"error":"invalid_grant"}`
	}
	is.access, is.refresh = rand.Text(), rand.Text()
	return fmt.Sprintf(`{"access_token":%q,"refresh_token":%q,"token_type":"Bearer","expires_in":3600}`, is.access, is.refresh)
}

func (is *issuer) change(do func()) { is.mu.Lock(); defer is.mu.Unlock(); do() }

// begin returns the query of the address that a person would visit.
func (is *issuer) begin(r *rig) url.Values {
	address, err := r.BeginLogin(r.t.Context(), "far", callback)
	if err != nil {
		r.t.Fatal(err)
	}
	parsed, _ := url.Parse(address)
	is.change(func() { is.challenge = parsed.Query().Get("code_challenge") })
	return parsed.Query()
}

func (is *issuer) logIn(r *rig) url.Values {
	asked := is.begin(r)
	if err := r.FinishLogin(url.Values{"state": asked["state"], "code": {"granted"}}); err != nil {
		r.t.Fatal(err)
	}
	return asked
}

func TestLoginLastsUntilRevoked(t *testing.T) {
	is := &issuer{}
	server := remote(t, is.handler(t))
	r := newRig(t, Options{}, server)
	if status := r.settled(); status.State != NeedsLogin || status.LoggedIn {
		t.Fatalf("%+v", status)
	}
	if asked := is.logIn(r); asked.Get("redirect_uri") != callback || asked.Get("resource") != server.URL || asked.Get("scope") != "read" {
		t.Errorf("asked %v", asked)
	}
	contains(t, r.call("mcp__far__ping", `{}`), "pong")
	stored, _ := filepath.Glob(filepath.Join(r.options.Home, "mcp", "logins", "*.json"))
	if info, err := os.Stat(stored[0]); err != nil || info.Mode().Perm() != 0o600 || !r.Status()[0].LoggedIn {
		t.Errorf("%v, %v", info, err)
	}

	// Another workspace shares the login, and the two refresh it once between them.
	other := newRig(t, r.options, server)
	other.settled()
	is.change(func() { is.access = "" })
	var both sync.WaitGroup
	for _, each := range []*rig{r, other} {
		both.Go(func() {
			text, err := each.try("mcp__far__ping", `{}`)
			contains(t, fmt.Sprint(text, err), "pong")
		})
	}
	both.Wait()

	is.change(func() { is.access, is.refresh = "", "" })
	_, err := r.try("mcp__far__ping", `{}`)
	if contains(t, err, "needs a login"); r.settled().State != NeedsLogin {
		t.Errorf("%+v", r.Status())
	}
}

func TestLoginWithARegisteredClientAndLogout(t *testing.T) {
	is := &issuer{}
	server := remote(t, is.handler(t))
	server.OAuth = OAuth{ClientID: "mine", ClientSecret: "hush", Scopes: []string{"admin"}}
	r := newRig(t, Options{}, server)
	r.settled()
	if asked := is.logIn(r); asked.Get("client_id") != "mine" || asked.Get("scope") != "admin" || is.registrations > 0 {
		t.Errorf("asked %v after %d registrations", asked, is.registrations)
	}
	if status := r.settled(); status.State != Ready {
		t.Fatalf("%+v", status)
	}
	if err := r.Logout("far"); err != nil || r.settled().State != NeedsLogin {
		t.Errorf("%v, %+v", err, r.Status())
	}
}

func TestBadCallbacks(t *testing.T) {
	is := &issuer{}
	r := newRig(t, Options{}, remote(t, is.handler(t)))
	r.settled()
	refused := url.Values{"state": is.begin(r)["state"], "error": {"access_denied"}}
	if err := r.FinishLogin(url.Values{"state": {"guessed"}, "code": {"granted"}}); !errors.Is(err, ErrUnknownLogin) {
		t.Errorf("a wrong state gave %v", err)
	}
	err := r.FinishLogin(refused)
	contains(t, err, "access_denied")
	if err := r.FinishLogin(refused); !errors.Is(err, ErrUnknownLogin) {
		t.Errorf("a second use gave %v", err)
	}
	is.begin(r) // Close ends a login that is never finished.
}
