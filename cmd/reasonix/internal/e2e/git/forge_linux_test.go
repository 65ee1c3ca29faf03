package git

import (
	"go/build"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
)

// site is a forge's API, as answers by method and path. It has a pull request once one has been posted.
type site struct {
	answers    map[string]string
	list, open string
	posted     atomic.Pointer[string]
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	request := r.Method + " " + strings.TrimPrefix(strings.TrimPrefix(r.URL.EscapedPath(), "/api/v3"), "/api/v4")
	answer, known := s.answers[request]
	switch {
	case !strings.Contains(r.Header.Get("Authorization")+r.Header.Get("Private-Token"), password):
		w.WriteHeader(http.StatusUnauthorized)
	case request == "POST "+s.list:
		body, _ := io.ReadAll(r.Body)
		s.posted.Store(new(string(body)))
		answer = s.open
	case request == "GET "+s.list && s.posted.Load() != nil && strings.Contains(r.URL.RawQuery, "topic"):
		answer = "[" + s.open + "]"
	case request == "GET "+s.list:
		answer = "[]"
	case !known:
		w.WriteHeader(http.StatusNotFound)
	}
	io.WriteString(w, answer)
}

// hosted gives the remote an address on a forge, which git's settings lead to the bare repository.
func (w *world) hosted(host string) {
	w.Sh("git remote set-url origin https://" + host + "/ada/app.git; git config --global url." + w.remote + ".insteadOf https://" + host + "/ada/app.git")
}

// github has the real gh talk to a site, and to nothing else.
func (w *world) github() *site {
	rig.Need(w.t, "gh")
	const repo = "GET /repos/ada/app"
	s := &site{list: "/repos/ada/app/pulls", open: `{"number":7,"title":"Peel","html_url":"https://forge.test/ada/app/pull/7","head":{"sha":"abc"}}`, answers: map[string]string{
		repo:                        `{"default_branch":"main"}`,
		repo + "/issues":            `[{"number":3,"title":"Quinces are sour"},{"number":7,"title":"Peel","pull_request":{}}]`,
		repo + "/issues/3":          `{"number":3,"title":"Quinces are sour","body":"Add sugar.","html_url":"https://forge.test/ada/app/issues/3"}`,
		repo + "/issues/3/comments": `[{"user":{"login":"bo"},"body":"Or honey."}]`,
		repo + "/commits/abc/check-runs": `{"check_runs":[{"id":1,"name":"unit","conclusion":"failure","app":{"slug":"github-actions"}},
			{"id":2,"name":"lint","conclusion":"success"},{"id":3,"name":"slow","conclusion":null}]}`,
		repo + "/commits/abc/status":  `{"statuses":[]}`,
		repo + "/actions/jobs/1/logs": "FAIL TestPeel\n##[error]exit code 1\nCleaning up\n",
		"POST /api/graphql": `{"data":{"repository":{"pullRequest":{"reviewThreads":{"nodes":[
			{"isResolved":true,"path":"a","line":1,"comments":{"nodes":[{"author":{"login":"bo"},"body":"Settled."}]}},
			{"isResolved":false,"path":"a","line":1,"comments":{"nodes":[{"author":{"login":"bo"},"body":"Name it."}]}}]}}}}}`,
	}}
	listener, err := net.Listen("unix", w.Root+"/forge.sock")
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { listener.Close() })
	go http.Serve(listener, s)
	w.Write(w.UserHome+"/.config/gh/config.yml", "http_unix_socket: "+w.Root+"/forge.sock\n")
	w.Write(w.UserHome+"/.config/gh/hosts.yml", "forge.test:\n  user: ada\n  oauth_token: "+password+"\n")
	w.hosted("forge.test")
	return s
}

func (w *world) gitlab() *site {
	w.Env = append(w.Env, "PATH="+os.Getenv("PATH")+":"+filepath.Join(build.Default.GOPATH, "bin"))
	if w.Program("sh", "-c", "command -v glab").Run() != nil {
		w.t.Skip("glab is not installed")
	}
	const project = "GET /projects/ada%2Fapp"
	s := &site{list: "/projects/ada%2Fapp/merge_requests", open: `{"iid":7,"title":"Peel","web_url":"https://forge.test/ada/app/pull/7","source_project_id":5}`, answers: map[string]string{
		project:                       `{"id":5,"default_branch":"main"}`,
		project + "/merge_requests/7": `{"iid":7,"head_pipeline":{"id":9,"project_id":5}}`,
		project + "/merge_requests/7/discussions": `[{"notes":[{"body":"Settled.","resolved":true},{"body":"Settled.","system":true},
			{"body":"Name it.","author":{"username":"bo"},"position":{"new_path":"a","new_line":1}}]}]`,
		"GET /projects/5/pipelines/9/jobs": `[{"id":1,"name":"unit"},{"id":2,"name":"lint","allow_failure":true}]`,
		"GET /projects/5/jobs/1/trace":     "\x1b[31mFAIL TestPeel\x1b[0m\n",
	}}
	server := httptest.NewServer(s)
	w.t.Cleanup(server.Close)
	w.Write(w.UserHome+"/.config/glab-cli/config.yml", "check_update: false\ntelemetry: false\nhost: forge.test\nhosts:\n  forge.test:\n    token: "+password+"\n    api_protocol: http\n    api_host: "+server.Listener.Addr().String()+"\n")
	w.Sh("chmod 600 ~/.config/glab-cli/config.yml")
	w.hosted("forge.test")
	return s
}

func TestAPullRequestAndItsFeedback(t *testing.T) {
	for name, host := range map[string]func(*world) *site{"gh": (*world).github, "glab": (*world).gitlab} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			s, p := host(w), w.person(rig.Settings{})
			p.refused("pull-request", nil, "must come from another branch")
			w.Sh("git switch -qc topic; git commit -q --allow-empty -m Peel")
			p.refused("feedback", nil, "no open pull request")
			w.holds(p.server.Must("POST", p.Session.Path+"/git/pull-request", fields{"body": "Why."}).Text+w.pushed(), "/pull/7", "topic=Peel")
			w.holds(*s.posted.Load(), `"title":"Peel"`, `"Why."`, `topic"`, `"main"`)
			p.Post("git/feedback")
			p.Idle()
			w.holds(w.Model.Last().Text(), "Failed: unit", "\nFAIL TestPeel\n", "bo a:1\nName it.", "!Failed: lint", "!Settled", "!Cleaning up", "!"+password)
		})
	}
}

func TestAHostThatOnlySoundsLikeAForgeGetsALinkAndNoToken(t *testing.T) {
	w := newWorld(t)
	w.Shadow("gh", "touch "+w.Outside+"/ran")
	w.Shadow("glab", "touch "+w.Outside+"/ran")
	w.Sh("git switch -qc 'fix/a#1'")
	p := w.person(rig.Settings{})
	for address, want := range map[string]string{
		"https://me:" + password + "@github.test/ada/app.git": `"https://github.test/ada/app/pull/new/fix/a%231"`,
		"git@gitlab.test:group/sub/app.git":                   `"https://gitlab.test/group/sub/app/-/merge_requests/new?merge_request%5Bsource_branch%5D=fix%2Fa%231"`,
		"ssh://git@gitea.test:2222/ada/app":                   `"https://gitea.test/ada/app/compare/fix/a%231"`,
		w.remote:                                              `"link":""`,
	} {
		w.Sh("git remote set-url origin " + address)
		w.holds(p.server.Must("GET", p.Session.Path+"/git/pull-request", nil).Text, want)
	}
	if w.Exists(w.Outside + "/ran") {
		t.Error("the forge's program was pointed at a host that it does not know")
	}
}
