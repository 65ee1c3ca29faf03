package team

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"reasonix/agent/gate"
	"reasonix/agent/log/event"
	"reasonix/tools"
)

//go:embed exit_plan_mode.md
var exitPlanDescription string

type planArguments struct {
	Plan string `json:"plan"`
}

func (t *Team) exitPlanTool() tools.Tool {
	return tools.New(tools.Spec{
		Name: "exit_plan_mode", Description: exitPlanDescription,
		Schema: `{"type":"object","required":["plan"],"properties":{"plan":{"type":"string"}}}`,
	}, func(ctx context.Context, call *tools.Call, args planArguments) (string, error) {
		if t.session.Settings().Mode != event.ModePlan {
			return "", errors.New("this is not Plan mode, which only the user can enter; if they asked to see a plan first, change nothing and end your turn with it, and otherwise carry on with the task")
		}
		if strings.TrimSpace(args.Plan) == "" {
			return "", errors.New("plan is empty; send the whole plan")
		}
		answer, err := t.propose(ctx, call, args.Plan)
		switch {
		case errors.Is(err, gate.ErrUnattended):
			return "", fmt.Errorf("denied: %w, so the plan is not approved; change nothing, and end your turn with the plan as your answer", err)
		case err != nil:
			return "", err
		case answer.Decision != event.Deny:
			return strings.TrimSpace("The user approved the plan. Carry it out. " + answer.Text), t.session.SetMode(event.ModeNormal)
		case answer.Text != "":
			return "The plan is not approved yet. Revise it and call exit_plan_mode again. The user says: " + answer.Text, nil
		}
		call.EndTurn = true
		return "The user cancelled this plan. Do not carry it out.", nil
	})
}

// propose stores a plan, where it outlasts a restart, and asks for its approval.
func (t *Team) propose(ctx context.Context, call *tools.Call, plan string) (event.Answer, error) {
	if err := t.session.Append(event.Planned{Text: plan}); err != nil {
		return event.Answer{}, err
	}
	return t.session.Ask(ctx, call, event.Card{Kind: event.CardPlan, Text: plan})
}

// Approval is what the model gets when a person approves a plan in a later message.
func Approval(remarks string) string {
	return strings.TrimSpace("I approve the latest plan. Carry it out. " + remarks)
}
