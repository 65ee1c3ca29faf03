package slash

import (
	"slices"
	"strconv"
	"strings"

	"reasonix/agent/conversation"
	"reasonix/agent/conversation/team"
	"reasonix/agent/conversation/turn"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
)

// The commands that change how the work advances.

func (in invocation) setMode(mode event.Mode) error {
	return in.c.Configure(conversation.Change{Mode: new(string(mode))})
}

func plan(in invocation) (receipt, error) {
	word := strings.ToLower(in.args)
	if word == "off" || word == "" && in.c.State().Mode == event.ModePlan {
		return say(phrase.New("Plan mode is off.")), in.setMode(event.ModeNormal)
	}
	if err := in.setMode(event.ModePlan); err != nil || word == "" || word == "on" {
		return say(phrase.New("Plan mode is on. Say what you want planned.")), err
	}
	return in.submit(in.args)
}

func applyPlan(in invocation) (receipt, error) {
	s := in.c.State()
	switch {
	case s.Status == catalog.Waiting && s.Pending[0].Kind == event.CardPlan:
		return receipt{}, in.c.Answer(s.Pending[0].ID, event.Answer{Decision: event.Once, Revision: s.Pending[0].Revision, Text: in.args})
	case s.Status != catalog.Idle:
		return receipt{}, conversation.ErrBusy
	case !slices.ContainsFunc(event.Visible(in.c.Events()), mayBePlan):
		return receipt{}, refusal.Conflict.Errorf("there is no plan yet; ask for one with /plan TASK")
	case s.Mode == event.ModePlan:
		if err := in.setMode(event.ModeNormal); err != nil {
			return receipt{}, err
		}
	}
	return in.submit(team.Approval(in.args))
}

func mayBePlan(e event.Event) bool {
	reply, _ := e.Payload.(event.Assistant)
	return reply.Text != "" || event.Is[event.Planned](e)
}

func goal(in invocation) (receipt, error) {
	current := in.c.Log.View().Goal
	active := current != nil && current.Status == event.GoalActive
	switch strings.ToLower(in.args) {
	case "", "status":
		if current != nil && (current.Status != event.GoalComplete || in.args != "") {
			return say(phrase.New("The goal %s is %s after %d rounds. %s", code(conversation.TitleOf(current.Objective)), current.Status, current.Round, escaped(current.Phrase.Or(current.Reason)))), nil
		}
		if in.args != "" {
			return say(phrase.New("There is no goal.")), nil
		}
		return say(phrase.New("Goal mode is on. Your next message is the objective.")), in.setMode(event.ModeGoal)
	case "pause":
		if !active {
			return receipt{}, refusal.Conflict.Errorf("no goal is at work")
		}
		in.c.Cancel()
		return receipt{}, nil
	case "stop", "off", "clear", "cancel":
		if active {
			in.c.Cancel()
		}
		return say(phrase.New("Goal mode is off.")), in.setMode(event.ModeNormal)
	}
	request, _, err := team.ParseGoal(in.input.Text)
	switch {
	case err != nil:
		return receipt{}, refusal.Invalid.Mark(err)
	case in.c.Busy():
		return receipt{}, conversation.ErrBusy
	case request.Resume && (current == nil || current.Status == event.GoalComplete):
		return receipt{}, refusal.Conflict.Errorf("there is no unfinished goal; start one with /goal OBJECTIVE")
	case request.Resume:
		request.Objective = "Carry on with the goal."
	}
	if err := in.setMode(event.ModeGoal); err != nil {
		return receipt{}, err
	}
	return in.submit(request.Objective)
}

func branch(in invocation) (receipt, error) {
	n, err := strconv.Atoi(in.args)
	if err != nil && !strings.EqualFold(in.args, "off") && in.args != "" {
		return receipt{}, refusal.Invalid.Errorf("%q is no number; write /branch 3, or /branch off", in.args)
	}
	s, err := in.change(conversation.Change{Branch: &n})
	if s.Branch < 2 {
		return say(phrase.New("Each step takes one reply.")), err
	}
	return say(phrase.New("Each step samples %d replies, at up to %d times the cost. `/branch off` ends that.", s.Branch, s.Branch)), err
}

func harvest(in invocation) (r receipt, err error) {
	if in.args = strings.ToLower(in.args); !slices.Contains([]string{"", "on", "off"}, in.args) {
		return receipt{}, refusal.Invalid.Errorf("%q is unknown; write /harvest or /harvest off", in.args)
	}
	if err := in.c.Configure(conversation.Change{Harvest: new(in.args != "off")}); err != nil || in.args == "off" {
		return say(phrase.New("Harvesting is off.")), err
	}
	if !in.c.Busy() && slices.ContainsFunc(in.c.Events(), func(e event.Event) bool {
		reply, _ := e.Payload.(event.Assistant)
		return reply.Reasoning != ""
	}) {
		r.Started, err = true, in.c.Begin((*turn.Turn).Harvest)
	}
	return r.Saying(phrase.New("Harvesting is on, at one more small request a turn. `/harvest off` ends that.")), err
}
