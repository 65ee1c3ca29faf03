package kept

import (
	"net/http"
	"os"
	"runtime"
	"testing"

	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func TestUndoOnThePageAfterAStopARestartAndAnEditByHand(t *testing.T) {
	r := repository(t, bash("git switch -qc idea; git mv a b; git commit -qm b; echo agent > c; echo waiting; sleep 100"))
	const state = "git status --short --branch; git branch"
	before, s := r.Sh(state), r.Serve()
	c := s.Create(rig.Settings{})
	tab := visit(t, s, "/s/"+c.ID)
	tab.Send("Move it.")
	tab.See("pre", "waiting\n")
	r.Write("notes", "typed meanwhile\n")
	tab.Click("#stop", "")
	tab.See(".changed", "In git: HEAD, idea, index")

	s.Stop()
	r.Serve("--addr", s.Addr)
	r.Write("c", "typed later\n")
	tab.Reload()
	tab.Live()
	tab.Click(".changed button", "Undo")
	tab.See("dialog", "your version is kept")
	audit(tab, "conflict")
	tab.Click("dialog button", "Restore them too")
	tab.See(".remark", "Restored in git")
	holds(t, tab.See(".remark", "Undid the turn “Move it.”"), "saved to a, b, c, notes while a command ran")
	equal(t, r.Sh(state), before)
	audit(tab, "undone")

	tab.Click(".remark button", "Restore")
	tab.See(".remark", "Taken back")
	equal(t, r.Read("notes")+r.Read("c")+r.Sh("git branch --show-current"), "typed meanwhile\ntyped later\nidea\n")
}

func TestATurnThatChangedOnlyGitIsUndoneOnThePage(t *testing.T) {
	r := repository(t, bash("git tag v1"), done)
	s := r.Serve()
	tab := visit(t, s, "/s/"+s.Create(rig.Settings{}).ID)
	tab.Send("Tag it.")
	tab.See(".changed", "The repository changed")
	tab.Audit("git")
	tab.Click(".changed button", "Undo")
	tab.See(".changed", "Undone")
	equal(t, r.Sh("git tag"), "")
}

func TestRewindAndEditKeepAttachments(t *testing.T) {
	r := repository(t, scripted.Text("First."), scripted.Text("Second."), scripted.Text("Third."))
	s := r.Serve()
	c := s.Create(rig.Settings{})
	attachment := rig.JSON[args](s.Client, "POST", c.Path+"/uploads?name=menu.txt", "Quince jelly.")
	s.Must("POST", c.Path+"/messages", args{"text": "Read it.", "attachments": []args{attachment}})
	tab := visit(t, s, "/s/"+c.ID)
	tab.See(".reply:has(~ .turn-end)", "First.")

	tab.Click(".message button", "Edit and resend")
	tab.See("dialog", "menu.txt stays attached")
	tab.Click("dialog .primary", "Send")
	tab.See(".reply:has(~ .turn-end)", "Second.")
	holds(t, r.Model.Last().Text(), "Quince jelly.")

	tab.Click(".message button", "Rewind to here")
	tab.Click("dialog .primary", "Rewind")
	tab.See("#attached", "menu.txt")
	tab.Send("Again.")
	tab.See(".reply:has(~ .turn-end)", "Third.")
	holds(t, r.Model.Last().Text(), "Quince jelly.")
	lacks(t, r.Model.Last().Text(), "First.", "Second.")
}

func TestTheCapIsShownWithItsUse(t *testing.T) {
	r := repository(t)
	r.Write(r.Home+"/tool-cache/npm/package", string(make([]byte, 3<<20)))
	tab := visit(t, r.Serve(), "/settings/disk")
	tab.See("#disk-usage", "3")
	audit(tab, "disk")
	tab.Fill("#value-checkpoints-max_mb", "500")
	browser.Eval[bool](tab, `document.activeElement.blur(), true`)
	tab.See(".pref", "From config.toml")
	holds(t, r.Run("doctor", "--offline").Stdout, "3 MB of the cap of 500 MB")
}

func TestAnUndoThatIsKilledIsTakenBackAtTheNextStart(t *testing.T) {
	r := repository(t, bash("for f in many/*; do echo agent > $f; done; git commit -qam all"), done)
	r.Sh("mkdir many; for i in $(seq 1000 1600); do echo mine > many/$i; done; git add .; git commit -qm many")
	const state = "cat many/* | uniq -c; ls -A many | wc -l; git status --short; git log --format=%s"
	before, s := r.Sh(state), r.Serve()
	c := s.Create(rig.Settings{})
	c.Turn("Change them all.")
	after := r.Sh(state)

	undo, _ := http.NewRequestWithContext(t.Context(), "POST", s.URL+c.Path+"/undo", nil)
	undo.Header = s.Header
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		if answer, err := http.DefaultClient.Do(undo); err == nil {
			answer.Body.Close()
		}
	}()
	for first := []byte{}; string(first) != "mine\n"; runtime.Gosched() {
		select {
		case <-answered:
			t.Skip("the undo ended before it could be killed")
		default:
			first, _ = os.ReadFile(r.Path("many/1000"))
		}
	}
	s.Kill()
	halfWay := r.Sh(state) != before

	c = r.Serve().Session(c.ID)
	if got := r.Sh(state); got != after && (halfWay || got != before) {
		t.Fatalf("after the restart:\n%s", got)
	}
	c.Post("undo")
	equal(t, r.Sh(state), before)
}
