package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/providers/scripted"
)

// notices joins what people have been told.
func (r *rig) notices() (text string) {
	for _, notice := range all[event.Notice](r) {
		text += notice.Text + "\n"
	}
	return text
}

// staysCured checks that a restart builds the request that was last accepted, and is not refused.
func (r *rig) staysCured(model *scripted.Model) {
	r.t.Helper()
	refusals := model.Refusals()
	r.open(r.log)
	if r.play("Again."); !model.Last().Extends || model.Refusals() != refusals {
		r.t.Errorf("after a restart: extends %v, with %d more refusals", model.Last().Extends, model.Refusals()-refusals)
	}
}

func TestOnlyTheResultsThatAFilterRefusesAreWithheld(t *testing.T) {
	for _, results := range [][]string{{"medlar", "quince", "pear"}, {"medlar", "medlar"}} {
		var looks []providers.ToolCall
		for i := range results {
			looks = append(looks, use("look", i))
		}
		model := scripted.New(t, calls(use("change", 9)), scripted.Reply{Reasoning: "Hm.", Calls: looks})
		model.SetLimits(scripted.Limits{Filtered: "medlar"})
		r := newRig(t, model.Provider(), 0)
		r.run = func(_ context.Context, call providers.ToolCall) Result {
			var args struct{ N int }
			json.Unmarshal([]byte(call.Arguments), &args)
			return says(append(results, "earlier")[min(args.N, len(results))])
		}
		r.play("Go.")
		want := "earlier " + strings.ReplaceAll(strings.Join(results, " "), "medlar", withheldResult)
		if got := strings.Join(model.Last().Results(), " "); got != want || !strings.Contains(r.notices(), "of look") || all[event.ToolResult](r)[1].Text != "medlar" {
			t.Errorf("the model got %q, and people %q", got, r.notices())
		}
		r.staysCured(model)
	}
}

func TestAMessageThatAFilterRefusesIsNotAnsweredAndDoesNotStay(t *testing.T) {
	model := scripted.New(t, scripted.Text("Hello."), calls(use("change", 1)))
	model.SetLimits(scripted.Limits{Filtered: "medlar"})
	r := newRig(t, model.Provider(), 0)
	r.play("Hi.")
	if err := r.turn(t.Context(), "About the medlar."); err == nil || !strings.Contains(err.Error(), "refused your message") || len(all[event.ToolResult](r)) > 0 {
		t.Errorf("got %v, with %d results", err, len(all[event.ToolResult](r)))
	}
	if r.staysCured(model); !strings.Contains(model.Last().Text(), "Hello.") {
		t.Errorf("more was withheld: %q", model.Last().Text())
	}
}

func TestAFilterIsSatisfiedWhateverItObjectsToOrElseNothingIsWithheld(t *testing.T) {
	for word, cured := range map[string]bool{"an old result": true, "the last reply": true, "an old message": true, "Be brief": false} {
		model := scripted.New(t, calls(use("look", 1)), scripted.Text("Said."), scripted.Text("the last reply"))
		r := newRig(t, model.Provider(), 0)
		r.run = func(context.Context, providers.ToolCall) Result { return says("an old result") }
		r.play("an old message")
		r.play("Go on.")
		model.SetLimits(scripted.Limits{Filtered: word})
		if err := r.turn(t.Context(), "And now."); (err == nil) != cured || (len(all[event.Withheld](r)) > 0) != cured || cured && model.Last().Last().Text != "And now." {
			t.Errorf("%q: %v, with %+v", word, err, all[event.Withheld](r))
		}
	}
}

func TestARefusalWithNoReasonIsTracedOnceItComesAgain(t *testing.T) {
	model := scripted.NewFunc(t, func(req scripted.Request) scripted.Reply {
		if req.Index == 0 {
			return calls(use("look", 1))
		} else if strings.Contains(req.Text(), "<script>") {
			return scripted.Reply{Status: 400, Text: "Bad request"}
		}
		return scripted.Text("Done.")
	})
	r := newRig(t, model.Provider(), 0)
	r.run = func(context.Context, providers.ToolCall) Result { return says("<script>") }
	if err := r.turn(t.Context(), "Go."); err == nil || len(model.Requests()) != 2 {
		t.Fatalf("%v after %d requests", err, len(model.Requests()))
	}
	if r.play("Go on."); !slices.Equal(model.Last().Results(), []string{withheldResult}) {
		t.Errorf("results = %q", model.Last().Results())
	}
}

func TestResultsThatKeepSettingOffTheModelsFilterAreWithheld(t *testing.T) {
	model := scripted.NewFunc(t, func(req scripted.Request) scripted.Reply {
		if req.Index == 0 {
			return calls(use("look", 1))
		} else if strings.Contains(req.Text(), `{"n":1}`) {
			return scripted.Reply{Finish: "content_filter"}
		}
		return scripted.Text("Done.")
	})
	r := newRig(t, model.Provider(), 0)
	r.halts(HaltReply)
	if r.play("Go on."); !strings.Contains(r.notices(), "a result of look") {
		t.Errorf("people read %q", r.notices())
	}
}

func TestARefusedSchemaIsSimplifiedAndThenItsToolWithheld(t *testing.T) {
	const strict = `{"type":"object","properties":{"who":{"type":"string","pattern":"^\\p{L}+$"}}}`
	for _, c := range []struct {
		refusal string
		offered []string
	}{
		{"", []string{"look", "mcp__s__one", "mcp__s__two"}},
		{"tools.2.custom.input_schema: JSON schema is invalid", []string{"look", "mcp__s__one"}},
		{"tools.function.parameters is not a valid moonshot flavored json schema", []string{"look"}},
	} {
		model := scripted.NewFunc(t, func(req scripted.Request) scripted.Reply {
			if c.refusal != "" && slices.Contains(req.ToolNames(), "mcp__s__two") {
				return scripted.Reply{Status: 400, Text: c.refusal}
			}
			return scripted.Text("Done.")
		})
		r := newRig(t, model.Provider(), 0)
		r.add(event.Prefix{Tools: []providers.ToolSchema{{Name: "look"}, {Name: "mcp__s__one", Parameters: []byte(strict)}, {Name: "mcp__s__two", Parameters: []byte(strict)}}})
		r.play("Go.")
		told := strings.Contains(model.Last().Text(), "use_capability")
		if got := model.Last().ToolNames(); !slices.Equal(got, c.offered) || !strings.Contains(r.notices(), "mcp__s__two") || told != (len(got) < 3) {
			t.Errorf("%q: the tools are %v, and people read %q", c.refusal, got, r.notices())
		}
		r.staysCured(model)
	}
}

// looking returns a rig whose model takes so many screenshots of noise.
func looking(t *testing.T, shots, width int, script func(scripted.Request) scripted.Reply) (*rig, *scripted.Model) {
	taken := 0
	model := scripted.NewFunc(t, func(req scripted.Request) scripted.Reply {
		if reply := script(req); reply.Status != 0 {
			return reply
		} else if taken++; taken <= shots {
			return calls(use("look", taken))
		}
		return scripted.Text("Done.")
	})
	r := newRig(t, model.Provider(), 1_000_000)
	r.run = func(context.Context, providers.ToolCall) Result {
		shot := image.NewGray(image.Rect(0, 0, width+taken, width/12))
		rand.NewChaCha8([32]byte{}).Read(shot.Pix)
		var file bytes.Buffer
		png.Encode(&file, shot)
		blob, _, _ := r.log.PutBlob(&file)
		return Result{ToolResult: event.ToolResult{Attachments: []event.Attachment{{Blob: blob, MediaType: "image/png"}}}}
	}
	return r, model
}

func widths(req scripted.Request) (list []int) {
	for _, file := range req.Images() {
		header, _, _ := image.DecodeConfig(bytes.NewReader(file))
		list = append(list, header.Width)
	}
	return list
}

func TestImagesAreCutDownToWhatTheProviderTakesAndNothingFalseIsLearnt(t *testing.T) {
	for name, c := range map[string]struct {
		shots, width int
		limits       scripted.Limits
		refused      int
		words        string
		want         []int
	}{
		"a 413":               {1, 1900, scripted.Limits{Body: 350_000}, 0, "", []int{smallSide}},
		"too many":            {3, 100, scripted.Limits{Images: 2}, 0, "", []int{103}},
		"a bad one":           {3, 100, scripted.Limits{}, 102, "Could not process image", []int{101, 103}},
		"blamed on the model": {3, 100, scripted.Limits{}, 102, "This model does not support image input", []int{101, 103}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, model := looking(t, c.shots, c.width, func(req scripted.Request) scripted.Reply {
				if slices.Contains(widths(req), c.refused) {
					return scripted.Reply{Status: 400, Text: c.words}
				}
				return scripted.Reply{}
			})
			model.SetLimits(c.limits)
			r.play("Go.")
			if notices := all[event.Notice](r); !slices.Equal(widths(model.Last()), c.want) || len(notices) != 1 || notices[0].Code != "withheld" {
				t.Errorf("the model sees %v, and people read %q", widths(model.Last()), r.notices())
			}
			r.staysCured(model)
		})
	}
}

func TestALimitOnBytesCompactsAndTeachesNoWindow(t *testing.T) {
	r, model := working(t, 30, scripted.Reply{}, bulk)
	model.SetWindow(1_000_000)
	model.SetLimits(scripted.Limits{Body: 40_000})
	r.model.Window = 1_000_000
	if r.play("Go."); len(r.stages()) == 0 || r.notices() != "" {
		t.Errorf("the stages are %v, and people read %q", r.stages(), r.notices())
	}
	model.SetLimits(scripted.Limits{Body: 10})
	if refusal, ok := errors.AsType[*providers.Error](r.turn(t.Context(), "Go.")); !ok || refusal.Fault != providers.FaultSize {
		t.Errorf("a limit that nothing fits gave %v", refusal)
	}
}

func TestAPromptThatTheServerCutsIsExplainedOnce(t *testing.T) {
	for _, c := range []struct {
		name, result string
		cutAt        int
	}{
		{"far past the cut", strings.Repeat(bulk, 20), 2048},
		{"creeping past the cut", bulk, 4096},
		{"not cut", strings.Repeat(bulk, 5), 0},
	} {
		r, model := working(t, 9, scripted.Reply{}, c.result)
		model.SetWindow(1_000_000)
		model.SetLimits(scripted.Limits{CutAt: c.cutAt})
		r.model.Window = 1_000_000
		r.play("Go.")
		if told := strings.Count(r.notices(), fmt.Sprintf("counted only %d tokens", c.cutAt)); told != min(1, c.cutAt) || told == 0 && r.notices() != "" {
			t.Errorf("%s: people read %q", c.name, r.notices())
		}
	}
}

func TestTextThatTakesFewTokensIsNotTakenForACut(t *testing.T) {
	if got := fewestTokens(strings.Repeat("=", 8000) + strings.Repeat(" ", 8000) + strings.Repeat("A", 8000)); got > 1 {
		t.Errorf("at least %d tokens", got)
	}
}
