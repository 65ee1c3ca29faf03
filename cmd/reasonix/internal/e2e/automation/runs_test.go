package automation

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"reasonix/agent/automation"
	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func TestARunThatWaitsHoldsBackTheNextOnEveryServer(t *testing.T) {
	w := newWorld(t, needsApproval())
	servers := []*rig.Server{w.Serve(), w.Serve()}
	h := w.add(servers[0], nil)

	var calls sync.WaitGroup
	winners := make(chan int, 4)
	for i := range 4 {
		calls.Go(func() {
			if h.call(servers[i%2], nil).StatusCode == 202 {
				winners <- i % 2
			}
		})
	}
	calls.Wait()
	winner := rig.Await(t, winners, "a call to be accepted")
	first, second := servers[winner], servers[1-winner]
	m := w.told(automation.Waiting)
	w.expect(h.call(first, nil), 409, "waits for an answer")
	w.expect(h.call(second, nil), 409, "waits for an answer")
	w.expect(second.Do("POST", "/ui/automations/"+h.id+"/run", nil), 409, "waits for an answer")
	if runs := w.only().Runs; len(runs) != 2 || runs[0].State != automation.Skipped || runs[0].Times != 5 || !strings.Contains(m.Detail, "report.md") {
		t.Fatalf("%+v, told %+v", runs, m)
	}

	run := first.Session(m.Conversation)
	run.Answer(run.Pending(), event.Once, "")
	w.told(automation.Done)
	w.expect(h.call(second, nil), 202, "")
	w.told(automation.Done)
}

func TestARunThatWaitsAcrossARestartHoldsBackTheNext(t *testing.T) {
	for name, end := range map[string]func(*rig.Server){"kill": (*rig.Server).Kill, "stop": func(s *rig.Server) { s.Stop() }} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, needsApproval())
			s := w.Serve()
			h := w.add(s, nil)
			h.call(s, nil)
			w.told(automation.Waiting)
			end(s)

			s = w.Serve()
			run := s.Session(w.told(automation.Waiting).Conversation)
			w.expect(h.call(s, nil), 409, "waits for an answer")
			run.Answer(run.Pending(), event.Once, "")
			w.told(automation.Done)
			w.expect(h.call(s, nil), 202, "")
			w.told(automation.Done)
		})
	}
}

func TestARunThatCannotGoOnAfterARestartIsInterrupted(t *testing.T) {
	hold := scripted.HoldAfter(0)
	w := newWorld(t, scripted.Reply{Text: "Slow.", Hold: hold})
	s := w.Serve()
	w.add(s, nil).call(s, nil)
	rig.Await(t, hold.Reached(), "the reply")
	s.Kill()
	s = w.Serve()
	if state := s.Session(w.told(automation.Interrupted).Conversation).State(); !state.Stalled {
		t.Errorf("%+v", state)
	}
}

func TestOfTwoServersOneKeepsAScheduledTime(t *testing.T) {
	w := newWorld(t)
	servers := []*rig.Server{w.Serve(), w.Serve()}
	w.schedule("@yearly", time.Now().Add(time.Second))
	for _, s := range servers {
		s.Must("GET", "/automations", nil)
	}
	w.told(automation.Done)
	for _, s := range servers {
		s.Stop()
	}
	if a := w.only(); len(a.Runs) != 1 || a.Runs[0].Trigger != automation.BySchedule || a.Next.YearDay() != 1 || len(w.Model.Requests()) != 1 || len(w.messages) > 0 {
		t.Errorf("%+v after %d requests", a, len(w.Model.Requests()))
	}
}

func TestOnlyAServerKeepsSchedulesAndItOwnsUpToMissedRuns(t *testing.T) {
	w := newWorld(t)
	w.schedule("@every 1h", time.Now().Add(-3*time.Hour))
	if result := w.Run("run", "Hello"); result.Code != 0 || len(w.only().Runs) > 0 {
		t.Fatalf("%+v %+v", result, w.only())
	}
	s := w.Serve()
	w.told(automation.Done)
	w.expect(s.Do("GET", "/automations", nil), 200, "3 runs were due while the server was off")
	if len(w.Model.Requests()) != 2 {
		t.Error("missed runs were made up")
	}
}

func TestARunAsksAtItsCap(t *testing.T) {
	w := newWorld(t, scripted.Call("ls", `{"path":"."}`))
	s := w.Serve()
	w.add(s, url.Values{"cap": {"0.000001"}}).call(s, nil)
	m := w.told(automation.Waiting)
	run := s.Session(m.Conversation)
	run.Answer(run.Pending(), event.Deny, "")
	if w.told(automation.Stopped); !strings.Contains(m.Detail, "reaches the cap") || len(w.Model.Requests()) != 1 {
		t.Errorf("told %q after %d requests", m.Detail, len(w.Model.Requests()))
	}
}

func TestFailuresAreTold(t *testing.T) {
	w := newWorld(t, scripted.Reply{Status: 402, Text: "Insufficient Balance"})
	project := filepath.Dir(w.Write(filepath.Join(w.Outside, "project", "file"), ""))
	s := w.Serve()
	h := w.add(s, url.Values{"workspace": {project}})
	h.call(s, nil)
	if m := w.told(automation.Failed); !strings.Contains(m.Detail, "Insufficient Balance") {
		t.Errorf("told %+v", m)
	}
	os.RemoveAll(project)
	w.expect(h.call(s, nil), 400, "restore it")
	if m := w.told(automation.Failed); !strings.Contains(m.Detail, project) || m.Link != s.URL+"/automations" {
		t.Errorf("told %+v", m)
	}
}

func TestAPromptMayBeACommandAndJobsEndWithTheRun(t *testing.T) {
	w := newWorld(t, scripted.Call("bash", `{"command":"sleep 600","background":true}`))
	w.Write(".reasonix/commands/serve-docs.md", "Start the server for $ARGUMENTS.")
	s := w.Serve()
	h := w.add(s, url.Values{"text": {"/serve-docs the manual"}, "webhook": nil})
	s.Must("POST", "/ui/automations/"+h.id+"/run", nil)
	run := s.Session(w.told(automation.Done).Conversation)
	jobs := rig.JSON[struct{ Jobs []struct{ Running bool } }](s.Client, "GET", run.Path, nil).Jobs
	if sent := w.Model.Last().Text(); !strings.Contains(sent, "Start the server for the manual.") || len(jobs) != 1 || jobs[0].Running {
		t.Errorf("jobs %+v after %s", jobs, sent)
	}
}

func TestARunWhoseGoalIsNotMetHasFailed(t *testing.T) {
	w := newWorld(t)
	w.ScriptFunc(func(request scripted.Request) scripted.Reply {
		if request.Last().Role == "tool" {
			return scripted.Text("Stuck.")
		}
		return scripted.Call("update_goal", `{"status":"blocked","reason":"the mirror is down"}`)
	})
	s := w.Serve()
	h := w.add(s, url.Values{"text": {"/goal Update the dependencies"}, "webhook": nil})
	s.Must("POST", "/ui/automations/"+h.id+"/run", nil)
	if m := w.told(automation.Failed); !strings.Contains(m.Detail, "the mirror is down") {
		t.Errorf("told %+v", m)
	}
}
