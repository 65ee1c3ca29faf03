package page

import (
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func TestAnOpenPhoneGetsItsCardBackAndCarriesOnWithOneButton(t *testing.T) {
	t.Parallel()
	r, hold := rig.New(t), scripted.HoldAfter(0)
	r.Script(write("a.txt", "one\n"), scripted.Reply{Text: "Slow.", Hold: hold}, scripted.Text("Finished."))
	s := r.Serve("--base-path", "/agent")
	c := s.Create(rig.Settings{Preset: "read-only"})
	c.Send("Write it")
	tab := visit(t, s, "/s/"+c.ID)
	tab.Phone()
	tab.See(".card", "a.txt")
	restart := func() {
		s.Kill()
		s = r.Serve("--base-path", "/agent", "--addr", s.Addr)
	}
	restart()
	tab.See("#blocks", "was restarted, and carries on")
	card := s.Session(c.ID).Pending()
	tab.Until(`document.querySelector(".card")?.outerHTML.includes("` + card.ID + `")`)
	tab.Audit("asked-again")
	tab.Click(".card .primary", "")
	rig.Await(t, hold.Reached(), "the request after the call")
	restart()
	tab.See("#stalled", "Stopped by a restart")
	tab.Until(`document.querySelector("#list small")?.textContent === "Stopped by a restart"`)
	tab.Audit("stalled")
	tab.Click("#stalled button", "Carry on")
	tab.See(".message", "Carry on")
	tab.See(".reply", "Finished.")
	if tab.Gone("#stalled", ""); r.Read("a.txt") != "one\n" {
		t.Error("the approved call did not run")
	}
}
