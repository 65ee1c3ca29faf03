package page

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers"
	"reasonix/providers/scripted"
)

// line stands between a browser and the server, and can lose or hold the answers to POSTs.
type line struct {
	url string
	// lose is how many of the next answers never arrive.
	lose atomic.Int64
	// hold keeps answers back until it is closed.
	hold atomic.Pointer[chan struct{}]
}

func lineTo(t *testing.T, s *rig.Server) *line {
	l := &line{}
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.Addr})
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy.ModifyResponse = func(answer *http.Response) error {
		// Who is looking is told by a beacon, which takes no headers and may be repeated.
		if r := answer.Request; r.Method != http.MethodPost || !strings.HasPrefix(r.URL.Path, "/ui/") || strings.HasSuffix(r.URL.Path, "/looking") {
			return nil
		} else if r.Header.Get("Idempotency-Key") == "" {
			t.Errorf("%s came without a key", r.URL.Path)
		}
		if hold := l.hold.Load(); hold != nil {
			select {
			case <-*hold:
			case <-t.Context().Done():
			}
		}
		if l.lose.Add(-1) >= 0 {
			return http.ErrAbortHandler
		}
		return nil
	}
	front := httptest.NewServer(proxy)
	t.Cleanup(front.Close)
	l.url = front.URL
	return l
}

func (l *line) visit(t *testing.T, path string) *browser.Tab {
	tab := browser.Open(t, l.url+path+"#token="+rig.Token)
	tab.Live()
	return tab
}

func (l *line) held() (release func()) {
	hold := make(chan struct{})
	l.hold.Store(&hold)
	return func() { close(hold) }
}

func agreeable(t *testing.T) *rig.Rig {
	r := rig.New(t)
	r.ScriptFunc(func(scripted.Request) scripted.Reply { return scripted.Text("Noted.") })
	return r
}

func shown(tab *browser.Tab, s *rig.Server) *rig.Session {
	tab.Until(`location.pathname.startsWith("/s/")`)
	tab.Live()
	return s.Session(browser.Eval[string](tab, `location.pathname.split("/").pop()`))
}

func expectSaid(t *testing.T, c *rig.Session, want ...string) {
	t.Helper()
	if c.Idle(); !slices.Equal(c.Said(providers.RoleUser), want) {
		t.Errorf("the conversation holds %q, want %q", c.Said(providers.RoleUser), want)
	}
}

func boxHolds(tab *browser.Tab, text string) {
	tab.Until(`document.getElementById("text").value === "` + text + `"`)
}

func conversations(s *rig.Server) int {
	return len(rig.JSON[struct{ Sessions []rig.State }](s.Client, "GET", "/api/v1/sessions", nil).Sessions)
}

func dropFile(tab *browser.Tab, name string) {
	browser.Eval[bool](tab, `((data) => (data.items.add(new File(["words"], "`+name+`")),
		document.body.dispatchEvent(new DragEvent("drop", {dataTransfer: data, bubbles: true}))))(new DataTransfer())`)
	tab.See("#attached", name)
}

func TestALostAnswerNeitherDoublesNorFailsASend(t *testing.T) {
	t.Parallel()
	r := agreeable(t)
	s := r.Serve()
	l := lineTo(t, s)
	tab := l.visit(t, "/")
	l.lose.Store(2)
	tab.Send("One.")
	c := shown(tab, s)
	boxHolds(tab, "")

	// With every answer lost, the message waits in the box until the server can say that it has it.
	l.lose.Store(1000)
	dropFile(tab, "notes.txt")
	tab.Send("Two.")
	boxHolds(tab, "Two.")
	c.Idle()
	s.Stop()
	l.lose.Store(0)
	s = r.Serve("--addr", s.Addr)
	boxHolds(tab, "")
	tab.Gone("#attached", "notes.txt")
	tab.Gone(".form-error", "cannot be reached")

	l.lose.Store(1000)
	tab.Send("Three.")
	boxHolds(tab, "Three.")
	l.lose.Store(0)
	tab.Click("#send", "")
	tab.Idle()

	release := l.held()
	tab.Send("Four.")
	tab.See(".bubble", "Four.")
	browser.Eval[bool](tab, `(window.old = true, setTimeout(() => location.reload()), true)`)
	tab.Until(`!window.old`)
	release()
	boxHolds(tab, "")
	if expectSaid(t, s.Session(c.ID), "One.", "Two.", "Three.", "Four."); conversations(s) != 1 {
		t.Errorf("%d conversations", conversations(s))
	}
}

func TestTypingAfterTheFirstSendStaysInItsConversation(t *testing.T) {
	t.Parallel()
	s := agreeable(t).Serve()
	l := lineTo(t, s)
	tab := l.visit(t, "/")
	release := l.held()
	tab.Type("One." + kb.Enter + "Two." + kb.Enter + "half")
	release()
	c := shown(tab, s)
	boxHolds(tab, "half")
	tab.See(".bubble", "Two.")
	if expectSaid(t, c, "One.", "Two."); conversations(s) != 1 {
		t.Errorf("%d conversations", conversations(s))
	}

	dropFile(tab, "notes.txt")
	tab.Send("/new Start afresh.")
	tab.Until(`!location.pathname.endsWith("` + c.ID + `")`)
	tab.See(".message", "notes.txt")
	expectSaid(t, shown(tab, s), "Start afresh.")
	expectSaid(t, c, "One.", "Two.")
	tab.Go(l.url + "/")
	tab.Live()
	boxHolds(tab, "")
}

func TestEachTabKeepsItsOwnDraft(t *testing.T) {
	t.Parallel()
	first, c := start(t, agreeable(t))
	address := browser.Eval[string](first, "location.href")
	first.Fill("#text", "from the first")
	second := first.Another(address)
	second.Live()
	second.Type("from the second")
	dropFile(second, "second.txt")
	first.Reload()
	second.Reload()
	boxHolds(first, "from the first")
	boxHolds(second, "from the second")
	second.See("#attached", "second.txt")
	first.Click("#send", "")
	first.See(".reply", "Noted.")
	expectSaid(t, c, "from the first")
	if len(c.Messages()[0].Attachments) > 0 {
		t.Error("the other tab's file was sent")
	}

	second.Close()
	first.Until(`(await navigator.locks.query()).held.length === 1`)
	third := first.Another(address)
	boxHolds(third, "from the second")
	third.See("#attached", "second.txt")

	// This is how a draft was stored before tabs had their own.
	browser.Eval[bool](first, `(localStorage.setItem("reasonix draft `+c.ID+`", "from last year"), true)`)
	first.Reload()
	boxHolds(first, "from last year")
}

func TestRewindAndEditKeepAttachments(t *testing.T) {
	t.Parallel()
	tab, c := start(t, agreeable(t))
	dropFile(tab, "notes.txt")
	tab.Send("Read this.")
	tab.See(".turn-end", "")
	tab.Click(".message button", "Edit and resend")
	tab.Fill("dialog textarea", "Read it again.")
	tab.Click("dialog .primary", "Send")
	tab.See(".message:has(~ .turn-end)", "Read it again.")
	tab.Click(".message button", "Rewind to here")
	tab.Click("dialog .primary", "Rewind")
	tab.See("#attached", "notes.txt")
	tab.Click("#send", "")
	tab.See(".message", "notes.txt")
	if expectSaid(t, c, "Read it again."); len(c.Messages()[0].Attachments) != 1 {
		t.Errorf("the message: %+v", c.Messages()[0])
	}
}

func TestWordsInAPlanCardAreNotLost(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	propose := scripted.Call("exit_plan_mode", args{"plan": "1. Add the column."})
	tab, c := start(t, r, propose, propose, scripted.Text("Under way."))
	c.Configure(rig.Settings{Mode: event.ModePlan})
	tab.Send("Plan it.")
	tab.Fill(".card textarea", "Wrong table.")
	tab.Click(".card button", "Cancel")
	boxHolds(tab, "Wrong table.")
	c.Idle()
	tab.Gone(".card", "")
	tab.Click("#send", "")
	tab.Fill(".card textarea", "Back up first.")
	tab.Click(".card button", "Approve")
	tab.See(".reply", "Under way.")
	tab.See(".said", "Back up first.")
	if got := lastResult(r); !strings.Contains(got, "approved") || !strings.Contains(got, "Back up first.") {
		t.Errorf("the model got %q", got)
	}
}

func TestADoubleClickActsOnce(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Script(write("a.txt", "a\n"), write("b.txt", "b\n"), scripted.Text("Done."))
	s := r.Serve()
	l, c := lineTo(t, s), s.Create(rig.Settings{Preset: "read-only"})
	tab := l.visit(t, "/s/"+c.ID)
	tab.Send("Write both.")
	tab.ClickAt(tab.Locate(".card button", "Allow once"), 1)
	tab.See(".card", "b.txt")
	tab.ClickAt(tab.Locate(".card button", "Allow once"), 2)
	if tab.Idle(); len(c.State().Pending) != 1 || r.Exists("b.txt") {
		t.Error("the second click answered the next card")
	}

	tab.Go(l.url + "/automations")
	tab.Click("button", "New automation")
	tab.Fill("[name=name]", "Nightly")
	tab.Fill("dialog [name=text]", "Look around.")
	save, release := tab.Locate("dialog button", "Save"), l.held()
	tab.ClickAt(save, 1)
	tab.ClickAt(save, 1)
	release()
	tab.Gone("dialog", "")
	tab.Reload()
	if n := browser.Eval[int](tab, `document.querySelectorAll(".automation").length`); n != 1 {
		t.Errorf("%d automations", n)
	}
}

func TestDeletingTheOpenConversationLeadsHome(t *testing.T) {
	t.Parallel()
	s := agreeable(t).Serve()
	l, c := lineTo(t, s), s.Create(rig.Settings{})
	c.Turn("One.")
	tab := l.visit(t, "/s/"+c.ID)
	browser.Eval[bool](tab, `(document.addEventListener("htmx:ws:before:message:incoming", ({detail}) => (window.told ||= JSON.parse(detail.message.data).reload), true), true)`)
	tab.Click("[popovertarget=own-menu]", "")
	remove, release := tab.Locate("[role=menuitem]", "Delete"), l.held()
	tab.ClickAt(remove, 1)
	tab.Until("window.told")
	release()
	tab.See(".welcome", "What shall we do")
}
