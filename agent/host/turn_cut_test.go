package host

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"reasonix/agent/conversation"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/agent/review"
	"reasonix/providers/scripted"
)

// crash is restart with the logs as a kill would have left them.
func (r *rig) crash(c chat) chat {
	paths, _ := filepath.Glob(filepath.Join(r.Catalog.Store.Dir, "*", "log.jsonl"))
	logs := map[string]string{}
	for _, path := range paths {
		logs[path] = r.read(path)
	}
	r.must(r.Close())
	for path, content := range logs {
		r.write(path, content)
	}
	r.start()
	return r.chat(r.Get(c.ID()))
}

func acrossRestarts(t *testing.T, test func(t *testing.T, restart func(*rig, chat) chat)) {
	t.Run("shutdown", func(t *testing.T) { test(t, (*rig).restart) })
	t.Run("crash", func(t *testing.T) { test(t, (*rig).crash) })
}

func TestAPlanOrAQuestionIsAnsweredAfterARestart(t *testing.T) {
	acrossRestarts(t, func(t *testing.T, restart func(*rig, chat) chat) {
		r := newRig(t, scripted.New(t, scripted.Call("ask", args{"question": "Which?"}), exitPlan("1. Rough."), exitPlan("1. Fine."), writeFile("done")), "")
		c := r.new(conversation.New{})
		c.send("/plan Tidy up.")
		for _, answer := range []event.Answer{{Decision: event.Once, Text: "The quince."}, {Decision: event.Deny, Text: "Be finer."}, {Decision: event.Once}} {
			card := c.card()
			c = restart(r, c)
			if s := c.State(); s.Status != catalog.Idle || s.Mode != event.ModePlan || r.read("done") != "<none>" || c.decide(answer.Decision, answer.Text).ID != card.ID {
				t.Fatalf("before %+v: %+v", answer, s)
			}
			if c.Answer(card.ID, event.Answer{Decision: event.Once, Revision: card.Revision, Text: "Twice."}) == nil {
				t.Errorf("%q was answered twice", card.Text)
			}
		}
		c.done()
		if s, text := c.State(), r.model.Last().Text(); r.read("done") != "x" || s.Mode != event.ModeNormal || len(s.Pending) > 0 || breaks(r.model) > 0 || !strings.Contains(text, "The quince.") || !strings.Contains(text, "Be finer.") {
			t.Errorf("state = %+v after %q", s, text)
		}
	})
}

func TestWhatPutsALeftCardAway(t *testing.T) {
	for name, away := range map[string]func(chat){
		"cancel":    func(c chat) { c.decide(event.Deny, "") },
		"stop":      func(c chat) { c.Cancel() },
		"a message": func(c chat) { c.play("Never mind.") },
		"/clear":    func(c chat) { c.send("/clear") },
	} {
		r := newRig(t, scripted.New(t, exitPlan("1. Rough.")), "")
		c := r.new(conversation.New{})
		c.send("/plan Tidy up.")
		c.card()
		r.must(r.Close())
		if r.start(); !r.Catalog.List()[0].NeedsPerson() {
			t.Errorf("the list has %+v", r.Catalog.List())
		}
		c = r.chat(r.Get(c.ID()))
		if away(c); len(c.State().Pending) > 0 || r.Catalog.List()[0].NeedsPerson() || len(r.restart(c).State().Pending) > 0 {
			t.Errorf("the card outlasts %s", name)
		}
	}
}

func TestAStoppedPlanAndAnApprovalLeaveNoCard(t *testing.T) {
	r := newRig(t, scripted.New(t, exitPlan("1. Rough."), writeFile("f")), "")
	c := r.new(conversation.New{Preset: "read-only"})
	c.send("/plan Tidy up.")
	c.card()
	c.Cancel()
	r.must(c.Wait(t.Context()))
	if pending := c.State().Pending; len(pending) > 0 {
		t.Errorf("after Stop: %+v", pending)
	}
	c.send("/apply-plan")
	c.card()
	if pending := r.crash(c).State().Pending; len(pending) > 0 || r.read("f") != "<none>" {
		t.Errorf("after a crash: %+v", pending)
	}
}

func TestThePlannersLineHoldsAcrossARestart(t *testing.T) {
	acrossRestarts(t, func(t *testing.T, restart func(*rig, chat) chat) {
		hold := scripted.HoldAfter(0)
		planner := scripted.New(t, scripted.Text("1. Rough."), scripted.Text("1. Fine."), scripted.Reply{Text: "1. Cut.", Hold: hold})
		r := withPlanner(t, planner)
		c := r.new(conversation.New{})
		c.send("Add JSON export, and wait for my approval.")
		c.card()
		c = restart(r, c)
		if c.decide(event.Deny, "Be finer."); c.card().Text != "1. Fine." || len(r.model.Requests()) > 0 {
			t.Fatalf("feedback led to %+v and %d executor requests", c.card(), len(r.model.Requests()))
		}
		c = restart(r, c)
		c.decide(event.Once, "")
		if c.done(); !strings.Contains(r.model.Last().Text(), "1. Fine.") {
			t.Errorf("the executor was not given the plan: %q", r.model.Last().Text())
		}
		c.send("Plan only: add XML export.")
		<-hold.Reached()
		c.send("Just give me a plan for YAML export.")
		c = restart(r, c)
		asked := len(r.model.Requests())
		c.play("Thanks.")
		if text := planner.Last().Text(); len(r.model.Requests()) > asked || !strings.Contains(text, "YAML") || strings.Contains(text, "XML") {
			t.Errorf("after %d more executor requests, the planner got %q", len(r.model.Requests())-asked, text)
		}
		if c.play("Thanks."); !strings.Contains(r.model.Last().Text(), "No plan was approved") {
			t.Errorf("the executor was not held: %q", r.model.Last().Text())
		}
	})
}

func TestAGoalIsTakenUpAfterARestart(t *testing.T) {
	acrossRestarts(t, func(t *testing.T, restart func(*rig, chat) chat) {
		hold := scripted.HoldAfter(0)
		r := newRig(t, scripted.New(t, report("continue", "Half."), scripted.Text("Pausing."), scripted.Reply{Text: "Slow.", Hold: hold}, report("complete", "Shipped.")), "")
		c := r.new(conversation.New{})
		c.send(`/goal --check "true" Ship.`)
		<-hold.Reached()
		c = restart(r, c)
		if goal := c.State().Goal; goal.Status != event.GoalStopped || goal.Round != 2 || !strings.Contains(goal.Reason, "restarted") {
			t.Errorf("goal = %+v", goal)
		}
		c.play("/retry")
		if goal := c.State().Goal; goal.Status != event.GoalComplete || goal.Round != 3 || goal.Check != "true" || goal.Objective != "Ship." || breaks(r.model) > 0 {
			t.Errorf("goal = %+v", goal)
		}
	})
}

func TestAFleetKeepsItsFinishedAnswersAcrossARestart(t *testing.T) {
	acrossRestarts(t, func(t *testing.T, restart func(*rig, chat) chat) {
		hold := scripted.HoldAfter(0)
		// With no write_paths, the second starts when the first is done.
		r := newRig(t, delegating(t, scripted.Call("fleet", args{"tasks": []args{{"prompt": "quick"}, {"prompt": "slow"}}}), func(prompt string) scripted.Reply {
			if prompt == "slow" {
				return scripted.Reply{Text: "Late.", Hold: hold}
			}
			return writeFile("made")
		}), "")
		c := r.new(conversation.New{})
		c.send("Delegate.")
		<-hold.Reached()
		c = restart(r, c)
		if result := last[event.ToolResult](c); !result.Failed || !strings.Contains(result.Text, "Report on quick") || !strings.Contains(result.Text, "## subagent 2") {
			t.Errorf("result = %q", result.Text)
		}
		if c.send("/undo"); r.read("made") != "<none>" {
			t.Error("undo left the subagent's file")
		}
	})
}

func TestRetryKeepsTheWorkOfATurnThatBrokeOff(t *testing.T) {
	broke := scripted.Reply{Status: 402, Text: "Insufficient Balance"}
	model := scripted.New(t, writeFile("made"), broke, broke)
	model.SetAside(func(scripted.Request) scripted.Reply { return broke })
	r := newRig(t, model, "")
	c := r.new(conversation.New{})
	for _, text := range []string{"Make it.", "/retry"} {
		if c.send(text); c.end().Outcome != event.Failed {
			t.Fatalf("%s ended as %s", text, c.end().Outcome)
		}
	}
	c.play("/retry")
	if last := model.Last(); r.read("made") != "x" || len(last.Results()) != 1 || strings.Count(last.Text(), "broke off") != 1 || breaks(model) > 0 {
		t.Errorf("the file holds %q, and the model got %q", r.read("made"), last.Text())
	}
	c.send("/compact")
	if c.end(); !errors.Is(review.Retry(t.Context(), c.Conversation, review.Conflicts{}), refusal.Conflict) {
		t.Error("after a failed command, the turn before it was taken back")
	}
}
