package panel

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/web/ui"
)

// shownSteps is about how many steps one page of the timeline has.
const shownSteps = 200

// Activity is the tab that shows where time and money went.
type Activity struct {
	Place
	State  conversation.State
	Events []event.Event
}

// stretch is a turn, with whatever was asked of the model before the next began.
type stretch struct {
	seq        int
	message    string
	start, end int64
	totals     event.Totals
	steps      []step
	// outcome is empty until it ends, and rewound says that it has left the transcript.
	outcome event.Outcome
	rewound bool
}

// step is a request or a call. Times are in Unix milliseconds.
type step struct {
	seq           int
	start, millis int64
	request       *event.Request
	call          providers.ToolCall
	// result is nil for a request, and for a call that still runs.
	result *event.ToolResult
}

// stretches returns the timeline, the latest turn first. It keeps what was rewound,
// since that was paid for all the same.
func (a Activity) stretches() (all []stretch) {
	calls := map[string]providers.ToolCall{}
	add := func(s step) {
		if len(all) == 0 {
			all = append(all, stretch{seq: s.seq, start: s.start})
		}
		all[len(all)-1].add(s)
	}
	for _, e := range a.Events {
		switch p := e.Payload.(type) {
		case event.User:
			if !p.Joined {
				all = append(all, stretch{seq: e.Seq, message: firstLine(p.Text), start: e.Time, end: e.Time})
			}
		case event.TurnEnd:
			if n := len(all); n > 0 && all[n-1].outcome == "" {
				all[n-1].outcome, all[n-1].end = p.Outcome, max(all[n-1].end, e.Time)
			}
		case event.Rewound:
			for i := range all {
				all[i].rewound = all[i].rewound || !p.Clears() && all[i].seq >= p.From
			}
		case event.Assistant:
			for _, call := range p.Calls {
				calls[call.ID] = call
			}
		case event.Billed:
			add(step{seq: e.Seq, start: e.Time - p.Request.Millis, millis: p.Request.Millis, request: &p.Request})
		case event.ToolResult:
			add(step{seq: e.Seq, start: e.Time - p.Millis, millis: p.Millis, call: calls[p.Call], result: &p})
		}
	}
	for i, running := range a.State.Running {
		if call, ok := calls[running.ID]; ok {
			add(step{seq: len(a.Events) + 1 + i, start: running.Started, millis: time.Now().UnixMilli() - running.Started, call: call})
		}
	}
	slices.Reverse(all)
	return all
}

func (t *stretch) add(s step) {
	t.steps = append(t.steps, s)
	if s.request != nil {
		t.totals.Add(*s.request)
	}
	// A commit message may be asked for hours after the turn, and is no part of its time.
	if s.request == nil || s.request.Purpose != event.ForCommit {
		t.start, t.end = min(t.start, s.start), max(t.end, s.start+s.millis)
	}
}

// page returns the turns to show, and the "before" of the next page, or "".
func (a Activity) page() (turns []stretch, older string) {
	turns = a.stretches()
	if before, err := strconv.Atoi(a.Query.Get("before")); err == nil {
		turns = slices.DeleteFunc(turns, func(t stretch) bool { return t.seq >= before })
	}
	steps := 0
	for i, t := range turns {
		if steps >= shownSteps {
			return turns[:i], strconv.Itoa(turns[i-1].seq)
		}
		steps += 1 + len(t.steps)
	}
	return turns, ""
}

// extent places a step within its turn, in per cent of the turn's time.
func (t stretch) extent(s step) (x, width string) {
	const least = 2.0
	whole := float64(max(t.end-t.start, 1))
	share := min(max(100*float64(s.millis)/whole, least), 100)
	return fmt.Sprintf("%.1f%%", min(100*float64(s.start-t.start)/whole, 100-share)), fmt.Sprintf("%.1f%%", share)
}

func (s step) totals() (t event.Totals) {
	t.Add(*s.request)
	return t
}

func clock(ctx context.Context, millis int64) string {
	return time.UnixMilli(millis).In(ui.ViewerOf(ctx).Zone).Format(time.TimeOnly)
}

func purpose(ctx context.Context, p event.Purpose) string {
	switch p {
	case event.ForSummary:
		return ui.T(ctx, "Request for a summary")
	case event.ForTitle:
		return ui.T(ctx, "Request for a title")
	case event.ForCommit:
		return ui.T(ctx, "Request for a commit message")
	case event.ForSubagent:
		return ui.T(ctx, "Request by a subagent")
	case event.ForPlanner:
		return ui.T(ctx, "Request by the planner")
	case event.ForBranch:
		return ui.T(ctx, "Request for another candidate")
	case event.ForHarvest:
		return ui.T(ctx, "Request to harvest the reasoning")
	case event.ForSearch:
		return ui.T(ctx, "Request for a web search")
	case event.ForNothing:
		return ui.T(ctx, "Request that broke off")
	}
	return ui.T(ctx, "Request")
}
