package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/providers/scripted"
)

func TestEachStepIsBilledStoredAndExtendsTheLast(t *testing.T) {
	model := scripted.New(t, scripted.Reply{Reasoning: "Hm.", Calls: []providers.ToolCall{use("look", 1)}}, calls(use("change", 2)), scripted.Text("So."))
	r := newRig(t, model.Provider(), 0)
	r.play("Go.")
	var kinds []event.Type
	for _, e := range r.log.Since(1) {
		kinds = append(kinds, e.Type())
	}
	if got := fmt.Sprint(kinds); got != "[user usage assistant tool_result usage assistant tool_result usage assistant turn_end]" {
		t.Errorf("the log has %s", got)
	}
	r.open(r.log)
	if r.play("Again."); rewrites(model) > 0 || !slices.Equal(model.Last().Results(), []string{`{"n":1}`, `{"n":2}`}) {
		t.Errorf("%d rewrites, and the results are %q", rewrites(model), model.Last().Results())
	}
}

func TestTheStepLimitHoldsForEachTurn(t *testing.T) {
	model := scripted.NewFunc(t, func(req scripted.Request) scripted.Reply { return calls(use("look", req.Index)) })
	r := newRig(t, model.Provider(), 0)
	r.MaxSteps = 3
	for _, want := range []int{3, 6} {
		if r.halts(HaltSteps); len(model.Requests()) != want {
			t.Errorf("%d requests, want %d", len(model.Requests()), want)
		}
	}
}

func TestReadsRunTogetherAndAChangeAlone(t *testing.T) {
	model := scripted.New(t, calls(use("look", 1), use("look", 2), use("change", 3), use("look", 4)))
	r := newRig(t, model.Provider(), 0)
	second := make(chan struct{})
	r.run = func(ctx context.Context, call providers.ToolCall) Result {
		stored := len(all[event.ToolResult](r))
		switch call.Arguments {
		case `{"n":1}`:
			<-second
		case `{"n":2}`:
			close(second)
		}
		return says(fmt.Sprint(call.Arguments, " after ", stored))
	}
	r.play("Go.")
	if got := model.Last().Results(); !slices.Equal(got, []string{`{"n":1} after 0`, `{"n":2} after 0`, `{"n":3} after 2`, `{"n":4} after 3`}) {
		t.Errorf("results = %q", got)
	}
}

func TestCallsAfterAStopOrAnEndAreAnsweredAndNotRun(t *testing.T) {
	for _, want := range []error{nil, context.Canceled} {
		model := scripted.New(t, calls(use("change", 1), use("change", 2)))
		r := newRig(t, model.Provider(), 0)
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		r.run = func(context.Context, providers.ToolCall) Result {
			if want != nil {
				stop()
			}
			return Result{EndTurn: want == nil}
		}
		if err := r.turn(ctx, "Go."); !errors.Is(err, want) || len(model.Requests()) != 1 {
			t.Errorf("the turn ended with %v after %d requests", err, len(model.Requests()))
		}
		if r.play("Again."); !slices.Equal(model.Last().Results(), []string{"(no output)", "Not run: the turn was ended first."}) {
			t.Errorf("results = %q", model.Last().Results())
		}
	}
}

func TestAStopKeepsTheWordsSoFar(t *testing.T) {
	model := scripted.New(t, scripted.Reply{Text: "half way", Piece: 4, Hold: scripted.HoldAfter(1)})
	r := newRig(t, model.Provider(), 0)
	ctx, stop := context.WithCancel(t.Context())
	live := r.log.Subscribe(0)
	go func() {
		defer stop()
		for {
			if events, err := live.Next(ctx); err != nil || slices.ContainsFunc(events, event.Is[event.Delta]) {
				return
			}
		}
	}()
	err := r.turn(ctx, "Go.")
	if replies := all[event.Assistant](r); !errors.Is(err, context.Canceled) || len(replies) != 1 || replies[0].Text != "half" || !replies[0].Partial {
		t.Errorf("%v, with %+v", err, replies)
	}
}

func TestACrashLeavesOnlyTheUnansweredCallsInterrupted(t *testing.T) {
	r := newRig(t, nil, 0)
	r.add(event.Assistant{Calls: []providers.ToolCall{{ID: "a"}, {ID: "b", Name: "change"}}}, event.ToolResult{Call: "a"})
	if got := Interrupted(r.log.Since(0)); len(got) != 1 || got[0].Call != "b" || got[0].Tool != "change" || !got[0].Failed {
		t.Errorf("got %+v", got)
	}
	if r.add(event.Rewound{From: 2}); Interrupted(r.log.Since(0)) != nil {
		t.Error("a call that was rewound got a result")
	}
}

func TestAReplyThatIsNotWholeIsAskedForAgainThreeTimes(t *testing.T) {
	for _, c := range []struct {
		reply       scripted.Reply
		note, cause string
	}{
		{scripted.Reply{}, "was empty", "4 empty replies"},
		{scripted.Reply{Text: "Cut", Finish: "length"}, "Continue from exactly", "length limit 4 times"},
		{scripted.Reply{Reasoning: "Hm", Finish: "length"}, "Think less", "length limit 4 times"},
		{scripted.Reply{Text: "No", Finish: "content_filter"}, "content filter", "content filter 4 times"},
		{scripted.Text(`<tool_call>{"name": "look", "argu`), "as text", "cannot be read 4 times"},
	} {
		// A call in between starts the count again.
		model := scripted.New(t, slices.Concat([]scripted.Reply{c.reply, calls(use("look", 1))}, slices.Repeat([]scripted.Reply{c.reply}, 4))...)
		halt := newRig(t, model.Provider(), 0).halts(HaltReply)
		if note := model.Last().Last().Text; len(model.Requests()) != 6 || !strings.Contains(note, c.note) || !strings.Contains(halt.Error(), c.cause) {
			t.Errorf("%+v: %d requests, the note %q and the cause %q", c.reply, len(model.Requests()), note, halt)
		}
	}
}

func TestBadCallsAreRepairedOrRefused(t *testing.T) {
	for _, c := range []struct {
		reply scripted.Reply
		runs  int32
		last  string
	}{
		{scripted.Text(`<tool_call>{"name": "look", "arguments": {"n":1}}</tool_call>`), 1, "ran"},
		{scripted.Call("look", ""), 1, "ran"},
		{scripted.Call("look", `{"n`), 0, "not one valid JSON object"},
		{scripted.Reply{Calls: []providers.ToolCall{scripted.Use("change", `{"n`)}, Finish: "length"}, 0, "length limit"},
		{calls(slices.Repeat([]providers.ToolCall{use("change", 1)}, 5)...), 1, "a copy of the call before"},
		{scripted.Call("functions.change:0", `{"n":1}{"n":1}`), 1, "ran"},
		{scripted.Call("change", `{"n":1}{"n":2}`), 0, "not one valid JSON object"},
		{scripted.Reply{Calls: []providers.ToolCall{use("change", 1)}, Finish: "content_filter"}, 0, "none of its calls ran"},
		{scripted.Reply{Text: `<tool_call>{"name": "change", "arguments": {"n":1}}</tool_call>`, Finish: "content_filter"}, 0, "none of its calls ran"},
		{scripted.Reply{Text: `<tool_call>{"name": "change", "arguments": {"n":1}}</tool_call>`, Calls: []providers.ToolCall{use("change", 1)}}, 1, "ran"},
	} {
		model := scripted.New(t, c.reply)
		r := newRig(t, model.Provider(), 0)
		var runs atomic.Int32
		r.run = func(context.Context, providers.ToolCall) Result { runs.Add(1); return says("ran") }
		if r.play("Go."); runs.Load() != c.runs || !strings.Contains(model.Last().Last().Text, c.last) {
			t.Errorf("%+v: %d runs, and then %q", c.reply, runs.Load(), model.Last().Last().Text)
		}
	}
}

func TestRepeatsDrawAWarningAndThenEndTheTurn(t *testing.T) {
	for _, c := range []struct {
		name     string
		changing bool
		want     int
	}{{"the same result", false, 1 + maxStale}, {"a new result each time", true, 1 + maxRepeats}} {
		model := scripted.NewFunc(t, func(req scripted.Request) scripted.Reply {
			return scripted.Call("look", []string{`{"a":1,"b":2}`, `{ "b":2, "a":1 }`}[req.Index%2])
		})
		r := newRig(t, model.Provider(), 0)
		r.run = func(context.Context, providers.ToolCall) Result {
			if c.changing {
				return says(fmt.Sprint(len(model.Requests())))
			}
			return says("same")
		}
		if r.halts(HaltStorm); len(model.Requests()) != c.want || !strings.Contains(model.Last().Last().Text, "You keep repeating") {
			t.Errorf("%s: %d requests, the last after %q", c.name, len(model.Requests()), model.Last().Last().Text)
		}
	}
}

func TestRepeatsAreForgivenAfterSomethingNew(t *testing.T) {
	for _, joins := range []bool{false, true} {
		var r *rig
		model := scripted.NewFunc(t, func(req scripted.Request) scripted.Reply {
			switch {
			case req.Index == 12:
				return scripted.Text("Done.")
			case req.Index%2 == 0 && joins:
				r.add(event.User{Text: "Once more.", Joined: true})
			case req.Index%2 == 0:
				return calls(use("change", req.Index))
			}
			return calls(use("look", 1))
		})
		r = newRig(t, model.Provider(), 0)
		if r.play("Go."); len(all[event.Note](r)) > 0 {
			t.Errorf("joins %v: %+v", joins, all[event.Note](r))
		}
	}
}
