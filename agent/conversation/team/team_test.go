package team

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"reasonix/agent"
	"reasonix/providers"
)

func TestTheSchedulerKeepsItsLimitAndWritersApartAndStarvesNobody(t *testing.T) {
	paths := rapid.SliceOfN(rapid.SampledFrom([]string{"/w/a", "/w/a/b", "/w/ab", "/w/c"}), 0, 2)
	rapid.Check(t, func(t *rapid.T) {
		s := &scheduler{limit: rapid.IntRange(1, 3).Draw(t, "limit")}
		var left []*seat
		for range rapid.IntRange(1, 8).Draw(t, "tasks") {
			left = append(left, s.queue(Role{ReadOnly: rapid.Bool().Draw(t, "readOnly"), WritePaths: paths.Draw(t, "paths")}))
		}
		for len(left) > 0 {
			running := slices.DeleteFunc(slices.Clone(left), func(s *seat) bool { return !s.started })
			if len(running) == 0 || len(running) > s.limit {
				t.Fatalf("%d run, with %d left and a limit of %d", len(running), len(left), s.limit)
			}
			for _, file := range []string{"/w/a/x", "/w/a/b/x", "/w/ab/x", "/w/c/x"} {
				writers := slices.DeleteFunc(slices.Clone(running), func(s *seat) bool {
					return s.role.ReadOnly || len(s.role.WritePaths) > 0 && !Covers(s.role.WritePaths, file)
				})
				if len(writers) > 1 {
					t.Fatalf("%d subagents may write %s at once", len(writers), file)
				}
			}
			done := rapid.SampledFrom(running).Draw(t, "done")
			s.leave(done)
			left = slices.DeleteFunc(left, func(s *seat) bool { return s == done })
		}
	})
}

func TestChoose(t *testing.T) {
	call := func(arguments, reasoning string) *agent.Reply {
		return &agent.Reply{Finish: providers.FinishStop, Reasoning: reasoning, Calls: []providers.ToolCall{{Name: "bash", Arguments: arguments}}}
	}
	text := func(text string) *agent.Reply { return &agent.Reply{Finish: providers.FinishStop, Text: text} }
	for name, tc := range map[string]struct {
		replies []*agent.Reply
		want    int
	}{
		"agreement beats confidence": {[]*agent.Reply{call(`{"a":2}`, ""), call(`{"a":1}`, "maybe"), call(`{ "a": 1 }`, "maybe, not sure")}, 1},
		"doubts break a tie":         {[]*agent.Reply{call(`{"a":1}`, "也许是这样"), call(`{"a":2}`, "It is this.")}, 1},
		"answers agree by words":     {[]*agent.Reply{text("It is 41."), text("The answer is 42."), text("the answer is 42")}, 1},
		"empty replies never win":    {[]*agent.Reply{text(""), text(""), text("Maybe 42.")}, 2},
	} {
		if candidates, got := choose(tc.replies); got != tc.want || !candidates[got].Chosen {
			t.Errorf("%s: chose %d of %+v", name, got, candidates)
		}
	}
}
