package workday

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

// echoApp answers with the request that it got, and with the headers that its query names.
const echoApp = `import sys, urllib.parse
from http.server import *
class App(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        for name, value in urllib.parse.parse_qsl(urllib.parse.urlsplit(self.path).query):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(f"app on {sys.argv[1]}: {self.path}\n{self.headers}".encode())
    do_POST = do_GET
ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), App).serve_forever()
`

// serveInJobs has the model answer each message by running it as a job.
func serveInJobs(r *rig.Rig) {
	r.Write("app.py", echoApp)
	r.ScriptFunc(func(req scripted.Request) scripted.Reply {
		for _, m := range slices.Backward(req.Messages) {
			if m.Role == "assistant" {
				break
			} else if strings.HasPrefix(m.Text, "python3 ") {
				return scripted.Call("bash", args{"command": m.Text, "background": true})
			}
		}
		return scripted.Text("It runs.")
	})
}

// linkTo waits until a port is offered, and returns its link without the sub-path.
func linkTo(t testing.TB, s *rig.Server, c *rig.Session, port string) (link string) {
	t.Helper()
	rig.Eventually(t, "port "+port, func() bool {
		for _, p := range rig.JSON[struct {
			Previews []struct {
				Port int
				URL  string
			}
		}](s.Client, "GET", c.Path+"/previews", nil).Previews {
			if fmt.Sprint(p.Port) == port {
				link = strings.TrimPrefix(p.URL, "/agent")
			}
		}
		return link != ""
	})
	return link
}

func logIn(client *rig.Client) *rig.Client {
	return client.WithCookies(client.Must("POST", "/auth/token", args{"token": rig.Token}))
}

// follow opens a link as a browser does, and returns a client at the app's origin that has
// the pass and, as on a second port, the login's cookie.
func follow(t testing.TB, person *rig.Client, link string) *rig.Client {
	t.Helper()
	to, err := url.Parse(person.Do("GET", link, nil).Header.Get("Location"))
	if err != nil || to.Host == "" {
		t.Fatalf("%s leads to %v, %v", link, to, err)
	}
	app := rig.NewClient(t, to.Scheme+"://127.0.0.1:"+to.Port()).With("Host: " + to.Host)
	if to.Hostname() == "localhost" {
		app = rig.NewClient(t, to.Scheme+"://"+to.Host)
	}
	entered := app.Do("GET", to.RequestURI(), nil)
	want(t, "a ticket used twice", app.Do("GET", to.RequestURI(), nil), 401, "needs a login")
	app = app.WithCookies(entered)
	return app.With("Cookie: " + person.Header.Get("Cookie") + "; own=1; " + app.Header.Get("Cookie"))
}

func TestAPreviewNeedsTheLoginAndGetsNothingOfIt(t *testing.T) {
	for name, setUp := range map[string]func(*testing.T, *rig.Rig) (*rig.Server, *rig.Client){
		"localhost": func(_ *testing.T, r *rig.Rig) (*rig.Server, *rig.Client) {
			s := r.Serve("--base-path", "/agent")
			return s, s.Client
		},
		"a port of its own": func(t *testing.T, r *rig.Rig) (*rig.Server, *rig.Client) {
			r.Configure("[serve]\npreview_ports = [" + portOf(rig.FreeAddr(t)) + "]")
			s := r.Serve()
			return s, s.With("Host: box.test:" + portOf(s.Addr))
		},
		"nginx, wildcard":    func(t *testing.T, r *rig.Rig) (*rig.Server, *rig.Client) { return behindNginx(t, r, wildcard) },
		"nginx, second port": func(t *testing.T, r *rig.Rig) (*rig.Server, *rig.Client) { return behindNginx(t, r, secondPort) },
		"caddy, wildcard": func(t *testing.T, r *rig.Rig) (*rig.Server, *rig.Client) {
			lines := advice(t, r)
			r.Configure(lines("config.toml", wildcard))
			s := r.Serve("--behind-proxy")
			return s, r.CaddyWith(s, strings.Replace(lines("Caddyfile", wildcard), "localhost {", "example.com {", 1))
		},
		"caddy, second port": func(t *testing.T, r *rig.Rig) (*rig.Server, *rig.Client) {
			lines, port := advice(t, r), portOf(rig.FreeAddr(t))
			cert, key := r.Certificate()
			r.Configure(strings.Replace(lines("config.toml", secondPort), "8443", port, 1))
			s := r.Serve("--behind-proxy")
			return s, r.CaddyWith(s, strings.Replace(lines("Caddyfile", secondPort), "8443 {", port+" {\nbind 127.0.0.1\ntls "+cert+" "+key, 1))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rig.New(t)
			serveInJobs(r)
			s, front := setUp(t, r)
			c := s.Create(rig.Settings{})
			c.Turn("python3 app.py 5173")
			link := linkTo(t, s, c, "5173")
			want(t, "the link, for a stranger", front.Anonymous().Do("GET", link, nil), 401, "login")
			person := logIn(front)
			app := follow(t, person, link)

			seen := app.Must("GET", "/api/v1/sessions?a=b;c", nil).Text
			if !strings.HasPrefix(seen, "app on 5173: /api/v1/sessions?a=b;c\n") || !strings.Contains(seen, "Cookie: own=1\n") || !strings.Contains(seen, "Host: localhost:5173") || strings.Contains(seen, "reasonix_") {
				t.Errorf("the app got:\n%s", seen)
			}
			want(t, "a stranger", app.Anonymous().Do("GET", "/", nil), 401, "needs a login")
			want(t, "the login alone", app.With("Cookie: "+person.Header.Get("Cookie")).Do("GET", "/", nil), 401, "needs a login")
			want(t, "the pass alone", front.Anonymous().With("Cookie: "+strings.SplitN(app.Header.Get("Cookie"), "own=1; ", 2)[1]).Do("GET", c.Path, nil), 401, "login")
			want(t, "a post from elsewhere", app.With("Origin: https://other.test").Do("POST", "/", nil), 403, "cross_origin")

			login, _, _ := strings.Cut(person.Header.Get("Cookie"), "=")
			h := app.Must("GET", "/?"+url.Values{
				"Set-Cookie": {login + "=gone", "own=2; Domain=localhost; Path=/"}, "Clear-Site-Data": {`"cookies"`}, "X-Accel-Redirect": {"/agent/healthz"},
				"X-Frame-Options": {"DENY"}, "Content-Security-Policy": {"frame-ancestors 'none'; img-src 'self'"}, "Location": {"http://localhost:5173/next"},
			}.Encode(), nil).Header
			if !slices.Equal(h.Values("Set-Cookie"), []string{"own=2; Path=/"}) || h.Get("Clear-Site-Data")+h.Get("X-Frame-Options") != "" ||
				h.Get("Content-Security-Policy") != "img-src 'self'" || strings.Contains(h.Get("Location"), ":5173") {
				t.Errorf("the browser got %v", h)
			}

			person.Must("POST", "/logout", nil)
			want(t, "after logging out", app.Do("GET", "/", nil), 401, "needs a login")
		})
	}
}

func TestPortsOfTerminalsCommandsAndUnconfinedJobsAreOfferedAndNoOthers(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	serveInJobs(r)
	s := r.Serve()
	person := logIn(s.Client)
	c, other := s.Create(rig.Settings{Preset: "danger-full-access"}), s.Create(rig.Settings{})
	var app *rig.Client
	for _, start := range []func(command string){
		func(command string) { look(t, s.Client, newTerminal(s.Client, c)).enter("(" + command + " &)") },
		func(command string) { s.Must("POST", "/ui/s/"+c.ID+"/shell", url.Values{"text": {"!" + command}}) },
		func(command string) { c.Turn(command) },
	} {
		port := portOf(rig.FreeAddr(t))
		start("python3 app.py " + port + " >/dev/null 2>&1 & echo $! >>pids; wait")
		link := linkTo(t, s, c, port)
		next := follow(t, person, link)
		want(t, "the app", next.Do("GET", "/", nil), 200, "app on "+port)
		if app != nil {
			want(t, "another app's pass", next.With("Cookie: "+app.Header.Get("Cookie")).Do("GET", "/", nil), 401, "needs a login")
		}
		app = next
		want(t, "from another conversation", follow(t, person, strings.Replace(link, c.ID, other.ID, 1)).Do("GET", "/", nil), 502, "Nothing answers")
	}
	want(t, "the server's own port", follow(t, person, "/ui/s/"+c.ID+"/previews/"+portOf(s.Addr)).Do("GET", "/healthz", nil), 502, "Nothing answers")
	want(t, "no port", person.Do("GET", "/ui/s/"+c.ID+"/previews/70000", nil), 400, "not a port")
	r.Sh("kill $(cat pids)")
}

func TestASecondPortShowsOneAppAtATimeAndNeverThePage(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	serveInJobs(r)
	r.Configure("[serve]\npreview_ports = [8443]")
	s := r.Serve("--behind-proxy")
	c := s.Create(rig.Settings{})
	c.Turn("python3 app.py 3000")
	c.Turn("python3 app.py 4000")
	// This is all that a proxy sends which sets Host and leaves X-Forwarded-Host alone.
	person := logIn(s.With("Host: box.test"))
	port := person.With("Host: box.test:8443")
	ticket := func(app string) string {
		to, _ := url.Parse(person.Do("GET", linkTo(t, s, c, app), nil).Header.Get("Location"))
		return to.RequestURI()
	}
	first, late := port.WithCookies(port.Do("GET", ticket("3000"), nil)), ticket("3000")
	want(t, "the first", first.Do("GET", "/", nil), 200, "app on 3000")

	// A ticket that is never used must not spare the browser the handover.
	ticket("4000")
	handover := first.With("Accept: text/html").Must("GET", ticket("4000"), nil)
	if handover.Header.Get("Clear-Site-Data") != `"storage"` || handover.Header.Get("Set-Cookie") != "" {
		t.Fatalf("the second app meets what is left of the first: %v", handover.Header)
	}
	next := regexp.MustCompile(`data-next=".*:8443(.*?)"`).FindStringSubmatch(handover.Text)[1]
	second := port.WithCookies(first.With("Accept: text/html").Do("GET", next, nil))
	want(t, "the second, with what it stored", second.With("Accept: text/html").Do("GET", ticket("4000"), nil), 303, "")
	want(t, "a late ticket for the first", second.Do("GET", late, nil), 401, "needs a login")
	want(t, "the second", second.Do("GET", "/", nil), 200, "app on 4000")
	want(t, "the first again", first.Do("GET", "/", nil), 401, "needs a login")
	want(t, "the link, from an app", person.With("Sec-Fetch-Site: same-site", "Sec-Fetch-Mode: navigate").Do("GET", linkTo(t, s, c, "3000"), nil), 303, "tab=preview")
	want(t, "a service worker", second.With("Service-Worker: script").Do("GET", "/sw.js", nil), 403, "preview_domain")
	want(t, "naming the page's host", person.With("Host: box.test:8443", "X-Forwarded-Host: box.test").Do("GET", c.Path, nil), 401, "needs a login")
}
