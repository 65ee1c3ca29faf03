package server

import (
	"encoding/json"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-chi/chi/v5"
	"go.yaml.in/yaml/v3"

	"reasonix/agent/conversation"
	"reasonix/agent/host"
	"reasonix/agent/workspace"
	"reasonix/server/auth"
)

const bearer = "Authorization: Bearer secret"

func newServer(t *testing.T, mode auth.Mode, o Options) *Server {
	t.Helper()
	var err error
	if o.Host, err = host.Open(host.Options{Options: workspace.Options{Home: t.TempDir()}, Dir: t.TempDir(), Interactive: true}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { o.Host.Close() })
	if o.Gate, err = auth.Open(auth.Options{Mode: mode, Dir: t.TempDir(), Token: "secret"}); err != nil {
		t.Fatal(err)
	}
	s, err := New(o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.older.Close)
	return s
}

// do sends a request such as "GET /path" through the whole handler.
func (s *Server) do(request, body string, headers ...string) *httptest.ResponseRecorder {
	method, target, _ := strings.Cut(request, " ")
	r := httptest.NewRequest(method, target, strings.NewReader(body))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Set(name, value)
	}
	w := httptest.NewRecorder()
	s.handler.ServeHTTP(w, r)
	return w
}

func routesOf(s *Server) (routes []string) {
	chi.Walk(s.routes, func(method, pattern string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		routes = append(routes, method+" "+pattern)
		return nil
	})
	slices.Sort(routes)
	return routes
}

func TestEveryRouteButAFewNeedsALoginAndNoneTakesAnotherOrigin(t *testing.T) {
	public := []string{"GET /assets/*", "GET /healthz", "GET /login", "GET /manifest.webmanifest", "GET /notifications.js", "HEAD /healthz", "POST /auth/token", "POST /hooks/{id}", "POST /login"}
	s, parameter := newServer(t, auth.Token, Options{}), regexp.MustCompile(`\{.*?\}|\*`)
	routes := routesOf(s)
	for _, route := range public {
		if !slices.Contains(routes, route) {
			t.Errorf("the public route %s is gone", route)
		}
	}
	for _, route := range routes {
		request := parameter.ReplaceAllString(route, "1")
		if w := s.do(request, ""); !slices.Contains(public, route) && w.Code != http.StatusUnauthorized {
			t.Errorf("%s without a login: %d", route, w.Code)
		}
		foreign := []string{bearer, "Origin: http://example.com:81"}
		if strings.HasPrefix(route, "GET ") || strings.HasPrefix(route, "HEAD ") {
			foreign = append(foreign, "Upgrade: websocket")
		}
		if w := s.do(request, "", foreign...); w.Code != http.StatusForbidden {
			t.Errorf("%s from another origin: %d", route, w.Code)
		}
	}
}

func TestTheManualListsExactlyTheRoutes(t *testing.T) {
	text, err := os.ReadFile("../docs/openapi.yaml")
	var spec struct {
		Paths      map[string]map[string]yaml.Node
		Components map[string]map[string]struct{ Properties map[string]yaml.Node }
	}
	if err != nil || yaml.Unmarshal(text, &spec) != nil {
		t.Fatal(err, yaml.Unmarshal(text, &spec))
	}
	var described []string
	for path, item := range spec.Paths {
		for method := range item {
			if method != "parameters" {
				described = append(described, strings.ToUpper(method)+" "+path)
			}
		}
	}
	s := newServer(t, auth.Token, Options{})
	routes := routesOf(s)
	for i, route := range routes {
		route = strings.Replace(route, "/*", "/{path}", 1)
		if routes[i] = route; strings.Contains(route, " /api/") && !slices.Contains(described, route) {
			t.Errorf("openapi.yaml lacks %s", route)
		}
	}
	for _, route := range described {
		if !slices.Contains(routes, route) {
			t.Errorf("openapi.yaml has %s, and the server does not", route)
		}
	}
	for _, ref := range regexp.MustCompile(`#/components/(\w+)/(\w+)`).FindAllStringSubmatch(string(text), -1) {
		if _, ok := spec.Components[ref[1]][ref[2]]; !ok {
			t.Errorf("%s is not defined", ref[0])
		}
	}
	var state map[string]json.RawMessage
	json.Unmarshal(s.do("POST /api/v1/sessions", "", bearer).Body.Bytes(), &state)
	fields := maps.Clone(spec.Components["schemas"]["State"].Properties)
	maps.Copy(fields, spec.Components["schemas"]["Summary"].Properties)
	for field := range state {
		if _, ok := fields[field]; !ok {
			t.Errorf("openapi.yaml lacks the state's %s", field)
		}
	}

	manual, _ := os.ReadFile("../docs/api.md")
	older := &Server{routes: chi.NewRouter()}
	s.older.Routes(older.routes)
	for _, route := range routesOf(older) {
		if !strings.Contains(string(manual), "`"+route+"`") {
			t.Errorf("api.md lacks %s", route)
		}
	}
}

func TestAnswers(t *testing.T) {
	s := newServer(t, auth.Token, Options{})
	var created struct{ ID string }
	json.Unmarshal(s.do("POST /api/v1/sessions", "", bearer).Body.Bytes(), &created)
	for _, c := range []struct {
		request, body string
		status        int
		says          string
	}{
		{"GET /api/v1/capabilities", "", 200, "permission-presets-v1"},
		{"GET /api/v1/sessions", "", 200, created.ID},
		{"GET /api/v1/nothing", "", 404, "no such route"},
		{"PUT /api/v1/sessions", "", 405, "Allow"},
		{"POST /api/v1/sessions", `{"preset":"yolo"}`, 201, `"preset":"workspace-write"`},
		{"POST /api/v1/sessions", `{"preset":"all"}`, 400, "read-only"},
		{"POST /api/v1/sessions", `{"mode":"fast"}`, 400, "plan"},
		{"POST /api/v1/sessions", `{"preset":1}`, 400, "cannot be a JSON number"},
		{"POST /api/v1/sessions", `[]`, 400, "JSON object"},
		{"POST /api/v1/sessions", `{} {}`, 400, "not JSON"},
		{"GET /api/v1/sessions/..%2F..%2Fserve", "", 404, "not_found"},
		{"GET ~", "", 200, `"pending":[],"queue":[],"grants":[]`},
		{"GET ~/messages", "", 200, `{"messages":[]}`},
		{"POST ~/messages", `{"text":" "}`, 400, "empty"},
		{"POST ~/messages", "{\"text\":\"\xff\"}", 400, "UTF-8"},
		{"POST ~/messages", `{"text":"` + strings.Repeat("x", conversation.MaxMessage+1) + `"}`, 413, "2 MB"},
		{"POST ~/messages", `{"text":"x","attachments":[{"blob":"../lock"}]}`, 400, "invalid"},
		{"POST ~/messages", `{"text":"/help"}`, 202, "/undo"},
		{"PATCH ~", `{"preset":"read-only","title":"Named","pinned":true}`, 200, `"title":"Named","pinned":true`},
		{"PATCH ~", `{"preset":"danger-full-access","expectedRevision":1}`, 409, "conflict"},
		{"PATCH ~", `{"archived":true}`, 200, `"preset":"read-only"`},
		{"POST ~/approvals/none", `{"decision":"once","revision":1}`, 409, "conflict"},
		{"DELETE ~/grants/none", "", 404, "not_found"},
		{"DELETE ~/queue/none", "", 409, "queue"},
		{"GET ~/events?after=x", "", 400, "seq"},
		{"GET ~/events", "", 426, "Upgrade"},
		{"POST ~/uploads", "x", 400, "name"},
		{"GET ~/uploads/none", "", 404, "not_found"},
		{"GET ~/export?format=pdf", "", 400, "json"},
		{"GET ~/jobs/none", "", 404, "not_found"},
		{"DELETE ~/jobs/none", "", 404, "not_found"},
		{"POST ~/worktree/merge", "", 409, "worktree"},
		{"DELETE ~/worktree", "", 409, "worktree"},
		{"GET /api/v1/workspaces", "", 200, "workspaces"},
		{"POST ~/cancel", "", 204, ""},
		{"DELETE ~", "", 204, ""},
		{"GET ~", "", 404, "not_found"},
	} {
		w := s.do(strings.Replace(c.request, "~", "/api/v1/sessions/"+created.ID, 1), c.body, bearer)
		if w.Code != c.status || !strings.Contains(w.Body.String(), c.says) || w.Code != 204 && !json.Valid(w.Body.Bytes()) {
			t.Errorf("%s %.40s: %d %.300s, want %d with %s", c.request, c.body, w.Code, w.Body, c.status, c.says)
		}
		if policy := w.Header().Get("Content-Security-Policy"); !strings.Contains(policy, "default-src") || strings.Contains(policy, "unsafe-") {
			t.Errorf("%s: the policy is %q", c.request, policy)
		}
	}
}

func TestABodyPastTheLimitIsRefused(t *testing.T) {
	s := newServer(t, auth.Token, Options{})
	for path, size := range map[string]int64{"/login": 1 << 20, "/api/v1/sessions": 3 << 20, "/api/v1/sessions/1/uploads": 26 << 20} {
		// A handler that read this body would answer 400.
		r, w := httptest.NewRequest("POST", path, iotest.ErrReader(io.ErrUnexpectedEOF)), httptest.NewRecorder()
		r.ContentLength = size
		if s.handler.ServeHTTP(w, r); w.Code != 413 {
			t.Errorf("%s: %d %s", path, w.Code, w.Body)
		}
	}
	unannounced := io.MultiReader(strings.NewReader(strings.Repeat(" ", 3<<20)))
	r, w := httptest.NewRequest("POST", "/auth/token", unannounced), httptest.NewRecorder()
	if s.handler.ServeHTTP(w, r); w.Code != 413 {
		t.Errorf("a body of unknown length: %d %s", w.Code, w.Body)
	}
}

func TestTheLoginFormLeadsOnlyToThisServer(t *testing.T) {
	s := newServer(t, auth.Token, Options{BasePath: "/agent"})
	if w := s.do("GET /agent/s/1?token=secret", "", "Accept: text/html"); w.Code != 401 ||
		!strings.Contains(w.Body.String(), `value="/s/1"`) || strings.Contains(w.Body.String(), "secret") {
		t.Errorf("the login screen: %d %s", w.Code, w.Body)
	}
	for next, want := range map[string]string{
		"/s/1": "/agent/s/1", "/s/1?tab=files": "/agent/s/1?tab=files", "": "/agent/", "//other.example": "/agent/", "https://other.example": "/agent/",
		"/%5Cother.example": "/agent/", "/%09/other.example": "/agent/",
	} {
		w := s.do("POST /agent/login", "token=secret&next="+next, "Content-Type: application/x-www-form-urlencoded")
		if got := w.Header().Get("Location"); w.Code != 303 || got != want {
			t.Errorf("%q leads to %d %q", next, w.Code, got)
		}
	}
}

func TestWithoutALoginOnlyLocalNamesAreAnswered(t *testing.T) {
	s := newServer(t, auth.None, Options{})
	for host, want := range map[string]int{"localhost:8787": 200, "rebound.example:8787": 403} {
		if w := s.do("GET http://"+host+"/api/v1/sessions", "", "X-Forwarded-Host: localhost"); w.Code != want {
			t.Errorf("%s: %d", host, w.Code)
		}
	}
}

func TestAPanicIsAnErrorAndALogEntry(t *testing.T) {
	var log strings.Builder
	s := newServer(t, auth.Token, Options{Logger: slog.New(slog.NewTextHandler(&log, nil))})
	s.routes.Get("/bug", func(http.ResponseWriter, *http.Request) { panic("quince") })
	if w := s.do("GET /bug", ""); w.Code != 500 || strings.Contains(w.Body.String(), "quince") || !strings.Contains(log.String(), "server_test.go") {
		t.Errorf("%d %s, and the log has %s", w.Code, w.Body, &log)
	}
}
