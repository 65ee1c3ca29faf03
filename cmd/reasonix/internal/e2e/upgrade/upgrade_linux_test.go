package upgrade

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func open(t *testing.T) *machine {
	t.Parallel()
	return unpack(t, "testdata/v1.tar.gz")
}

func TestEverythingShowsAsItDid(t *testing.T) {
	m := open(t)
	// The second round reads whatever a migration has written.
	for range 2 {
		// The lists were recorded once the turn that crashed had been ended by opening it.
		m.conversation("crash").State()
		for what, recorded := range m.Answers {
			var want, got any
			m.decode(string(recorded), &want)
			m.decode(m.ask(what), &got)
			m.compare(what+": ", want, got)
		}
		m.end(syscall.SIGTERM)
		m.serve()
	}
}

// compare allows new fields in objects, and no other difference.
func (m *machine) compare(at string, want, got any) {
	if strings.HasSuffix(at, ".context.window") {
		return // it is the catalogue's, and was never stored
	}
	switch want := want.(type) {
	case map[string]any:
		if got, ok := got.(map[string]any); ok {
			for key := range want {
				m.compare(at+"."+key, want[key], got[key])
			}
			return
		}
	case []any:
		if got, ok := got.([]any); ok && len(got) == len(want) {
			for i := range want {
				m.compare(fmt.Sprint(at, "[", i, "]"), want[i], got[i])
			}
			return
		}
	case float64:
		// Opening ends the turn that crashed, at the time of opening.
		if _, ok := got.(float64); want == got || ok && want >= float64(m.Sealed) {
			return
		}
	default:
		if want == got {
			return
		}
	}
	m.t.Errorf("%s was %.500v and is %.500v", at, fmt.Sprint(want), fmt.Sprint(got))
}

func TestAttachmentsKeepTheirBytes(t *testing.T) {
	m := open(t)
	c, got := m.conversation("talk"), map[string]string{}
	for _, attachment := range c.Messages()[0].Attachments {
		got[attachment.Name] = m.ask(c.Path + "/uploads/" + attachment.Blob)
	}
	if got["dot.gif"] != image || got["菜单.txt"] != "Quince jelly.\r\n" {
		t.Errorf("got %q", got)
	}
}

func TestAFurtherTurnKeepsThePrefix(t *testing.T) {
	m := open(t)
	next := map[string]string{"queue": "And then this.", "plan": "1. Peel the quince."}
	for name, want := range m.Prefixes {
		if got := m.carryOn(name); !slices.Equal(got, want) {
			t.Errorf("%s began with\n%s\nand begins with\n%s", name, strings.Join(want, "\n"), strings.Join(got, "\n"))
		}
		m.holds(name, string(m.Model.Last().Body), next[name])
	}
}

func TestUndoAndRedoRestoreTheBytes(t *testing.T) {
	m := open(t)
	for i, step := range []struct{ conversation, action, project, tree string }{
		{"changes", "redo", "ws", "both"},
		{"changes", "undo", "ws", "command"},
		{"changes", "undo", "ws", "tools"},
		{"changes", "undo", "ws", "start"},
		{"changes", "redo", "ws", "tools"},
		{"changes", "redo", "ws", "command"},
		{"fork", "undo", "ws", "tools"},
		{"fork", "undo", "ws", "start"},
		{"crash", "undo", "other", "before the crash"},
	} {
		m.conversation(step.conversation).Post(step.action)
		if got := m.tree(step.project); got != m.Trees[step.tree] {
			t.Fatalf("step %d, %v, leaves\n%s\nin place of\n%s", i, step, got, m.Trees[step.tree])
		}
	}
}

func TestOldTurnsAreUndoneBeneathANewOneButNotOverTheUsersEdit(t *testing.T) {
	m := open(t)
	c := m.conversation("changes")
	m.turn(c, "One more.", bash("echo four >> notes.txt; rm -r docs"))
	c.Post("undo")
	notes := m.Read("notes.txt")
	m.Write("notes.txt", "Mine.")
	if refused := m.Do("POST", c.Path+"/undo", nil); refused.StatusCode != 409 || m.Read("notes.txt") != "Mine." {
		t.Fatalf("over the user's edit: %s %s", refused.Status, refused.Text)
	}
	m.Write("notes.txt", notes)
	c.Post("undo")
	if got := m.tree("ws"); got != m.Trees["tools"] {
		t.Errorf("the files are\n%s\nin place of\n%s", got, m.Trees["tools"])
	}
}

func TestTheWorktreeMerges(t *testing.T) {
	m := open(t)
	m.Sh("git add -A && git commit -qm more")
	m.conversation("worktree").Post("worktree/merge")
	m.holds("aside.txt", m.Read("aside.txt"), "From the worktree.\n")
}

func (m *machine) callWebhook() *rig.Session {
	client := m.With("Authorization: Bearer " + m.Secret)
	c := m.Session(rig.JSON[struct{ Session string }](client, "POST", "/hooks/"+m.IDs["Triage"], `{"build": 42}`).Session)
	c.Idle()
	return c
}

func TestAutomationsAreListedAndTheSecretAdmits(t *testing.T) {
	m := open(t)
	triage, nightly := "/ui/automations/"+m.IDs["Triage"], "/ui/automations/"+m.IDs["Nightly"]
	m.holds("the list", m.ask("/automations"), "Triage", "Nightly", "Paused")
	m.holds("the runs", m.ask(triage+"/runs"), m.IDs["finished run"], "Finished", m.IDs["failed run"], "Failed", "No such model.")
	m.holds("the form", m.ask(nightly+"/edit"), "Review the commits.", "30 2 29 2 *", "Asia/Shanghai", "ntfy.example", `"0.5"`)
	if refused := m.With("Authorization: Bearer "+m.Secret+"x").Do("POST", "/hooks/"+m.IDs["Triage"], "{}"); refused.StatusCode != 401 {
		t.Errorf("a wrong secret gets %s", refused.Status)
	}
	m.holds("the run", m.ask(m.callWebhook().Path), `"preset":"read-only"`, `"capUsd":0.5`, `"workspace":"/srv/ws"`)
	m.holds("its request", m.Model.Last().Text(), "Look into the build.", "42")
}

func TestMemoryShowsAndIsSent(t *testing.T) {
	m := open(t)
	c := m.Create(rig.Settings{})
	m.holds("the facts", c.Send("/memory show tone")+c.Send("/memory show release"), "Be brief.", "从 stable 发布。")
	c.Turn("Hello.")
	m.holds("the request", m.Model.Last().Text(), "Likes short answers", "Releases come from stable")
	if other := m.Create(rig.Settings{Workspace: "/srv/other"}).Send("/memory"); !strings.Contains(other, "tone") || strings.Contains(other, "release") {
		t.Errorf("another project has:\n%s", other)
	}
}

func TestWhatWasAcceptedRunsAsTheUser(t *testing.T) {
	m := open(t)
	m.play(scripted.Call("mcp__bell__ring", args{}), bash("touch /srv/added/written"))
	c := m.Create(rig.Settings{})
	c.Turn("Ring.")
	for _, path := range []string{"../outside/hooked", "../outside/rung", "../added/written"} {
		if !m.Exists(path) {
			t.Errorf("there is no %s after %+v", path, c.Messages())
		}
	}
	m.turn(c, "Change the hook.", bash("echo 'touch changed' >> hook.sh"))
	if c.Turn("Again."); m.Exists("changed") {
		t.Error("the old acceptance covers a new script")
	}
}

func TestWhatWaitedStillWaits(t *testing.T) {
	m := open(t)
	c := m.Create(rig.Settings{Workspace: "/srv/other"})
	if c.Turn("Hello."); m.Exists("../other/planted") {
		t.Fatal("a hook that nobody accepted has run")
	}
	m.holds("what waits", m.ask("trust --yes --dir /srv/other"), "hook.sh")
	if c.Turn("Again."); !m.Exists("../other/planted") {
		t.Error("once accepted, it does not run")
	}
}

func TestTheTokenAndTheLoginStillAdmit(t *testing.T) {
	m := open(t)
	for login, want := range map[string]int{"Authorization: Bearer " + m.Token: 200, "Cookie: " + m.Cookie: 200, "Cookie: " + m.Cookie + "x": 401} {
		if got := m.Anonymous().With(login).Do("GET", "/api/v1/sessions", nil); got.StatusCode != want {
			t.Errorf("%s gets %s", login, got.Status)
		}
	}
}
