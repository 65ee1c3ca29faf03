package team

import (
	"reasonix/agent"
	"reasonix/agent/log/event"
)

// Planning reports whether a turn's events end with the planner at work.
func Planning(turn []event.Event) (planning bool) {
	for _, e := range turn {
		switch p := e.Payload.(type) {
		case event.Routed:
			planning = p.Route.Route != executorOnly
		case event.Assistant:
			planning = false
		}
	}
	return planning
}

// Resume is Pursue for a turn that a restart broke off after some events. The round goes
// on, and the goal's limits count what came before.
func (t *Team) Resume(turn []event.Event, first, rest agent.Runner) agent.Runner {
	goal := t.session.Goal()
	if goal == nil || goal.Status != event.GoalActive {
		return first
	}
	var spent event.Totals
	for _, e := range turn {
		if billed, ok := e.Payload.(event.Billed); ok {
			spent.Add(billed.Request)
		}
	}
	t.spentBefore -= spent.CostUSD
	resumed := *goal
	resumed.Round--
	return &pursuit{Team: t, first: first, rest: rest, resumed: &resumed}
}
