package page

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func TestPasswordLoginBehindNginx(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	hold := scripted.HoldAfter(2)
	outside := r.Outside + "/notes.txt"
	r.Script(write(outside, "kept outside\n"), scripted.Reply{Text: "The note is written, as you allowed. That is all.", Piece: 10, Hold: hold})
	proxy := r.Nginx(r.ServeAsConfigured("--behind-proxy", "--auth", "password", "--password", "open sesame"))

	first := browser.Open(t, proxy.URL+"/")
	first.Fill("[name=password]", "guess")
	first.Press(kb.Enter)
	first.See(".form-error", "not right")
	first.Audit("login")
	first.Fill("[name=password]", "open sesame")
	first.Press(kb.Enter)
	first.Live()
	first.Send("Write a note outside.")
	first.See(".card .diff", "kept outside")
	first.Until(`document.title.startsWith("(1) ") && document.activeElement.id === "text"`)
	first.See("#list", "Needs you")
	first.Audit("approval")

	address := browser.Eval[string](first, "location.href")
	if !strings.HasPrefix(address, proxy.URL+"/s/") {
		t.Fatalf("the conversation is at %s", address)
	}
	second := first.Another(address)
	second.Live()
	second.Click(".card button", "Allow once")
	for _, tab := range []*browser.Tab{first, second} {
		tab.Gone(".card", "")
		tab.See(".draft", "The note is written")
	}
	hold.Release()
	first.See(".reply:not(.draft)", "That is all.")
	if r.Read(outside) != "kept outside\n" {
		t.Error("the file was not written")
	}
	strays := browser.Eval[[]string](first, `[...document.querySelectorAll("*")].flatMap((e) => [...e.attributes])
		.filter((a) => /^(href|src|action|hx-get|hx-post|hx-ws:connect|data-url|data-go)$/.test(a.name) && /^\/(?!agent\/)/.test(a.value)).map((a) => a.value)`)
	if len(strays) > 0 {
		t.Errorf("addresses without the prefix: %v", strays)
	}

	first.Fill("#text", "half a thought")
	second.Click("[popovertarget=more-menu]", "")
	second.Click("[role=menuitem]", "Log out")
	second.Click("dialog .primary", "Log out")
	second.See("#login", "Password")
	first.Click("#connection a", "Log in again")
	first.Fill("[name=password]", "open sesame")
	first.Press(kb.Enter)
	first.See(".reply", "That is all.")
	if got := typedText(first); got != "half a thought" {
		t.Errorf("the draft after logging in again: %q", got)
	}
}

func TestDroppedUpgradeLinksToTheFix(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Script()
	proxy := r.Nginx(r.Serve("--behind-proxy"), "proxy_set_header Upgrade $http_upgrade;", "")
	tab := browser.Open(t, proxy.URL+"/#token="+rig.Token)
	tab.Click("#connection a", "See the fix")
	tab.See("pre", "proxy_set_header Upgrade")
	tab.Audit("proxy")
}

func TestRestartLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Script(scripted.Reply{Text: "Half of an answer that never ends.", Piece: 17, Hold: scripted.HoldAfter(1)}, scripted.Text("Back again."))
	s := r.Serve()
	tab := visit(t, s, "/")
	tab.Send("Begin.")
	tab.See(".draft", "Half of an answer")
	tab.Live()
	browser.Eval[bool](tab, "window.samePage = true")

	s.Stop()
	tab.See("#connection p", "No connection")
	tab.Send("Are you there?")
	tab.See("#composer .form-error", "cannot be reached")
	tab.Until(`document.getElementById("text").value === "Are you there?"`)
	tab.Audit("offline")
	tab.Click("#main [data-toggle=panel]", "")
	tab.Toasted("cannot be reached")

	r.Serve("--addr", s.Addr)
	tab.See(".turn-end", "Interrupted")
	tab.See("#stalled", "Carry on")
	tab.See("#list", "Needs you")
	tab.Audit("stalled")
	tab.Gone("#connection p", "")
	tab.Gone(".form-error", "cannot be reached")
	tab.See("#panel", "No changes")
	tab.Click("#send", "")
	tab.See(".reply:has(~ .turn-end)", "Back again.")
	if !browser.Eval[bool](tab, `dispatchEvent(new Event("online")) && !document.querySelector("#live[data-ready]")`) {
		t.Error("a change of network did not renew the socket")
	}
	tab.Live()
	if page := tab.See("#blocks", "Back again."); strings.Count(page, "Half of an answer") != 1 || strings.Count(page, "Are you there?") != 1 {
		t.Errorf("after the restart:\n%s", page)
	}
	tab.Until("window.samePage")

	tab.Go(s.URL + "/s/nowhere")
	tab.See("h1", "Nothing is here")
	tab.Audit("missing")
}
