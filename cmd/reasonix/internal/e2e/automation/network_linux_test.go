package automation

import (
	"strings"
	"testing"

	"reasonix/agent/automation"
	"reasonix/agent/log/event"
	"reasonix/providers/scripted"
)

func TestARunThatWaitsOnTheNetworkNamesTheHost(t *testing.T) {
	w := newWorld(t, scripted.Call("bash", `{"command":"curl http://refused.test"}`), scripted.Text("Done."))
	s := w.Serve()
	w.expect(w.add(s, nil).call(s, nil), 202, "")
	m := w.told(automation.Waiting)
	if !strings.Contains(m.Detail, "refused.test:80") {
		t.Errorf("told %+v", m)
	}
	run := s.Session(m.Conversation)
	run.Answer(run.Pending(), event.Deny, "")
	w.told(automation.Done)
}
