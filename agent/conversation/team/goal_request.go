package team

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/tools"
)

// GoalRequest is what a person asks of Goal mode.
type GoalRequest struct {
	Objective string
	// Check is the command that must pass.
	Check string
	// Research asks for AutoResearch, and Simple forbids it.
	Research, Simple bool
	// Resume takes up the unfinished goal.
	Resume bool
}

// goalOption also takes the dash that a phone's keyboard makes of two hyphens.
var goalOption = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?s)(?:^|\\s)(?:--|—)(?:(research|simple)\\b|check(?:=|\\s+|$)(?:\"((?:[^\"\\\\]|\\\\.)*)\"|'([^']*)'|`([^`]*)`|“([^”]*)”|([^\\n]*)))")
})

// ParseGoal reads "/goal [--check COMMAND] [--research|--simple] OBJECTIVE" or
// "/goal resume". Options may follow the objective. Before it, a command without
// quotes runs to the end of its line. Any other text is an objective as it stands,
// and typed is then false.
func ParseGoal(text string) (request GoalRequest, typed bool, err error) {
	fields := strings.Fields(text)
	if len(fields) == 0 || !strings.EqualFold(fields[0], "/goal") {
		return GoalRequest{Objective: text}, false, nil
	}
	rest := strings.TrimSpace(text)[len("/goal"):]
	between := goalOption().Split(rest, -1)
	for i, match := range goalOption().FindAllStringSubmatch(rest, -1) {
		request.Research, request.Simple = request.Research || match[1] == "research", request.Simple || match[1] == "simple"
		if match[1] != "" {
			continue
		}
		match[2] = strings.ReplaceAll(match[2], `\"`, `"`)
		if request.Check = strings.TrimSpace(strings.Join(match[2:], "")); request.Check == "" {
			err = refusal.Invalid.Errorf(`--check has no command; write it as --check "go test ./..."`)
		} else if match[6] != "" && strings.TrimSpace(strings.Join(between[:i+1], "")) != "" {
			err = refusal.Invalid.Errorf("--check could be an option or a part of the objective; put its command in quotes, or the word itself in backticks")
		}
	}
	request.Objective = strings.TrimSpace(strings.Join(between, ""))
	request.Resume = strings.EqualFold(request.Objective, "resume")
	if err == nil && request.Objective == "" {
		err = refusal.Invalid.Errorf(`the goal has no objective; write /goal --check "COMMAND" OBJECTIVE, with the command in quotes`)
	}
	return request, true, err
}

//go:embed update_goal.md
var updateGoalDescription string

// goalReport is the model's word on a round. The last one counts.
type goalReport struct {
	Status string `json:"status"`
	Reason string `json:"reason"`
}

func (t *Team) updateGoalTool() tools.Tool {
	return tools.New(tools.Spec{
		Name: "update_goal", Description: updateGoalDescription,
		Schema: `{"type":"object","required":["status","reason"],"properties":{"status":{"type":"string","enum":["continue","complete","blocked"]},"reason":{"type":"string"}}}`,
	}, func(_ context.Context, _ *tools.Call, report goalReport) (string, error) {
		goal := t.session.Goal()
		if goal == nil || goal.Status != event.GoalActive {
			return "", errors.New("no goal is active, and only the user can start one; carry on with the task")
		}
		if report.Status != "continue" && report.Status != "complete" && report.Status != "blocked" {
			return "", fmt.Errorf("the status %q is unknown; use continue, complete or blocked", report.Status)
		}
		t.report = goalReport{report.Status, tools.Clip(report.Reason, 1000, "")}
		if report.Status == "complete" && goal.Check != "" {
			return "Recorded. The check runs when you end this round.", nil
		}
		return "Recorded. It takes effect when you end this round.", nil
	})
}
