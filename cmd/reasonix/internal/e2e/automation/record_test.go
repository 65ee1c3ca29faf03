package automation

import (
	"net/url"
	"testing"

	"reasonix/agent/automation"
	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/providers/scripted"
)

func TestARunsRecordFollowsItsConversation(t *testing.T) {
	hold := scripted.HoldAfter(0)
	w := newWorld(t, scripted.Reply{Status: 402, Text: "out of credit"}, scripted.Call("ls", map[string]string{"path": "."}), scripted.Reply{Text: "All is well.", Hold: hold})
	w.Configure("price = {input = 10, output = 10}")
	s := w.Serve()
	w.add(s, url.Values{"cron": {"0 9 1 1 *"}, "zone": {"Pacific/Chatham"}})
	tab := browser.Open(t, s.Link)
	tab.Live()
	tab.Go(s.URL + "/automations")
	tab.Live()
	facts := tab.See(".automation-facts", "09:00, which is")
	tab.Click("button", "Run now")
	tab.See(".runs", "out of credit")
	run := s.Session(w.told(automation.Failed).Conversation)

	run.Send("/retry")
	tab.See(".runs", "Running")
	tab.Gone(".runs", "out of credit")
	tab.See(".run-cost", "$")
	tab.Audit("running")
	hold.Release()
	tab.See(".runs", "All is well.")
	if stored := w.only().Runs[0]; stored.State != automation.Done || stored.Trigger != automation.ByHand {
		t.Errorf("stored %+v", stored)
	}
	if now := tab.See(".automation-facts", ""); now != facts {
		t.Errorf("a run by hand changed\n%s\nto\n%s", facts, now)
	}
	s.Must("DELETE", run.Path, nil)
	tab.Gone(".runs a", "")
}
