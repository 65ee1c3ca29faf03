package host

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/providers/scripted"
)

func TestOnceSessionAndDeny(t *testing.T) {
	model := scripted.New(t, writeFile("docs/a"), writeFile("docs/b"), writeFile("docs/c"), writeFile("docs/d"), scripted.Text("Done."), writeFile("docs/e"))
	r := newRig(t, model, "")
	c := r.new(conversation.New{Preset: "read-only"})
	c.send("Write.")
	first := c.decide(event.Deny, "not that one")
	if err := c.Answer(first.ID, event.Answer{Decision: event.Once, Revision: first.Revision}); !errors.Is(err, refusal.Conflict) || first.Action.Diff == "" {
		t.Errorf("a second answer = %v; card = %+v", err, first.Action)
	}
	c.decide(event.Once, "")
	c.decide(event.Session, "")
	c.done()
	if got := r.read("docs/a") + r.read("docs/b") + r.read("docs/c") + r.read("docs/d"); got != "<none>xxx" || !strings.Contains(model.Last().Results()[0], "not that one") {
		t.Errorf("files = %q, results = %q", got, model.Last().Results())
	}
	if fork := r.chat(c.Fork(0)); len(c.State().Grants) != 1 || len(fork.State().Grants) != 0 {
		t.Errorf("grants = %+v, the fork's = %+v", c.State().Grants, fork.State().Grants)
	}
	c = r.restart(c)
	c.send("More.")
	c.decide(event.Session, "")
	c.done()
	before := c.State()
	r.must(c.Gate.Revoke(before.Grants[0].ID))
	if after := c.State(); after.Revision <= before.Revision || len(after.Grants) > 0 {
		t.Errorf("after revoking: %+v", after)
	}
}

func TestAChangeOfPresetLeavesTheCardWaiting(t *testing.T) {
	r := newRig(t, scripted.New(t, writeFile("inside")), "")
	c := r.new(conversation.New{Preset: "read-only"})
	c.send("Write.")
	stale := c.card()
	r.must(c.Configure(conversation.Change{Preset: new("auto")}))
	if err := c.Answer(stale.ID, event.Answer{Decision: event.Deny, Revision: stale.Revision}); !errors.Is(err, refusal.Conflict) {
		t.Errorf("the stale answer = %v", err)
	}
	if r.read("inside") == "x" || c.decide(event.Once, "").ID != stale.ID {
		t.Error("the preset answered the card")
	}
	if c.done(); r.read("inside") != "x" || !strings.Contains(r.model.Last().Last().Text, "workspace-write") || breaks(r.model) > 0 {
		t.Errorf("the file is %q, and the model heard %q", r.read("inside"), r.model.Last().Last().Text)
	}
}

func TestACommandLeavesTheSandboxOnlyByItsOwnDenial(t *testing.T) {
	var r *rig
	model := scripted.NewFunc(t, func(req scripted.Request) scripted.Reply {
		retry := args{"command": "touch " + r.outside + "/x", "sandbox_permissions": "danger-full-access", "justification": "Asked for.", "denial_id": "madeup"}
		switch req.Index {
		case 0:
			return together(scripted.Call("bash", retry), bash("exit 3"), bash(retry["command"].(string)))
		case 1:
			retry["denial_id"] = regexp.MustCompile(`denial_id: (\w+)`).FindStringSubmatch(req.Results()[2])[1]
			return scripted.Call("bash", retry)
		}
		return scripted.Text("Done.")
	})
	r = newRig(t, model, "")
	c := r.new(conversation.New{})
	c.send("Go.")
	first := c.card()
	// The denial outlasts a change of preset, and the card comes back at the new revision.
	r.must(c.Configure(conversation.Change{Preset: new("read-only")}))
	if again := c.decide(event.Once, ""); again.Revision <= first.Revision || again.Action.Justification != "Asked for." {
		t.Errorf("cards = %+v, %+v", first, again)
	}
	if c.done(); r.read(r.outside+"/x") != "" || len(all[event.Decided](c)) != 1 {
		t.Errorf("results = %q", model.Last().Results())
	}
}

func TestNobodyAnswersForTheUser(t *testing.T) {
	question := scripted.Call("ask", args{"question": "Which?", "choices": []string{"a", "b"}})
	remember := scripted.Call("remember", args{"name": "likes", "description": "Likes quince", "content": "Quince."})

	alone := newRig(t, scripted.New(t, question, remember), "", unattended)
	alone.new(conversation.New{Preset: "danger-full-access"}).play("Go.")
	for _, result := range alone.model.Last().Results() {
		if !strings.Contains(result, "denied") {
			t.Errorf("unattended, the result is %q", result)
		}
	}

	r := newRig(t, scripted.New(t, question, remember), "")
	c := r.new(conversation.New{Preset: "danger-full-access"})
	c.send("Go.")
	asked := c.decide(event.Once, "b")
	c.decide(event.Session, "")
	c.done()
	if asked.Kind != event.CardQuestion || r.model.Last().Results()[0] != "The user answered: b" || len(c.State().Grants) > 0 {
		t.Errorf("card = %+v, results = %q", asked, r.model.Last().Results())
	}
	if c.play("Again."); !strings.Contains(r.model.Last().Last().Text, "Likes quince") || breaks(r.model) > 0 {
		t.Errorf("the new memory came as %q", r.model.Last().Last().Text)
	}
}

func TestNarrowingThePresetStopsBackgroundJobs(t *testing.T) {
	r := newRig(t, scripted.New(t, scripted.Call("bash", args{"command": "tail -f /dev/null", "background": true})), "")
	c := r.new(conversation.New{})
	if c.play("Serve."); !c.State().Jobs[0].Running {
		t.Fatal("the job did not outlive its turn")
	}
	if r.must(c.Configure(conversation.Change{Preset: new("read-only")})); c.State().Jobs[0].Running {
		t.Error("the job kept its wider boundary")
	}
}

func TestSpendingCapsPauseAndAsk(t *testing.T) {
	for _, key := range []string{"conversation_usd", "day_usd"} {
		t.Run(key, func(t *testing.T) {
			r := newRig(t, scripted.New(t, bash("echo 1"), bash("echo 2"), bash("echo 3")), "[spending]\n"+key+" = 0.001", priced)
			c := r.new(conversation.New{})
			c.send("Go.")
			if card := c.decide(event.Once, ""); card.Kind != event.CardSpend {
				t.Errorf("card = %+v", card)
			}
			c.decide(event.Deny, "")
			if end := c.end(); end.Outcome != event.Stopped || len(r.model.Requests()) != 2 {
				t.Errorf("the turn %s after %d requests", end.Outcome, len(r.model.Requests()))
			}
			r.unattended = true
			c = r.restart(c)
			if c.send("Go on."); !strings.Contains(c.end().Text, key) {
				t.Errorf("unattended, the turn ends with %q", c.end().Text)
			}
		})
	}
}
