package team

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"reasonix/agent"
	"reasonix/agent/gate"
	"reasonix/agent/log/event"
	"reasonix/providers/phrase"
	"reasonix/tools"
)

//go:embed planner.md
var plannerPrompt string

const (
	// CodeRefine marks a message that sends a plan back with feedback.
	CodeRefine = "refine"
	// codePlan marks the notes that tell the executor what became of a plan.
	codePlan = "plan"
	// codePlanAsked marks the notice that Plan mode was entered for a request in words.
	codePlanAsked = "plan_asked"

	revise = "Revise the plan and give it whole. The user says: "
)

// budget is the steps that the planner may research for, before its last word.
func budget(depth string) int {
	if depth == light {
		return 4
	}
	return 12
}

// HeedPlanRequest enters Plan mode if a message asks to see a plan first. That is how a
// conversation without a planner waits for approval.
func (t *Team) HeedPlanRequest(message event.User) error {
	if t.session.Settings().Mode != event.ModeNormal || message.Prompt != "" || !wantsPlanFirst(message.Text) {
		return nil
	}
	if err := t.session.SetMode(event.ModePlan); err != nil {
		return err
	}
	return t.session.Append(event.NewNotice(event.Info, codePlanAsked, phrase.New("You asked for a plan first, so Plan mode is on until you approve one. /plan leaves it.")))
}

// PlanAskedIn reports whether HeedPlanRequest entered Plan mode among some events.
func PlanAskedIn(events []event.Event) bool {
	return slices.ContainsFunc(event.All[event.Notice](events), func(n event.Notice) bool { return n.Code == codePlanAsked })
}

// Coordinate returns a runner that routes a message, and has the planner's model
// plan it if need be before the executor runs. The two conversations never mix,
// so each keeps its own cached prefix.
func (t *Team) Coordinate(message event.User, executor agent.Runner) agent.Runner {
	return &coordinator{t, message, executor}
}

type coordinator struct {
	*Team
	message  event.User
	executor agent.Runner
}

// Run plans and then executes, as far as the route allows.
func (c *coordinator) Run(ctx context.Context) error {
	text, s := c.message.Text, situation{c.session.Settings().Mode, c.message.Prompt != ""}
	if goal, typed, _ := ParseGoal(text); typed && !goal.Resume {
		text, s.synthetic = goal.Objective, false
	}
	way := route(text, s)
	if c.message.Code == CodeRefine && s.mode != event.ModePlan {
		text, way = revise+c.message.Text, to(planForApproval, full, phrase.New("the plan was sent back"))
	}
	if err := c.session.Append(event.Routed{Route: way}); err != nil {
		return err
	}
	if way.Route == executorOnly {
		return c.executor.Run(ctx)
	}
	plan, err := c.plan(ctx, way.Depth, c.background()+text)
	switch {
	case way.Route == planAndExecute && err != nil && ctx.Err() == nil && !errors.Is(err, errGoalSpend):
		err = c.session.Append(event.NewNotice(event.Warning, "planner", phrase.New("The executor goes ahead without a plan, because %v", err)))
	case way.Route == planAndExecute && err == nil:
		err = c.session.Append(event.Planned{Text: plan}, handoff(plan, "Carry it out, unless the user asked only for a plan or to be asked first; if so, show it and stop."))
	case way.Route == planOnly && err == nil:
		return c.hold(plan, event.Planned{Text: plan})
	case way.Route == planForApproval && err == nil:
		err = c.approve(ctx, plan)
	}
	if err != nil && way.Route != planAndExecute {
		// The user drew a line, and a failure must not carry the work across it.
		return phrase.Errorf("nothing was carried out: %w", err)
	}
	if err != nil || c.held {
		return err
	}
	return c.executor.Run(ctx)
}

// approve asks until a plan is approved, cancelled or left for later.
func (c *coordinator) approve(ctx context.Context, plan string) error {
	for {
		answer, err := c.propose(ctx, nil, plan)
		switch {
		case errors.Is(err, gate.ErrUnattended):
			return c.hold(plan)
		case err != nil:
			return err
		case answer.Decision != event.Deny:
			return c.session.Append(handoff(plan, "The user approved it. Carry it out. "+answer.Text))
		case answer.Text == "":
			c.held = true
			return c.session.Append(note(codePlan, "The user cancelled the plan for the request above. Do not act on it."))
		}
		if plan, err = c.plan(ctx, full, revise+answer.Text); err != nil {
			return err
		}
	}
}

// hold ends the turn with the plan saved for a later one.
func (c *coordinator) hold(plan string, first ...event.Payload) error {
	c.held = true
	return c.session.Append(append(first, handoff(plan, "Nothing has been carried out. Do so only when the user asks."),
		event.NewNotice(event.Info, "plan", phrase.New("The plan is saved. /apply-plan carries it out.")))...)
}

// handoff gives the executor a plan. Its name keeps the latest one whole through a
// summary, which the long work that needs a plan is sure to meet.
func handoff(plan, verdict string) event.Note {
	e := note(codePlan, "A planner wrote this plan for the request above. What it did not verify is a guess, so check that as you go. "+strings.TrimSpace(verdict)+"\n\n"+plan)
	e.Topic = codePlan
	return e
}

// background gives the planner the executor's last answer, which the message may refer to.
func (c *coordinator) background() string {
	for _, e := range slices.Backward(c.session.Events()) {
		if reply, _ := e.Payload.(event.Assistant); reply.Text != "" {
			return "<executor-last-said>\n" + tools.Clip(reply.Text, 2000, "") + "\n</executor-last-said>\n"
		}
	}
	return ""
}

// plan runs one turn of the planner, and takes it back if it yields no plan.
func (c *coordinator) plan(ctx context.Context, depth, request string) (string, error) {
	planner, err := c.session.Spawn(ctx, nil, Role{Name: "planner", System: plannerPrompt, Model: c.settings.PlannerModel, ReadOnly: true, Planner: true}, "Planning")
	if err != nil {
		return "", phrase.Errorf("the planner could not start: %w", err)
	}
	defer planner.Close()
	plan, err := planner.Run(fmt.Sprintf("<planner-turn depth=%q steps=\"%d\"/>\n%s", depth, budget(depth), request), budget(depth))
	if overBudget(err) {
		if plan, err = planner.Run("<planner-turn steps=\"0\"/>\nThe budget is spent. Call no tool; write the plan from what you know.", 1); overBudget(err) {
			err = phrase.Errorf("it reached no plan within its research budget")
		}
	}
	if err != nil {
		return "", errors.Join(phrase.Errorf("the planner failed: %w", err), planner.Rollback())
	}
	return plan, nil
}

func overBudget(err error) bool {
	halt, ok := errors.AsType[*agent.Halt](err)
	return ok && (halt.Code == agent.HaltSteps || halt.Code == agent.HaltStorm)
}
