package agent

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/providers/scripted"
)

// window is small, so that few steps fill it. bulk is a twentieth of it.
const window = 12_000

var bulk = strings.Repeat("some words. ", 200)

// working returns a rig whose model takes so many steps like the one given, each
// with a call that gets result.
func working(t *testing.T, steps int, step scripted.Reply, result string) (*rig, *scripted.Model) {
	model := scripted.NewFunc(t, func(req scripted.Request) scripted.Reply {
		if req.Index >= steps {
			return scripted.Text("Done.")
		}
		return scripted.Reply{Text: step.Text, Reasoning: step.Reasoning, Piece: 1 << 20, Calls: []providers.ToolCall{use("look", req.Index)}}
	})
	model.SetWindow(window)
	r := newRig(t, model.Provider(), window)
	r.run = func(context.Context, providers.ToolCall) Result { return says(result) }
	return r, model
}

func (r *rig) stages() (list []event.Stage) {
	for _, e := range all[event.Compacted](r) {
		list = append(list, e.Compaction.Stage)
	}
	return list
}

func noSummaries(scripted.Request) scripted.Reply { return scripted.Reply{} }

func TestEachStageKeepsThePromptInsideTheWindow(t *testing.T) {
	for _, c := range []struct {
		name      string
		steps     int
		step      scripted.Reply
		result    string
		summaries bool
		want      []event.Stage
		shows     string
	}{
		{"results are snipped", 14, scripted.Reply{}, bulk, true, []event.Stage{event.Snip}, "to save room"},
		{"and then pruned", 34, scripted.Reply{}, bulk, true, []event.Stage{event.Snip, event.Prune, event.Snip}, prunedResult},
		{"talk is summarised", 20, scripted.Text(bulk), "ok", true, []event.Stage{event.Summarise}, "Summary of the work so far."},
		{"or else forced", 20, scripted.Text(bulk), "ok", false, []event.Stage{event.Force}, "to save room"},
		{"reasoning can only be dropped", 22, scripted.Reply{Reasoning: bulk}, "ok", false, []event.Stage{event.Summarise}, noSummary},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r, model := working(t, c.steps, c.step, c.result)
			if !c.summaries {
				model.SetAside(noSummaries)
			}
			r.add(event.Note{Topic: "mode", Text: "Mind the medlar."})
			r.play("Mind the quince.")
			if got := slices.Compact(r.stages()); !slices.Equal(got, c.want) || model.Overflows() > 0 {
				t.Errorf("stages = %v, with %d overflows", r.stages(), model.Overflows())
			}
			for _, kept := range []string{"quince", "medlar", c.shows} {
				if !strings.Contains(model.Last().Text(), kept) {
					t.Errorf("the prompt lacks %q", kept)
				}
			}
			// A restart folds to the same view, so only a compaction rewrites the prefix.
			r.open(r.log)
			if r.play("Again."); rewrites(model) > len(r.stages()) {
				t.Errorf("%d rewrites for the stages %v", rewrites(model), r.stages())
			}
		})
	}
}

func TestASummaryIsAskedForFromTheCacheWithTheUsersFocus(t *testing.T) {
	r, model := working(t, 5, scripted.Text(bulk), "ok")
	r.play("Go.")
	if err := r.Compact(t.Context(), "the quince"); err != nil {
		t.Fatal(err)
	}
	if aside := model.Asides()[0]; aside.Cached < aside.Tokens*8/10 || !strings.Contains(aside.Last().Text, "the quince") {
		t.Errorf("%d of %d tokens were cached, and it asked %q", aside.Cached, aside.Tokens, aside.Last().Text)
	}
	r.play(bulk)
	if billed, _ := event.Last[event.Billed](r.log.Since(0)); billed.Request.Miss == nil || billed.Request.Miss.Cause != event.MissCompacted {
		t.Errorf("the next step's miss is %+v", billed.Request.Miss)
	}
}

func TestABadSummaryChangesNothing(t *testing.T) {
	for _, bad := range []scripted.Reply{{Status: 400}, {}, {Text: "Half", Finish: "length"}, {Text: "Let me look.", Calls: []providers.ToolCall{use("look", 1)}}} {
		r, model := working(t, 1, scripted.Reply{}, "ok")
		model.SetAside(func(scripted.Request) scripted.Reply { return bad })
		r.play("Go.")
		if err := r.Compact(t.Context(), ""); err == nil || len(r.stages()) > 0 {
			t.Errorf("%+v gave %v and the stages %v", bad, err, r.stages())
		}
	}
}

func TestAMessagePastTheWindowKeepsItsHeadAndTail(t *testing.T) {
	r, model := working(t, 0, scripted.Reply{}, "")
	r.play("Head. " + strings.Repeat(bulk, 40) + "Tail?")
	if text := model.Last().Last().Text; !strings.HasPrefix(text, "Head.") || !strings.HasSuffix(text, "Tail?") || model.Overflows() > 0 {
		t.Errorf("%d overflows, and the message is %.40q", model.Overflows(), text)
	}
}

func TestOneRefusalTeachesTheWindow(t *testing.T) {
	r, model := working(t, 30, scripted.Reply{}, bulk)
	r.model.Window = 10 * window
	r.play("Go.")
	if notices := all[event.Notice](r); len(notices) != 1 || notices[0].Window != window || notices[0].Model != r.model.Ref || model.Overflows() != 1 {
		t.Errorf("%d overflows left %+v", model.Overflows(), notices)
	}
}

func TestAnOverflowThatCompactionCannotCureEndsTheTurn(t *testing.T) {
	for _, c := range []struct {
		believed int
		cause    string
	}{{0, "context"}, {10 * window, "Compaction cannot make it fit"}} {
		r, model := working(t, 0, scripted.Reply{}, "")
		r.model.Window = c.believed
		r.add(event.Prefix{System: strings.Repeat(bulk, 25)})
		err := r.turn(t.Context(), "Go.")
		refusal, ok := errors.AsType[*providers.Error](err)
		if !ok || refusal.Fault != providers.FaultOverflow || !strings.Contains(err.Error(), c.cause) || model.Overflows() != 1 || len(r.stages()) > 0 {
			t.Errorf("a window of %d: %v, after %d overflows and the stages %v", c.believed, err, model.Overflows(), r.stages())
		}
	}
}

func TestASummaryThatComesAsACallIsAskedForOnceMore(t *testing.T) {
	r, model := working(t, 1, scripted.Reply{}, "ok")
	model.SetAside(func(req scripted.Request) scripted.Reply {
		return []scripted.Reply{calls(use("change", 1)), scripted.Text("So far.")}[req.Index]
	})
	r.play("Go.")
	if err := r.Compact(t.Context(), ""); err != nil || all[event.Compacted](r)[0].Summary != "So far." || len(all[event.ToolResult](r)) != 1 {
		t.Errorf("%v, with the stages %v", err, r.stages())
	}
}

func TestASkillInUseSurvivesEveryStageWhole(t *testing.T) {
	skill := "# Skill: jam\n\n" + strings.Repeat("Stir well, then. ", 300) + "Add quince. " + strings.Repeat("Let it set now. ", 300)
	for _, talk := range []string{"", bulk} {
		for _, summaries := range []bool{true, false} {
			r, model := working(t, 40, scripted.Text(talk), bulk)
			if !summaries {
				model.SetAside(noSummaries)
			}
			for _, id := range []string{"first", "again"} {
				r.add(event.Assistant{Calls: []providers.ToolCall{{ID: id, Name: "run_skill", Arguments: "{}"}}}, event.ToolResult{Call: id, Tool: "run_skill", Text: skill})
			}
			r.play("Go.")
			r.open(r.log)
			if r.play("Again."); strings.Count(model.Last().Text(), skill) != 1 || len(r.stages()) < 2 {
				t.Errorf("%d copies are left after %v", strings.Count(model.Last().Text(), skill), r.stages())
			}
		}
	}
}
