package team

import "reasonix/agent/log/event"

// Unfinished returns the events that settle the teamwork of a turn that ends
// before that work did. They follow from the turn's events alone, so they can be
// added after a crash.
func Unfinished(turn []event.Event, end event.Event) []event.Event {
	var (
		goal *event.Goal
		// gated is set while the executor has had no word on a plan that it must wait for.
		gated bool
		plan  string
	)
	for _, e := range turn {
		switch {
		case e.Type == event.GoalSet:
			goal = e.Goal
		case e.Type == event.Routed:
			gated = e.Route.Route == planOnly || e.Route.Route == planForApproval
		case e.Type == event.Planned:
			plan = e.Text
		case e.Type == event.Note && e.Code == codePlan:
			gated = false
		}
	}
	var events []event.Event
	if gated && plan != "" {
		events = append(events, handoff(plan, "It is not approved. Do not act on it until the user says so."))
	} else if gated {
		events = append(events, note(codePlan, "No plan was approved for the request above. Do not act on it until the user says so."))
	}
	if goal != nil && goal.Status == event.GoalActive {
		halted := *goal
		halted.Status, halted.Reason = event.GoalStopped, "It was stopped. Send a message to carry on."
		if end.Outcome == event.Interrupted {
			halted.Reason = "Reasonix was restarted. Send a message to carry on."
		}
		events = append(events, event.Event{Type: event.GoalSet, Goal: &halted})
	}
	return events
}
