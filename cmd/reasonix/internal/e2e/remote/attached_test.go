package remote

import (
	"fmt"
	"net"
	"net/url"
	"strings"
	"testing"

	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

const remoteToken = "remote-token-0123456789abcdef"

// attaching starts a server that attaches others, given as names and addresses in turn.
func attaching(t *testing.T, servers ...string) (*rig.Rig, *rig.Server) {
	r := rig.New(t)
	r.Script(scripted.Text("A local answer."))
	r.Env = append(r.Env, "REMOTE_TOKEN="+remoteToken)
	var config string
	for i := 0; i < len(servers); i += 2 {
		config += fmt.Sprintf("[[remotes]]\nname = %q\nurl = %q\ntoken_env = \"REMOTE_TOKEN\"\n", servers[i], servers[i+1])
	}
	r.Configure(config)
	return r, r.Serve()
}

func write(path string) scripted.Reply {
	return scripted.Call("write_file", map[string]string{"path": path, "content": "made remotely\n"})
}

func pickPreset(tab *browser.Tab, name string) {
	tab.Click("#preset-picker", "")
	tab.Click("#preset-menu button", name)
	tab.See("#preset-picker", name)
}

// drive runs the script that every server with permission presets must pass.
func drive(t *testing.T, tab *browser.Tab, far *rig.Rig, hold *scripted.Hold, screen string) {
	t.Helper()
	tab.Live()
	pickPreset(tab, "Read only")
	tab.Click("#enforcement", "Sandboxed")
	tab.See("#enforcement-popover", "reports that its commands run inside")
	tab.Click("#enforcement", "")

	tab.Send("Write the first file.")
	tab.Click(".card button.btn", "Deny")
	tab.See(".reply", "Then I will not.")
	tab.Gone("#status", "Working")
	tab.Send("Write the second file.")
	tab.See(".card", "made remotely")
	tab.Audit(screen + "-card")
	tab.Phone()
	tab.Audit(screen + "-phone")
	tab.Desktop()
	tab.See("summary", "waiting for you")
	tab.Click(".card button", "Allow for this session")
	tab.See(".reply", "<img src=x> is written.")
	if far.Exists("first") || !far.Exists("second") {
		t.Errorf("denied exists: %t, allowed exists: %t", far.Exists("first"), far.Exists("second"))
	}
	tab.Click("#enforcement", "+1")
	tab.Click(".grant button", "Revoke")
	tab.Gone(".grant", "")
	tab.Click("#enforcement", "")

	tab.Gone("#status", "Working")
	tab.Send("Now take your time.")
	rig.Await(t, hold.Reached(), "the held reply")
	tab.See(".draft", "Slowly")
	tab.Reload()
	tab.Live()
	if draft := tab.See(".draft", "Slowly"); strings.Count(draft, "Slowly") != 1 {
		t.Errorf("after a reload the reply reads %q", draft)
	}
	tab.Click("#stop", "")
	tab.See(".turn-end", "Stopped")
	if got := browser.Eval[int](tab, `document.querySelectorAll(".message").length`); got != 3 {
		t.Errorf("three messages show as %d", got)
	}
}

func script(hold *scripted.Hold) []scripted.Reply {
	return []scripted.Reply{
		write("first"), scripted.Text("Then I will not."), write("second"), scripted.Text("<img src=x> is written."),
		{Text: "Slowly, slowly does it.", Piece: 6, Hold: hold},
	}
}

func TestASecondCopyIsAttachedAndDriven(t *testing.T) {
	t.Parallel()
	far, hold := rig.New(t), scripted.HoldAfter(1)
	far.Script(script(hold)...)
	other := far.Serve("--token", remoteToken, "--base-path", "/agent")
	near, s := attaching(t)
	tab := browser.Open(t, s.Link)
	tab.Live()
	tab.Go(s.URL + "/settings/remotes")
	tab.Click(".section-head button", "Attach a server")
	tab.Fill("dialog [name=name]", "Build box")
	tab.Fill("dialog [name=url]", other.Link)
	tab.Audit("attach-form")
	tab.Click("dialog button", "Save")
	tab.See(".entry", "can be driven")
	tab.Audit("attach-settings")

	tab.Click("#attached-servers .icon-btn", "")
	tab.See("#heading", "Build box")
	drive(t, tab, far, hold, "attached")
	tab.See("#attached-servers [aria-current]", "")
	tab.Click(".changed a", "Review")
	tab.See("#panel", "The files are on Build box")
	tab.Audit("attached-panel")
	tab.Click("#panel [data-toggle]", "")

	// The page outlasts a restart of the other server, whose sandbox no longer works.
	other.Stop()
	tab.See("#attached-note", "Reconnecting")
	tab.See("#attached-servers", "Unavailable")
	tab.Audit("attached-away")
	tab.Send("Still there?")
	tab.See("#composer .form-error", "Not sent")
	far.BreakSandbox()
	far.Serve("--token", remoteToken, "--base-path", "/agent", "--addr", other.Addr)
	tab.See("#enforcement", "Sandbox unavailable")
	tab.Gone("#composer .form-error", "Not sent")
	tab.Send("Still there?")
	tab.See(".reply", "Done.")

	page := strings.TrimPrefix(browser.Eval[string](tab, "location.href"), s.URL)
	for _, path := range []string{page, "/ui/attached", "/settings/remotes", "/ui/settings/remotes/form?name=Build+box"} {
		if strings.Contains(s.Must("GET", path, nil).Text, remoteToken) {
			t.Errorf("the token is in %s", path)
		}
	}
	if refused := s.With("Accept-Language: zh", "HX-Request: true").Do("GET", page+"x", nil).Text; !strings.Contains(refused, "对话") {
		t.Errorf("the other server's refusal is not translated: %s", refused)
	}
	config := near.Read(near.Home + "/config.toml")
	near.Write(near.Home+"/config.toml", config+"oops =\n")
	if refused := s.Do("GET", page, nil).Text; !strings.Contains(refused, "config.toml") {
		t.Errorf("with a mistake in the settings: %s", refused)
	}
	near.Write(near.Home+"/config.toml", config)
	moved := s.Do("POST", "/ui/settings/remotes/form", url.Values{"name": {"Build box"}, "replace": {"1"}, "url": {s.URL}})
	if !strings.Contains(moved.Text, "give the token again") {
		t.Errorf("a new address with the old token: %s", moved.Text)
	}
	s.With("HX-Request: true").Must("POST", "/ui/settings/remotes/remove?name=Build+box", nil)
	tab.See("main", "no server of that name")
	if saved := near.Read(near.Home+"/.env") + near.Read(near.Home+"/config.toml"); strings.Contains(saved, remoteToken) || strings.Contains(saved, "Build") {
		t.Errorf("left behind: %s", saved)
	}
}

func TestAServerThatIsAwayHoldsNothingUp(t *testing.T) {
	t.Parallel()
	// It accepts connections, and never answers.
	mute, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer mute.Close()
	_, s := attaching(t, "mute", "http://"+mute.Addr().String(), "gone", "http://"+rig.FreeAddr(t), "strict", rig.New(t).Serve().URL)
	// A page that had waited for it would say that it is unavailable.
	for _, path := range []string{"/", "/ui/attached"} {
		if html := s.Must("GET", path, nil).Text; !strings.Contains(html, "Connecting") {
			t.Errorf("%s waited for the server", path)
		}
	}
	tab := browser.Open(t, s.Link)
	tab.Live()
	tab.Send("Hello.")
	tab.See(".reply", "A local answer.")
	tab.Click("#attached-servers a", "gone")
	tab.See("main", "cannot be reached")
	tab.Audit("attached-gone")
	tab.Click("#attached-servers a", "strict")
	tab.See("main", "the token was refused")
	if status := s.Do("POST", "/ui/s/at/strict/new", nil).StatusCode; status != 424 {
		t.Errorf("another server's refusal shows as %d", status)
	}
}
