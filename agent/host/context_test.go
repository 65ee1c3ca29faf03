package host

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"reasonix/agent/conversation"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/providers/scripted"
)

// bulky scripts steps that each add some 1,500 tokens, as results or as talk.
func bulky(steps int, talk bool) []scripted.Reply {
	var replies []scripted.Reply
	for i := range steps {
		reply := bash(fmt.Sprintf("seq %d0000 %d0850", i+10, i+10))
		if talk {
			reply = scripted.Reply{Text: strings.Repeat("talk ", 1200), Piece: 6000, Calls: bash(fmt.Sprint("echo ", i)).Calls}
		}
		replies = append(replies, reply)
	}
	return replies
}

func stages(c chat) (list []event.Stage) {
	for _, e := range all[event.Compacted](c) {
		list = append(list, e.Compaction.Stage)
	}
	return list
}

func TestResultsAreSnippedThenPrunedInFewSteps(t *testing.T) {
	t.Parallel()
	model := scripted.New(t, bulky(70, false)...)
	model.SetWindow(30_000)
	r := newRig(t, model, "", window(30_000))
	c := r.new(conversation.New{})
	c.play("Mind the quince.")
	list := stages(c)
	if list[0] != event.Snip || !slices.Contains(list, event.Prune) || len(list) > 14 || breaks(model) != len(list) || model.Overflows() > 0 {
		t.Errorf("stages = %v, breaks = %d, overflows = %d", list, breaks(model), model.Overflows())
	}
	if last := model.Last(); len(last.Results()) != 70 || !strings.Contains(last.Text(), "quince") || !strings.Contains(all[event.ToolResult](c)[0].Text, "100400") {
		t.Errorf("%d results are left, and the log holds %.40q", len(last.Results()), all[event.ToolResult](c)[0].Text)
	}
	if r.restart(c).play("Again."); !model.Last().Extends && len(stages(c)) == len(list) {
		t.Error("a restart folded the compactions differently")
	}
}

func TestAnOverflowTeachesTheWindow(t *testing.T) {
	t.Parallel()
	for _, talk := range []bool{false, true} {
		model := scripted.New(t, bulky(30, talk)...)
		model.SetWindow(20_000)
		r := newRig(t, model, "", window(200_000))
		c := r.new(conversation.New{})
		c.play("Go.")
		if got := r.restart(c).State().Context.Window; got != 20_000 || model.Overflows() != 1 {
			t.Errorf("talk %v: the window is %d after %d overflows", talk, got, model.Overflows())
		}
	}
}

// dense is a model like llama.cpp's that takes a token for every two bytes, far
// more than the loop assumes before it has seen a count.
func dense(t *testing.T, window *atomic.Int64) *scripted.Model {
	return scripted.NewFunc(t, func(req scripted.Request) scripted.Reply {
		tokens := 2 * req.Tokens
		if int64(tokens) > window.Load() {
			return scripted.Reply{Status: 400, Text: fmt.Sprintf("request (%d tokens) exceeds the available context size (%d tokens), try increasing it", tokens, window.Load())}
		}
		return scripted.Reply{Raw: []string{fmt.Sprintf(`data: {"choices":[{"delta":{"content":"Hi."},"finish_reason":"stop"}],"usage":{"prompt_tokens":%d,"completion_tokens":1}}`+"\n\n", tokens)}}
	})
}

func TestALowEstimateDoesNotShrinkTheWindow(t *testing.T) {
	var size atomic.Int64
	size.Store(20_000)
	model := dense(t, &size)
	c := newRig(t, model, "[agent]\nauto_title = false").new(conversation.New{})
	if c.play(strings.Repeat("1234 ", 8000)); c.State().Context.Window != 20_000 || len(model.Requests()) != 2 {
		t.Errorf("the window is %d after %d requests", c.State().Context.Window, len(model.Requests()))
	}
}

func TestAWindowThatNothingFitsIsExplainedAndCanBeWidened(t *testing.T) {
	for _, tokens := range []int64{2048, 5500} {
		var size atomic.Int64
		size.Store(tokens)
		model := dense(t, &size)
		c := newRig(t, model, "[agent]\nauto_title = false").new(conversation.New{})
		c.send(strings.Repeat("1234 ", 240))
		if end := c.end(); end.Code != "overflow" || !strings.Contains(end.Text, "larger window") || len(model.Requests()) != 1 {
			t.Errorf("%d: %d requests ended with %q", tokens, len(model.Requests()), end.Text)
		}
		size.Store(50_000)
		if c.play("Again."); c.State().Context.Window != 1_000_000 {
			t.Errorf("%d: the window is still %d", tokens, c.State().Context.Window)
		}
	}
}

func TestAHugeCallOrEndlessTalkIsForcedToFitWithoutASummary(t *testing.T) {
	t.Parallel()
	huge := scripted.Call("write_file", args{"path": "f", "content": strings.Repeat("line\n", 30_000)})
	huge.Piece = 1 << 20
	model := scripted.New(t, append([]scripted.Reply{huge}, bulky(20, true)...)...)
	model.SetWindow(32_000)
	model.SetAside(func(scripted.Request) scripted.Reply { return scripted.Reply{} })
	c := newRig(t, model, "", window(32_000)).new(conversation.New{})
	if c.play("Mind the quince."); model.Overflows() > 0 || !strings.Contains(model.Last().Text(), "quince") || !slices.Contains(stages(c), event.Force) {
		t.Errorf("%d overflows; stages = %v", model.Overflows(), stages(c))
	}
}

func TestEachMissHasItsCauseAndCost(t *testing.T) {
	var r *rig
	forget := false
	model := scripted.NewFunc(t, func(req scripted.Request) scripted.Reply {
		if forget {
			return scripted.Reply{Raw: []string{fmt.Sprintf(`data: {"choices":[{"delta":{"content":"Hi."},"finish_reason":"stop"}],"usage":{"prompt_tokens":%d,"completion_tokens":1}}`+"\n\n", req.Tokens)}}
		}
		return scripted.Text(strings.Repeat("word ", 500))
	})
	r = newRig(t, model, "[agent]\nauto_title = false", priced)
	c := r.new(conversation.New{})
	long := strings.Repeat("words ", 500)
	for _, step := range []struct {
		before func()
		want   event.MissCause
	}{
		{func() {}, event.MissFirst},
		{func() { c.send("/permissions read-only"); c.send("/plan") }, ""},
		{func() { c.play("/compact") }, event.MissCompacted},
		{func() { c.send("/model two") }, event.MissModel},
		{func() { r.write("AGENTS.md", "New rule."); c.play("/reload") }, event.MissTools},
		{func() { forget = true }, event.MissDropped},
	} {
		step.before()
		c.play(long)
		miss := last[event.Billed](c).Request.Miss
		if (miss == nil) != (step.want == "") || miss != nil && (miss.Cause != step.want || *miss.CostUSD <= 0) {
			t.Errorf("miss = %+v, want %q", miss, step.want)
		}
	}
}

// The scripted model fails the test on any request that a real one would refuse.
func TestEveryRequestIsValidAndExtendsTheLast(t *testing.T) {
	t.Parallel()
	replies := []scripted.Reply{
		scripted.Text("An answer."), {}, {Text: "Cut", Finish: "length"}, {Status: 400, Text: "refused"},
		{Reasoning: "Hm <&> 汉.", Calls: together(scripted.Call("ls", `{ "path" : "." }`), scripted.Call("read_file", args{"path": "big"})).Calls},
		scripted.Call("ls", `{"path`), scripted.Call("no_such_tool", args{}), writeFile("made"),
		scripted.Call("ask", args{"question": "Which?"}), scripted.Call("exit_plan_mode", args{"plan": "1. Do it."}),
		{Text: "Stopped half-way.", Reasoning: "Thinking.", Piece: 3}, {Status: 429, Header: http.Header{"Retry-After": {"600"}}},
	}
	rapid.Check(t, func(rt *rapid.T) {
		script := rapid.SliceOfN(rapid.IntRange(0, len(replies)-1), 12, 12).Draw(rt, "script")
		// A cut stream's retry is waited out, so few runs have one.
		cutAt := 60 - rapid.IntRange(0, 60).Draw(rt, "cut")
		holds, holding := make(chan *scripted.Hold, 1), false
		var c chat
		var sent []int
		refusals := 0
		model := scripted.NewFunc(t, func(req scripted.Request) scripted.Reply {
			sent = append(sent, len(stages(c)))
			// A refusal that comes again sends the loop looking for its cause, which is a rewrite.
			if req.Index < len(script) && replies[script[req.Index]].Status == 400 {
				if refusals++; refusals > 1 {
					return scripted.Text("Accepted.")
				}
			}
			if req.Index == cutAt {
				return scripted.Reply{Text: "Lost.", Cut: true}
			}
			if req.Index >= len(script) {
				return scripted.Text("Done.")
			}
			reply := replies[script[req.Index]]
			if reply.Piece > 0 {
				reply.Hold = scripted.HoldAfter(5)
				holds <- reply.Hold
			}
			return reply
		})
		r := newRig(t, model, "[agent]\ngoal_max_rounds = 2", window(9000))
		defer func() { r.Close() }()
		r.write("big", strings.Repeat("a line of text\n", 400))
		c = r.new(conversation.New{})
		// settle returns when nothing more can happen by itself: the conversation is idle,
		// on a card, in a long wait or in a held reply. So no action overtakes a request.
		settle := func() {
			sub := c.Subscribe(len(c.Events()))
			defer sub.Close()
			for s := c.State(); s.Status == catalog.Running && !holding && (s.Retry == nil || s.Retry.At < time.Now().UnixMilli()+60_000); s = c.State() {
				select {
				case hold := <-holds:
					<-hold.Reached()
					holding = true
				case <-sub.Ready():
					sub.Take()
				}
			}
		}
		ended := func() {
			r.must(c.Wait(t.Context()))
			holding = false
		}
		for _, action := range rapid.SliceOfN(rapid.IntRange(0, 7), 1, 12).Draw(rt, "actions") {
			switch action {
			case 0, 1, 2:
				c.send("Message.")
			case 3:
				c.Cancel()
				ended()
			case 4:
				r.must(c.Configure(conversation.Change{Preset: new(rapid.SampledFrom([]string{"read-only", "workspace-write", "danger-full-access"}).Draw(rt, "preset"))}))
			case 5:
				r.must(c.Configure(conversation.Change{Mode: new(rapid.SampledFrom([]string{"normal", "plan", "goal"}).Draw(rt, "mode"))}))
			case 6:
				r.must(r.Close())
				ended()
				c = r.restart(c)
			case 7:
				for _, card := range c.State().Pending {
					r.must(c.Answer(card.ID, event.Answer{Decision: rapid.SampledFrom([]event.Decision{event.Once, event.Deny}).Draw(rt, "decision"), Revision: card.Revision, Text: "So."}))
				}
			}
			settle()
		}
		r.must(r.Close())
		for i, req := range model.Requests() {
			if !req.Extends && sent[i] == sent[i-1] {
				rt.Fatalf("request %d rewrote the prefix without a compaction", i)
			}
		}
	})
}
