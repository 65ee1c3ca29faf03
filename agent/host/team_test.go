package host

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/providers/scripted"
)

func exitPlan(plan string) scripted.Reply { return scripted.Call("exit_plan_mode", args{"plan": plan}) }

func TestAPlanIsRefinedThenApprovedOrCancelled(t *testing.T) {
	model := scripted.New(t, exitPlan("1. Rough."), exitPlan("1. Fine."), writeFile("done"), scripted.Text("Done."), together(exitPlan("1. More."), writeFile("more")), exitPlan("1. Unasked."))
	r := newRig(t, model, "")
	c := r.new(conversation.New{Preset: "danger-full-access"})
	c.send("/plan Tidy up.")
	c.decide(event.Deny, "Be finer.")
	if card := c.decide(event.Once, ""); card.Kind != event.CardPlan || card.Text != "1. Fine." {
		t.Errorf("card = %+v", card)
	}
	if c.done(); r.read("done") != "x" || c.State().Mode != event.ModeNormal || !strings.Contains(model.Last().Results()[0], "Be finer.") {
		t.Errorf("results = %q", model.Last().Results())
	}
	c.send("/plan More.")
	c.decide(event.Deny, "")
	if c.done(); r.read("more") != "<none>" || c.State().Mode != event.ModePlan || len(model.Requests()) != 5 {
		t.Errorf("a cancelled plan went on for %d requests", len(model.Requests()))
	}
	c = r.restart(c)
	if c.play("/apply-plan"); c.State().Mode != event.ModeNormal || !last[event.ToolResult](c).Failed || breaks(model) > 0 {
		t.Errorf("after /apply-plan: %+v, %d breaks", last[event.ToolResult](c), breaks(model))
	}
}

func TestAPlanAskedForInWordsHoldsBackAModelThatGoesStraightToWork(t *testing.T) {
	for _, preset := range []string{"workspace-write", "danger-full-access"} {
		model := scripted.New(t, writeFile("file"), bash("echo x > command"), exitPlan("1. Write."), writeFile("file"), bash("printf x > command"), scripted.Text("Done."))
		r := newRig(t, model, "")
		c := r.new(conversation.New{Preset: preset})
		c.send("Plan this out, no code changes yet")
		if card := c.card(); card.Kind != event.CardPlan || r.read("file")+r.read("command") != "<none><none>" || !strings.Contains(model.Last().Results()[0], "plan first") {
			t.Errorf("under %s, before the %s card: %q", preset, card.Kind, model.Last().Results())
		}
		c.decide(event.Once, "")
		if c.done(); r.read("file")+r.read("command") != "xx" || breaks(model) > 0 {
			t.Errorf("under %s, after approval: %q", preset, model.Last().Results())
		}
	}
}

// rounds scripts a goal: each round makes its calls, and then ends.
func rounds(t *testing.T, round func(n int) scripted.Reply) *scripted.Model {
	n := 0
	return scripted.NewFunc(t, func(r scripted.Request) scripted.Reply {
		if r.Last().Role == "tool" {
			return scripted.Text("Pausing.")
		}
		n++
		return round(n)
	})
}

func report(status, reason string) scripted.Reply {
	return scripted.Call("update_goal", args{"status": status, "reason": reason})
}

func TestHowAGoalEnds(t *testing.T) {
	for name, tc := range map[string]struct {
		goal, config string
		round        func(n int) scripted.Reply
		status       event.GoalStatus
		rounds       int
	}{
		"complete": {"Ship.", "", func(int) scripted.Reply { return report("complete", "Shipped.") }, event.GoalComplete, 1},
		"only once the check passes": {`--check "test -f v2" Ship.`, "", func(n int) scripted.Reply {
			return together(writeFile(fmt.Sprint("v", n)), report("complete", "Shipped."))
		}, event.GoalComplete, 2},
		"blocked the same way": {"Ship.", "", func(n int) scripted.Reply {
			return report("blocked", []string{"No key.", "No key.", "No disk.", "no disk", "No disk!"}[n-1])
		}, event.GoalBlocked, 5},
		"all talk":      {"Ship.", "", func(int) scripted.Reply { return scripted.Text("Sure.") }, event.GoalBlocked, 3},
		"out of rounds": {"Ship.", "goal_max_rounds = 2", func(int) scripted.Reply { return report("continue", "More.") }, event.GoalLimit, 2},
		"out of money":  {"Ship.", "goal_max_usd = 0.01", func(int) scripted.Reply { return report("continue", "More.") }, event.GoalLimit, 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, rounds(t, tc.round), "[agent]\n"+tc.config, priced)
			c := r.new(conversation.New{})
			c.play("/goal " + tc.goal)
			if goal := r.restart(c).State().Goal; goal.Status != tc.status || goal.Round != tc.rounds || goal.Reason == "" || breaks(r.model) > 0 {
				t.Errorf("goal = %+v", goal)
			}
		})
	}
}

func TestAVerdictCountsAlthoughTheModelKeepsRepeatingIt(t *testing.T) {
	c := newRig(t, scripted.NewFunc(t, func(scripted.Request) scripted.Reply { return report("complete", "Shipped.") }), "").new(conversation.New{})
	if c.play("/goal Ship."); c.State().Goal.Status != event.GoalComplete {
		t.Errorf("goal = %+v", c.State().Goal)
	}
}

func TestAPausedGoalKeepsItsTermsThroughASummaryAndTakesANewCheck(t *testing.T) {
	hold := scripted.HoldAfter(0)
	r := newRig(t, scripted.New(t, writeFile("f"), scripted.Reply{Text: "Slow.", Hold: hold}, report("complete", "Shipped.")), "")
	c := r.new(conversation.New{})
	c.send(`/goal --research --check "test -f never" Ship.`)
	<-hold.Reached()
	if c.send("/goal pause"); c.end().Outcome != event.Stopped || c.State().Mode != event.ModeGoal {
		t.Fatalf("state = %+v", c.State())
	}
	c.play("/compact")
	c.play(`/goal resume --check "test -f f"`)
	if text, goal := r.model.Last().Text(), c.State().Goal; !strings.Contains(text, "test -f never\nAutoResearch is on") || goal.Status != event.GoalComplete || goal.Objective != "Ship." {
		t.Errorf("goal = %+v after %q", goal, text)
	}
}

func TestApplyPlanAnswersAWaitingCard(t *testing.T) {
	r := newRig(t, scripted.New(t, exitPlan("1. Rough."), writeFile("done")), "")
	c := r.new(conversation.New{})
	c.send("/plan Tidy up.")
	c.card()
	if c.play("/apply-plan Be quick."); r.read("done") != "x" || !strings.Contains(r.model.Last().Results()[0], "Be quick.") {
		t.Errorf("results = %q", r.model.Last().Results())
	}
}

func TestAStoppedGoalResumesFromItsResearchNotes(t *testing.T) {
	hold := scripted.HoldAfter(0)
	var c chat
	r := newRig(t, rounds(t, func(n int) scripted.Reply {
		switch n {
		case 1:
			return scripted.Text("Just chat.")
		case 2:
			return together(bash("echo 'It is the index.' >> "+c.State().Goal.Research+"/findings.md"), report("continue", "Found a lead."))
		case 3:
			return scripted.Reply{Text: "Slow.", Hold: hold}
		}
		return report("complete", "Solved.")
	}), "")
	c = r.new(conversation.New{})
	if c.play("Investigate why the query is slow."); r.read(".reasonix") != "<none>" || c.State().Goal != nil {
		t.Fatal("ordinary chat started a goal")
	}
	c.send("/goal Investigate why the query is slow.")
	<-hold.Reached()
	if c.Cancel(); c.end().Outcome != event.Stopped || c.State().Goal.Status != event.GoalStopped {
		t.Fatalf("goal = %+v", c.State().Goal)
	}
	r.new(conversation.New{}).play("/goal Investigate why the query is slow.")
	if text := r.model.Last().Text(); !strings.Contains(text, "It is the index.") || !strings.Contains(text, "Found a lead.") {
		t.Errorf("another conversation resumed with %q", text)
	}
	if c.play("Go on."); c.State().Goal.Round != 3 || c.State().Goal.Status != event.GoalComplete {
		t.Errorf("goal = %+v", c.State().Goal)
	}
}

func plannerConfig(planner *scripted.Model) string {
	return fmt.Sprintf("[agent]\nauto_title = false\nplanner_model = \"thinker\"\n[[providers]]\nname = \"thinker\"\nkind = \"openai\"\nbase_url = %q\nmodels = [\"big\"]", planner.URL)
}

func withPlanner(t *testing.T, planner *scripted.Model, options ...func(*rig)) *rig {
	return newRig(t, scripted.New(t), plannerConfig(planner), options...)
}

func TestThePlannerHasAConversationOfItsOwn(t *testing.T) {
	planner := scripted.New(t, scripted.Call("ls", args{"path": "."}), scripted.Text("1. Split the quince."), scripted.Text("1. Rough."), scripted.Text("1. Fine."), scripted.Text("1. Later."))
	r := withPlanner(t, planner)
	c := r.new(conversation.New{})
	if c.play("Fix the typo in README.md"); len(planner.Requests()) > 0 {
		t.Error("a small edit was planned")
	}
	c.play("Add CSV export.")
	if offered := planner.Last().ToolNames(); slices.Contains(offered, "write_file") || slices.Contains(offered, "bash") || !slices.Contains(offered, "use_capability") {
		t.Errorf("the planner has %v", offered)
	}
	if last := r.model.Last(); !strings.Contains(last.Text(), "Split the quince") || len(last.Results()) > 0 || c.State().Totals.Requests != 4 {
		t.Errorf("the executor saw %q; totals = %+v", last.Last().Text, c.State().Totals)
	}
	c = r.restart(c)
	c.send("Add JSON export, and wait for my approval.")
	c.decide(event.Deny, "Be finer.")
	if c.card(); len(r.model.Requests()) != 2 {
		t.Error("the executor ran before the approval")
	}
	c.decide(event.Once, "")
	c.done()
	if c.play("Plan only: add XML export."); c.Result() != "1. Later." || len(r.model.Requests()) != 3 {
		t.Errorf("plan-only gave %q after %d executor requests", c.Result(), len(r.model.Requests()))
	}
	if c.play("/apply-plan"); !strings.Contains(r.model.Last().Text(), "1. Later.") || breaks(planner)+breaks(r.model) > 0 {
		t.Errorf("breaks: %d and %d", breaks(planner), breaks(r.model))
	}
}

func TestAPlannerThatNeverConcludesFallsBackOrFailsClosed(t *testing.T) {
	planner := scripted.NewFunc(t, func(r scripted.Request) scripted.Reply {
		return scripted.Call("glob", args{"pattern": fmt.Sprint(r.Index)})
	})
	r := withPlanner(t, planner)
	c := r.new(conversation.New{})
	if c.play("Add CSV export."); len(planner.Requests()) != 5 || r.model.Last().Last().Text != "Add CSV export." {
		t.Errorf("%d planner requests; the executor got %q", len(planner.Requests()), r.model.Last().Last().Text)
	}
	for _, text := range []string{"Plan only: add XML export.", "Add XML export once I approve."} {
		if c.send(text); c.end().Outcome != event.Failed || len(r.model.Requests()) != 1 {
			t.Errorf("%q ended as %s", text, c.end().Outcome)
		}
	}
	if strings.Contains(planner.Last().Text(), "Add CSV export.") {
		t.Error("the unfinished planner turn was not rolled back")
	}
}

func TestUnattendedAPlanForApprovalIsSaved(t *testing.T) {
	r := withPlanner(t, scripted.New(t, scripted.Text("1. Wait.")), unattended)
	c := r.new(conversation.New{})
	if c.play("重构缓存，等我确认后再执行"); c.Result() != "1. Wait." || len(r.model.Requests()) > 0 {
		t.Errorf("result = %q after %d executor requests", c.Result(), len(r.model.Requests()))
	}
}

// delegating scripts a parent that makes one call, and subagents by their prompts.
func delegating(t *testing.T, call scripted.Reply, work func(prompt string) scripted.Reply) *scripted.Model {
	return scripted.NewFunc(t, func(r scripted.Request) scripted.Reply {
		prompt, results := r.Messages[2].Text, r.Results()
		switch {
		case prompt == "Delegate." && len(results) == 0:
			return call
		case len(results) == 0:
			return work(prompt)
		}
		return scripted.Text("Report on " + prompt)
	})
}

func TestAFleetRunsAtOnceWithinItsPathsAndUndoCoversIt(t *testing.T) {
	var arrived sync.WaitGroup
	arrived.Add(2)
	fleet := scripted.Call("fleet", args{"tasks": []args{{"prompt": "a", "write_paths": []string{"a"}}, {"prompt": "b", "write_paths": []string{"b/**"}}}})
	model := delegating(t, fleet, func(own string) scripted.Reply {
		arrived.Done()
		arrived.Wait()
		return together(bash("echo noise; touch a/"+own+" b/"+own), writeFile("strayed"))
	})
	r := newRig(t, model, "")
	r.write("a/keep", "")
	r.write("b/keep", "")
	c := r.new(conversation.New{Preset: "danger-full-access"})
	c.play("Delegate.")
	files := func() string {
		return r.read("a/a") + r.read("b/b") + r.read("a/b") + r.read("b/a") + r.read("strayed")
	}
	if result := model.Last().Results()[0]; !strings.Contains(result, "Report on a") || !strings.Contains(result, "Report on b") || strings.Contains(result, "noise") || files() != strings.Repeat("<none>", 3) {
		t.Errorf("result = %q, files = %q", result, files())
	}
	usage, err := r.Ledger.Report(time.Now())
	if r.must(err); c.State().Totals.Requests != 6 || usage.Periods[0].Requests != 6 || len(r.Catalog.List()) != 1 {
		t.Errorf("totals = %+v, ledger = %+v", c.State().Totals, usage.Periods[0].Totals)
	}
	if c.send("/undo"); files() != strings.Repeat("<none>", 5) {
		t.Errorf("after undo: %q", files())
	}
}

func TestASubagentHasNoMoreThanItsParentAndAsksByName(t *testing.T) {
	model := delegating(t, scripted.Call("task", args{"prompt": "write"}), func(string) scripted.Reply {
		return together(bash("touch unasked"), writeFile("asked"), scripted.Call("task", args{"prompt": "deeper"}))
	})
	r := newRig(t, model, "")
	c := r.new(conversation.New{Preset: "read-only"})
	c.send("Delegate.")
	if card := c.decide(event.Once, ""); card.From != "subagent" {
		t.Errorf("card = %+v", card)
	}
	c.done()
	child := r.chat(r.Get(last[event.Spawned](c).Child.ID))
	if r.read("unasked") != "<none>" || r.read("asked") != "x" || !last[event.ToolResult](child).Failed {
		t.Errorf("results = %+v", all[event.ToolResult](child))
	}
}

func TestAProfileRunsWithoutTheParentsModelAndTryCannotWrite(t *testing.T) {
	r := newRig(t, delegating(t, scripted.Reply{}, func(string) scripted.Reply { return together(bash("touch f"), writeFile("f")) }), "")
	r.write(".reasonix/skills/tidy.md", "---\ndescription: Tidies\nrunAs: subagent\nmodel: two\n---\nSweep twice.\n")
	c := r.new(conversation.New{Preset: "danger-full-access"})
	_, err := c.Delegate(t.Context(), "tidy", "the tree", true)
	r.must(err)
	if c.done(); r.read("f") != "<none>" || c.Result() != "Report on the tree" || r.model.Last().Model != "two" || !strings.Contains(r.model.Last().Text(), "Sweep twice.") {
		t.Errorf("result = %q from %s", c.Result(), r.model.Last().Model)
	}
	if c.play("/tidy the tree"); r.read("f") == "<none>" {
		t.Error("the profile could not write")
	}
}

func TestBestOfNRunsOnlyTheChosenReply(t *testing.T) {
	model := scripted.NewFunc(t, func(r scripted.Request) scripted.Reply {
		if len(r.Results()) > 0 {
			return scripted.Text("Done.")
		}
		return bash("echo x >> " + []string{"odd", "agreed", "agreed"}[r.Index])
	})
	r := newRig(t, model, "")
	c := r.new(conversation.New{})
	c.send("/branch 3")
	c.play("Go.")
	if r.read("odd") != "<none>" || r.read("agreed") != "x\n" || len(all[event.Branched](c)[0].Candidates) != 3 || c.State().Totals.Requests != 6 {
		t.Errorf("odd = %q, agreed = %q, totals = %+v", r.read("odd"), r.read("agreed"), c.State().Totals)
	}
}

func TestHarvestIsOffUntilAskedFor(t *testing.T) {
	model := scripted.NewFunc(t, func(scripted.Request) scripted.Reply {
		return scripted.Reply{Text: "Hi.", Reasoning: "Perhaps the cache."}
	})
	model.SetAside(func(scripted.Request) scripted.Reply {
		return scripted.Text("```json\n{\"hypotheses\": [\"the cache\"]}\n```")
	})
	c := newRig(t, model, "").new(conversation.New{})
	if c.play("Why?"); len(model.Asides()) > 0 {
		t.Fatal("it harvested unasked")
	}
	c.play("/harvest")
	c.play("And now?")
	if found := all[event.Harvested](c); len(found) != 2 || found[1].Harvest.Hypotheses[0] != "the cache" || last[event.Billed](c).Request.Purpose != event.ForHarvest {
		t.Errorf("harvested = %+v", found)
	}
}
