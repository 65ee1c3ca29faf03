package host

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"reasonix/agent/conversation/team"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace/skills"
	"reasonix/tools/disk/document"
)

// The commands that change how the work advances.
func init() {
	command("plan", "[TASK|off]", "Plan first, and change nothing until you approve", plan)
	command("apply-plan", "[remarks]", "Approve the latest plan and carry it out", applyPlan)
	command("goal", `[--check "COMMAND"] [--research|--simple] OBJECTIVE | pause | resume | stop`, "Keep working until an objective is met", goal)
	command("branch", "N|off", "Sample N replies at each step and keep the best", branch)
	command("harvest", "[off]", "Extract subgoals, hypotheses and doubts from the reasoning", harvest)
}

func (in invocation) setMode(mode event.Mode) error {
	return in.Configure(Change{Mode: new(string(mode))})
}

func plan(in invocation) (Receipt, error) {
	word := strings.ToLower(in.args)
	if word == "off" {
		return Receipt{Text: "Plan mode is off."}, in.setMode(event.ModeNormal)
	}
	if err := in.setMode(event.ModePlan); err != nil || word == "" || word == "on" {
		return Receipt{Text: "Plan mode is on. Say what you want planned."}, err
	}
	return in.submit(in.ctx, in.input, in.args)
}

func applyPlan(in invocation) (Receipt, error) {
	if s := in.State(); s.Status == Waiting && s.Pending[0].Kind == event.CardPlan {
		return Receipt{}, in.Answer(s.Pending[0].ID, event.Answer{Decision: event.Once, Revision: s.Pending[0].Revision, Text: in.args})
	}
	if in.active() != nil {
		return Receipt{}, errBusy
	}
	if !slices.ContainsFunc(event.Visible(in.Events()), func(e event.Event) bool {
		reply, _ := e.Payload.(event.Assistant)
		return event.Is[event.Planned](e) || reply.Text != ""
	}) {
		return Receipt{}, failf(ErrConflict, "there is no plan yet; ask for one with /plan TASK")
	}
	if in.settings().Mode == event.ModePlan {
		if err := in.setMode(event.ModeNormal); err != nil {
			return Receipt{}, err
		}
	}
	return in.submit(in.ctx, in.input, approval(in.args))
}

func approval(remarks string) string {
	return strings.TrimSpace("I approve the latest plan. Carry it out. " + remarks)
}

func goal(in invocation) (Receipt, error) {
	current := in.State().Goal
	switch strings.ToLower(in.args) {
	case "", "status":
		if current != nil && (current.Status != event.GoalComplete || in.args != "") {
			return Receipt{Text: fmt.Sprintf("The goal %s is %s after %d rounds. %s", codeSpan(titleOf(current.Objective)), current.Status, current.Round, document.OneLine(current.Reason))}, nil
		}
		if in.args != "" {
			return Receipt{Text: "There is no goal."}, nil
		}
		return Receipt{Text: "Goal mode is on. Your next message is the objective."}, in.setMode(event.ModeGoal)
	case "pause":
		if current == nil || current.Status != event.GoalActive {
			return Receipt{}, failf(ErrConflict, "no goal is at work")
		}
		in.Cancel()
		return Receipt{}, nil
	case "stop", "off", "clear", "cancel":
		if current != nil && current.Status == event.GoalActive {
			in.Cancel()
		}
		return Receipt{Text: "Goal mode is off."}, in.setMode(event.ModeNormal)
	}
	request, _, err := team.ParseGoal(in.input.Text)
	switch {
	case err != nil:
		return Receipt{}, fail(ErrInvalid, err)
	case in.active() != nil:
		return Receipt{}, errBusy
	case request.Resume && (current == nil || current.Status == event.GoalComplete):
		return Receipt{}, failf(ErrConflict, "there is no unfinished goal; start one with /goal OBJECTIVE")
	case request.Resume:
		request.Objective = "Carry on with the goal."
	}
	if err := in.setMode(event.ModeGoal); err != nil {
		return Receipt{}, err
	}
	return in.submit(in.ctx, in.input, request.Objective)
}

func branch(in invocation) (Receipt, error) {
	n, err := strconv.Atoi(in.args)
	if err != nil && !strings.EqualFold(in.args, "off") && in.args != "" {
		return Receipt{}, failf(ErrInvalid, "%q is no number; write /branch 3, or /branch off", in.args)
	}
	err = in.change(Change{Branch: &n})
	if n = in.settings().Branch; n < 2 {
		return Receipt{Text: "Each step takes one reply."}, err
	}
	return Receipt{Text: fmt.Sprintf("Each step samples %d replies, at up to %d times the cost. `/branch off` ends that.", n, n)}, err
}

func harvest(in invocation) (Receipt, error) {
	if in.args = strings.ToLower(in.args); !slices.Contains([]string{"", "on", "off"}, in.args) {
		return Receipt{}, failf(ErrInvalid, "%q is unknown; write /harvest or /harvest off", in.args)
	}
	if err := in.Configure(Change{Harvest: new(in.args != "off")}); err != nil || in.args == "off" {
		return Receipt{Text: "Harvesting is off."}, err
	}
	receipt, err := Receipt{}, error(nil)
	if in.active() == nil && slices.ContainsFunc(event.All[event.Assistant](in.Events()), func(e event.Assistant) bool { return e.Reasoning != "" }) {
		receipt, err = in.chore(func(t *turn) error { return t.kit.team.Harvest(t.ctx) })
	}
	receipt.Text = "Harvesting is on, at one more small request a turn. `/harvest off` ends that."
	return receipt, err
}

// submitSkill gives a skill's body to the model, or a profile's task to a subagent.
func (c *Conversation) submitSkill(ctx context.Context, in Input, skill skills.Skill, args string) (Receipt, error) {
	if !skill.Subagent {
		return c.submit(ctx, in, skill.Prompt(args))
	}
	if args == "" {
		return Receipt{}, failf(ErrInvalid, "%s is a subagent and sees nothing of this conversation; write its task after the name", skill.Name)
	}
	return c.Delegate(ctx, skill.Name, args, false)
}
