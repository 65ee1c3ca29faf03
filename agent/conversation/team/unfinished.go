package team

import (
	"reasonix/agent/log/event"
	"reasonix/providers/phrase"
)

// Unfinished returns the events that settle the teamwork of a turn that ends
// before that work did. They follow from the turn's events alone, so they can be
// added after a crash.
func Unfinished(turn []event.Event, end event.TurnEnd) []event.Payload {
	var (
		goal event.Goal
		// gated is set while the executor has had no word on a plan that it must wait for.
		gated bool
		plan  string
	)
	for _, e := range turn {
		switch p := e.Payload.(type) {
		case event.GoalSet:
			goal = p.Goal
		case event.Routed:
			gated = p.Route.Route == planOnly || p.Route.Route == planForApproval
		case event.Planned:
			plan = p.Text
		case event.Note:
			gated = gated && p.Code != codePlan
		}
	}
	var events []event.Payload
	if gated && plan != "" {
		events = append(events, handoff(plan, "It is not approved. Do not act on it until the user says so."))
	} else if gated {
		events = append(events, note(codePlan, "No plan was approved for the request above. Do not act on it until the user says so."))
	}
	if goal.Status == event.GoalActive {
		goal.Set(event.GoalStopped, phrase.New("It was stopped. Send a message to carry on."))
		if end.Outcome == event.Interrupted {
			goal.Set(event.GoalStopped, phrase.New("Reasonix was restarted. Send a message to carry on."))
		}
		events = append(events, event.GoalSet{Goal: goal})
	}
	return events
}
