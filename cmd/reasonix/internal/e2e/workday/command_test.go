package workday

import (
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

const password = "hunter2-Zq81xLw93mKp"

func agreeing(scripted.Request) scripted.Reply { return scripted.Text("Noted.") }

func TestACommandRunsAsThePersonAndReachesTheModelMasked(t *testing.T) {
	for _, preset := range []string{"read-only", "danger-full-access"} {
		t.Run(preset, func(t *testing.T) {
			t.Parallel()
			r := rig.New(t)
			model := r.ScriptFunc(agreeing)
			r.Write(".env", "DB_PASSWORD="+password+"\n")
			r.Write(r.UserHome+"/.netrc", "machine a.example login me password quincea\n")
			r.Write(r.UserHome+"/.git-credentials", "https://me:quinceb@a.example\n")
			r.Write(r.UserHome+"/.pgpass", "db:5432:*:me:quincec\n")
			s := r.Serve()
			c := s.Create(rig.Settings{Preset: preset})
			ran := rig.JSON[event.Ran](s.Client, "POST", c.Path+"/shell", args{"command": "cat .env ~/.netrc ~/.git-credentials ~/.pgpass; echo " + password + " sum-$((20+3)); touch " + r.Outside + "/x; exit 4"})
			if ran.ExitCode == nil || *ran.ExitCode != 4 || !r.Exists(r.Outside+"/x") || len(model.Requests()) > 0 {
				t.Errorf("ran %+v, with %d requests", ran, len(model.Requests()))
			}
			s.Stop()
			s = r.Serve()
			s.Session(c.ID).Turn("And?")
			seen, log := model.Last().Text(), r.Read(r.Home+"/conversations/"+c.ID+"/log.jsonl")
			if !strings.Contains(seen, "sum-23") || !strings.Contains(seen, "exited with 4") || strings.Contains(seen+log, password) || strings.Contains(seen+log, "quince") {
				t.Errorf("the model saw:\n%s", seen)
			}
			want(t, "the export", s.Do("GET", c.Path+"/export?format=markdown", nil), 200, "sum-23")
			want(t, "nothing", s.Do("POST", c.Path+"/shell", args{"command": " "}), 400, "empty")
		})
	}
}

func TestTheModelCanReadAllOfALongOutput(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Write(".env", "DB_PASSWORD="+password+"\n")
	model := r.ScriptFunc(func(req scripted.Request) scripted.Reply {
		if whole := regexp.MustCompile(`bytes are in (\S+)`).FindStringSubmatch(req.Text()); req.Index == 0 && whole != nil {
			return scripted.Call("bash", args{"command": "grep -B1 DB_ " + whole[1]})
		}
		return scripted.Text("Read.")
	})
	s := r.Serve()
	c := s.Create(rig.Settings{})
	s.Must("POST", c.Path+"/shell", args{"command": "seq 50000; cat .env; seq 50000"})
	c.Turn("What is in the middle?")
	if results := strings.Join(model.Last().Results(), ""); !strings.Contains(results, "50000\nDB_PASSWORD=") || strings.Contains(results, password) {
		t.Errorf("the model read %q", results)
	}
}

func TestAMessageIsNeverACommand(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	model := r.ScriptFunc(agreeing)
	s := r.Serve()
	c := s.Create(rig.Settings{})
	text := "!touch " + r.Outside + "/x"
	c.Turn(text)
	s.Must("POST", "/ui/s/"+c.ID+"/send", url.Values{"text": {text}})
	c.Idle()
	s.Must("POST", "/submit", args{"input": text})
	rig.Eventually(t, "the older client's turn", func() bool { return len(model.Requests()) == 3 })

	// Nor does it become one by coming back to the box.
	tab := visit(t, s.Client, "/s/"+c.ID)
	tab.Press(kb.ArrowUp + kb.Enter)
	rig.Eventually(t, "the recalled message", func() bool { return len(model.Requests()) == 4 })
	if r.Exists(r.Outside + "/x") {
		t.Error("a message ran")
	}
}

func TestTerminalsAndCommandsCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Configure("[serve]\nterminal = false\n")
	r.Write("reasonix.toml", "[serve]\nterminal = true\n")
	s := r.Serve()
	c := s.Create(rig.Settings{})
	for path, body := range map[string]any{
		c.Path + "/terminals": nil, c.Path + "/shell": args{"command": "touch x"}, "/ui/s/" + c.ID + "/panel/terminals": nil,
		"/ui/s/" + c.ID + "/shell": url.Values{"text": {"!touch x"}}, "/ui/new/shell": url.Values{"text": {"!touch x"}},
	} {
		want(t, path, s.Do("POST", path, body), 409, "terminal = false")
	}
	if panel := s.Must("GET", "/ui/s/"+c.ID+"/panel", nil).Text; strings.Contains(panel, "tab=terminal") || !strings.Contains(panel, "tab=preview") || r.Exists("x") {
		t.Errorf("the panel is:\n%s", panel)
	}
}

func TestTheComposerRunsACommandAndShowsIt(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	model := r.ScriptFunc(agreeing)
	s := r.Serve("--base-path", "/agent")
	tab := visit(t, s.Client, "/")
	tab.Fill("#text", `!echo "<b>sum-$((20+3))</b>"`)
	tab.See("#command-hint", "outside the sandbox")
	tab.Press(kb.Enter)
	tab.See(".ran", "<b>sum-23</b>")
	tab.Live()

	tab.Send("!echo started-$((1+1)); sleep 999")
	tab.See("#tray", "started-2")
	tab.Fill("#text", "!ls")
	tab.Audit("running")
	tab.Phone()
	tab.Audit("running on a phone")
	tab.Click("#tray button", "Stop")
	tab.See(".ran", "did not finish")
	tab.Send("What happened?")
	tab.See(".reply", "Noted.")
	if seen := model.Last().Text(); len(model.Requests()) != 1 || !strings.Contains(seen, "sum-23") || !strings.Contains(seen, "started-2") {
		t.Errorf("after %d requests, the model saw:\n%s", len(model.Requests()), seen)
	}
	if browser.Eval[bool](tab, `document.getElementById("command-hint").checkVisibility()`) {
		t.Error("the hint stays")
	}
}
