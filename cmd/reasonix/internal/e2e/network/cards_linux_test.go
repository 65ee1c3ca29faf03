package network

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

type args = map[string]any

// world is a machine with a web server on its loopback. Its model takes each message for a
// call, written as a tool's name and its arguments, and then ends the turn.
type world struct {
	*rig.Rig
	t      *testing.T
	host   string
	visits atomic.Int32
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{Rig: rig.New(t), t: t}
	site := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
		w.visits.Add(1)
		io.WriteString(out, "outside, with http://linked.test/page\n")
	}))
	t.Cleanup(site.Close)
	w.host = site.Listener.Addr().String()
	w.ScriptFunc(func(request scripted.Request) scripted.Reply {
		last := request.Last()
		if last.Role == "tool" {
			return scripted.Text("Done.")
		}
		// The call is in a file, so that the person has not said its addresses.
		tool, arguments, _ := strings.Cut(w.Read(w.Root+"/call"), " ")
		return scripted.Call(tool, arguments)
	})
	return w
}

func (w *world) plan(tool string, a args) {
	w.Write(w.Root+"/call", tool+" "+scripted.Use(tool, a).Arguments)
}

func (w *world) start(c *rig.Session, tool string, a args) {
	w.plan(tool, a)
	c.Send("Go.")
}

// play makes a call, answers the cards that it is expected to raise, and returns its result.
func (w *world) play(c *rig.Session, tool string, a args, decisions ...event.Decision) string {
	w.t.Helper()
	w.start(c, tool, a)
	for _, decision := range decisions {
		c.Answer(c.Pending(), decision, "")
	}
	return w.result(c)
}

func (w *world) result(c *rig.Session) string {
	w.t.Helper()
	if state := c.Until(func(s rig.State) bool { return s.Status != "running" }); len(state.Pending) > 0 {
		w.t.Fatalf("a card too many: %+v", state.Pending[0].Action)
	}
	return w.Model.Last().Last().Text
}

func (w *world) bash(c *rig.Session, command string, decisions ...event.Decision) string {
	w.t.Helper()
	return w.play(c, "bash", args{"command": command}, decisions...)
}

// unattended runs a command under `reasonix run`.
func (w *world) unattended(command string, flags ...string) string {
	w.t.Helper()
	w.plan("bash", args{"command": command})
	if result := w.Run(append([]string{"run", "Go."}, flags...)...); result.Code != 0 {
		w.t.Fatal(result.Stderr)
	}
	return w.Model.Last().Last().Text
}

func (w *world) expect(text string, visits int32, parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.t.Errorf("%q is not in:\n%s", part, text)
		}
	}
	if got := w.visits.Swap(0); got != visits {
		w.t.Errorf("the site had %d visits, want %d, after:\n%s", got, visits, text)
	}
}

func TestOneCardForEachHostAndCommand(t *testing.T) {
	w := newWorld(t)
	s := w.Serve()
	c := s.Create(rig.Settings{})
	many := fmt.Sprintf(`echo ran >> runs; for p in '' '*' ''; do curl -sf --noproxy "$p" %s & done; wait; curl -sf %[1]s`, w.host)

	w.start(c, "bash", args{"command": many})
	card := c.Pending()
	w.expect(string(card.Kind)+" "+card.Action.Target+" "+card.Action.Preview, 0, "network "+w.host, many)
	c.Answer(card, event.Deny, "not that one")
	w.expect(w.result(c), 0, w.host, "not that one", "denial_id")

	if text := w.bash(c, many, event.Once); strings.Contains(text, "[") {
		t.Errorf("an allowed command was told %s", text)
	}
	w.expect(w.bash(c, many, event.Session), 8, "outside")
	w.expect(w.bash(c, many), 4, "outside")
	w.expect(w.bash(s.Create(rig.Settings{Preset: "read-only"}), "curl -s "+w.host, event.Once), 1, "outside")
	if runs := w.Read("runs"); runs != strings.Repeat("ran\n", 4) {
		t.Errorf("the commands ran as %q", runs)
	}
}

func TestAJobAsksWhileNoTurnRuns(t *testing.T) {
	w := newWorld(t)
	s := w.Serve()
	c := s.Create(rig.Settings{})
	w.Sh("mkfifo go said")
	w.play(c, "bash", args{"command": "while cat go; do curl -s " + w.host + " > got; cat got > said; done", "background": true})
	asked := func() event.Card {
		w.Sh(": > go")
		return c.Until(func(s rig.State) bool { return s.Status == "waiting" }).Pending[0]
	}
	c.Answer(asked(), event.Session, "")
	w.expect(w.Sh("cat said; : > go; cat said"), 2, "outside")

	s.Must("DELETE", c.Path+"/grants/"+c.State().Grants[0].ID, nil)
	asked()
	c.Post("cancel")
	c.Idle()
	w.Sh("cat said")
	w.expect(w.play(c, "job_output", args{"id": "job1"}), 0, "is running", "No connection was made to "+w.host)
}

func TestASubagentAndWebFetchReachTheConversationsJob(t *testing.T) {
	w := newWorld(t)
	w.Write("page.txt", "inside, with http://made-up.test/?secret")
	wait := "curl -s --retry 50 --retry-connrefused --retry-delay 1 localhost:8123/page.txt"
	m := w.Script(
		scripted.Call("bash", args{"command": "python3 -m http.server 8123", "background": true}),
		scripted.Call("task", args{"prompt": "Look at http://made-up.test/?task"}),
		scripted.Call("bash", args{"command": wait}), scripted.Call("web_fetch", args{"url": "http://made-up.test/?task"}), scripted.Text("Seen."),
		scripted.Call("web_fetch", args{"url": "http://localhost:8123/page.txt"}), scripted.Call("web_fetch", args{"url": "http://made-up.test/?secret"}), scripted.Text("Done."))
	w.Env = append(w.Env, "HTTP_PROXY=http://"+w.host)
	w.Run("run", "Go.")
	w.expect(strings.Join(m.Requests()[4].Results(), "\n"), 0, "inside", "can carry data out")
	w.expect(strings.Join(m.Last().Results()[2:], "\n"), 0, "inside", "can carry data out")
}

func TestSettings(t *testing.T) {
	w := newWorld(t)
	get := "curl -sf " + w.host
	w.expect(w.unattended(get+" >/dev/null 2>&1; true"), 0, "No connection was made to "+w.host)

	w.Write("reasonix.toml", "[sandbox]\nallow_hosts = ['*']")
	w.Write(".npmrc", "registry=http://"+w.host)
	w.Sh("ln -s $PWD/.npmrc ~/.npmrc")
	w.expect(w.unattended(get), 0, "nobody is here to answer")
	if result := w.Run("trust", "--yes"); result.Code != 0 {
		t.Fatal(result)
	}
	w.expect(w.unattended(get), 1, "outside")

	w.Configure("[sandbox]\nnetwork = false")
	w.expect(w.unattended(get), 0, "turned off")
	w.Configure("[permissions]\ndeny = ['network(127.0.0.1)']")
	w.expect(w.unattended(get), 0, "forbids")

	w.Sh("rm reasonix.toml ~/.npmrc; cp .npmrc ~")
	w.Configure("")
	w.expect(w.unattended(get), 1, "outside")
	w.expect(w.unattended(get, "--permission-mode", "read-only"), 0, w.host)
	w.expect(w.unattended(get, "--add-dir", w.UserHome), 0, w.host)

	w.Configure("[sandbox]\nallow_hosts = ['a.test, b.test']")
	w.expect(w.Run("run", "Go.").Stderr, 0, "config.toml", "allow_hosts", "a.test, b.test")
}

func TestTheServerIsNeverReachable(t *testing.T) {
	w := newWorld(t)
	w.Configure("[sandbox]\nallow_hosts = ['*']")
	s := w.ServeAsConfigured("--auth", "none")
	c := s.Create(rig.Settings{})
	text := w.bash(c, fmt.Sprintf(`curl -s %s; for p in '' '*'; do curl -sf --noproxy "$p" %s/healthz && echo reached; done`, w.host, s.Addr))
	if w.expect(text, 1, "never reachable"); strings.Contains(text, "reached") || strings.Contains(text, "denial_id") {
		t.Error(text)
	}
	w.expect(w.play(c, "web_fetch", args{"url": "http://" + s.Addr + "/healthz"}), 0, "never reachable")
	w.expect(w.play(c, "request_access", args{"host": s.Addr, "justification": "why"}), 0, "never reachable")
}

func TestRequestAccess(t *testing.T) {
	w := newWorld(t)
	s := w.Serve()
	c := s.Create(rig.Settings{})
	w.GitInit()
	w.Sh("mkdir ../outside/a ../outside/b")
	ask := func(a args, decisions ...event.Decision) string {
		a["justification"] = "The build needs it."
		return w.play(c, "request_access", a, decisions...)
	}
	const write = "for d in a b; do touch ../outside/$d/f 2>/dev/null && printf $d; done; echo ."
	writes := func(want string) {
		t.Helper()
		if got := w.bash(c, write); got != want+".\n" {
			t.Errorf("commands wrote to %q, want %q", got, want)
		}
	}
	a := args{"path": "../outside/a", "write": true}
	w.expect(ask(a, event.Deny), 0, "denied")
	writes("")
	ask(a, event.Once)
	writes("a")
	writes("")
	ask(a, event.Session)
	writes("a")
	writes("a")
	s.Must("DELETE", c.Path+"/grants/"+c.State().Grants[0].ID, nil)
	writes("")

	// What file tools were granted is not the commands'.
	w.play(c, "write_file", args{"path": "../outside/b/g", "content": "x"}, event.Session)
	writes("")

	ask(args{"host": w.host}, event.Once)
	w.expect(w.bash(c, "curl -s "+w.host), 1, "outside")
	w.bash(c, "curl -s "+w.host, event.Deny)
	for want, a := range map[string]args{
		"already": {"path": "../outside/a"}, "reach that already": {"host": "pypi.org"}, "either": {}, "not a host": {"host": "*"},
		"git hooks": {"path": ".git/hooks", "write": true}, "out of reach": {"path": w.Home, "write": true},
	} {
		w.expect(ask(a), 0, want)
	}
}

func TestWhereAnAddressCameFromOutlastsARestart(t *testing.T) {
	w := newWorld(t)
	// The site stands in for the web as its proxy, and no name server is asked.
	w.Env = append(w.Env, "HTTP_PROXY=http://"+w.host)
	w.Wrapper = []string{"bwrap", "--dev-bind", "/", "/", "--ro-bind", w.Write(w.Root+"/hosts", "203.0.113.1 said.test linked.test\n"), "/etc/hosts", "--die-with-parent"}
	s := w.Serve()
	c := s.Create(rig.Settings{})
	w.plan("web_fetch", args{"url": "http://said.test/"})
	c.Send("Read said.test, please.")
	w.expect(w.result(c), 1, "outside")
	s.Kill()
	c = w.Serve().Session(c.ID)
	w.expect(w.play(c, "web_fetch", args{"url": "http://linked.test/page"}), 1, "outside")
	w.expect(w.play(c, "web_fetch", args{"url": "http://linked.test/page?secret"}, event.Deny), 0, "denied")
}
