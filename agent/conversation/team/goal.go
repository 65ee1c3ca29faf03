package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"reasonix/agent"
	"reasonix/agent/log/event"
	"reasonix/providers/phrase"
	"reasonix/tools"
)

// maxBlocks is how many rounds in a row may be blocked in the same way.
const maxBlocks = 3

var errGoalSpend = phrase.Errorf("the goal reached its spending limit")

// Pursue returns a runner that, in Goal mode, runs round after round until the
// goal ends. In any other mode it is first alone. Only the opening round runs
// first, and the later ones rest.
func (t *Team) Pursue(message event.User, first, rest agent.Runner) agent.Runner {
	return &pursuit{Team: t, message: message, first: first, rest: rest}
}

type pursuit struct {
	*Team
	message     event.User
	first, rest agent.Runner
	// resumed is the goal as it was before the round that a restart broke off.
	resumed *event.Goal
	// researching is set once the notebooks are open.
	researching bool
}

// Run pursues the goal.
func (p *pursuit) Run(ctx context.Context) error {
	if p.session.Settings().Mode != event.ModeGoal {
		return p.first.Run(ctx)
	}
	goal, err := p.open()
	if err != nil {
		return err
	}
	prompt, told := "Work towards the goal.", ""
	for runner := p.first; goal.Status == event.GoalActive; runner = p.rest {
		goal.Round++
		prompt += p.research(&goal)
		began := len(p.session.Events())
		p.report = goalReport{}
		opening := []event.Payload{event.GoalSet{Goal: goal}}
		if stated := goalNote(goal); stated.Text != told {
			opening, told = append(opening, stated), stated.Text
		}
		if err = p.session.Append(append(opening, note("goal", prompt))...); err != nil {
			return err
		}
		if err = runner.Run(ctx); err == nil || p.concluded(err) {
			prompt, err = p.judge(ctx, &goal, p.session.Events()[began:])
		}
		switch {
		case errors.Is(err, errGoalSpend):
			goal.Set(event.GoalLimit, phrase.New("It reached the limit of $%.2f. Send a message to carry on, or raise agent.goal_max_usd.", p.settings.GoalMaxUSD))
			err = nil
		case ctx.Err() != nil:
			// Unfinished says why it ended.
			return ctx.Err()
		case err != nil:
			goal.Set(event.GoalStopped, phrase.Of(err))
		}
		p.record(goal)
	}
	err = errors.Join(err, p.session.Append(event.GoalSet{Goal: goal}))
	if goal.Status == event.GoalComplete {
		err = errors.Join(err, p.session.SetMode(event.ModeNormal))
	}
	return err
}

// goalNote states a goal to the model. Its name keeps it through a summary.
func goalNote(goal event.Goal) event.Note {
	e := note("goal", "The objective, while Goal mode lasts: "+tools.Clip(goal.Objective, 2000, ""))
	if e.Topic = "goal"; goal.Check != "" {
		e.Text += "\nIt counts as complete only if this command then passes: " + goal.Check
	}
	if goal.Research != "" {
		e.Text += fmt.Sprintf("\nAutoResearch is on. In %s keep hypotheses.md (each open, confirmed or rejected), experiments.md (what you ran and what came of it) and findings.md (what is established, with evidence). Do not repeat a recorded experiment.", goal.Research)
	}
	return e
}

// concluded reports whether a round was halted for repeating itself after the model
// had given its verdict, as one is that calls update_goal again and again.
func (p *pursuit) concluded(err error) bool {
	halt, ok := errors.AsType[*agent.Halt](err)
	return ok && halt.Code == agent.HaltStorm && (p.report.Status == "complete" || p.report.Status == "blocked")
}

// open starts the goal that the message states, or takes up an unfinished one.
func (p *pursuit) open() (event.Goal, error) {
	if p.resumed != nil {
		return *p.resumed, nil
	}
	request, typed, err := ParseGoal(p.message.Text)
	if err != nil {
		return event.Goal{}, err
	}
	goal := event.Goal{Objective: request.Objective, Check: request.Check}
	if old := p.session.Goal(); old != nil && old.Status != event.GoalComplete && (!typed || request.Resume) && !p.leftGoalMode(typed) {
		goal = *old
	} else if request.wantsResearch() {
		goal.Research = researchFolder(goal.Objective)
	}
	goal.Set(event.GoalActive, phrase.Phrase{})
	if goal.Blocks, goal.MaxRounds = 0, 0; p.settings.GoalMaxRounds > 0 {
		goal.MaxRounds = goal.Round + p.settings.GoalMaxRounds
	}
	goal.Simple, goal.Check = goal.Simple || request.Simple, cmp.Or(request.Check, goal.Check)
	return goal, nil
}

// leftGoalMode reports whether the person has been in another mode since the last
// goal, after which a plain message states a new one.
func (p *pursuit) leftGoalMode(typed bool) bool {
	for _, e := range slices.Backward(p.session.Events()) {
		if event.Is[event.GoalSet](e) || typed {
			break
		}
		if configured, ok := e.Payload.(event.Configured); ok && configured.Settings.Mode != event.ModeGoal {
			return true
		}
	}
	return false
}

// judge takes a round's report into the goal, and returns the next round's prompt.
func (p *pursuit) judge(ctx context.Context, goal *event.Goal, round []event.Event) (string, error) {
	status, reason := p.report.Status, phrase.Verbatim(p.report.Reason)
	switch {
	case p.session.Settings().Mode != event.ModeGoal:
		goal.Set(event.GoalStopped, phrase.New("Goal mode was switched off."))
		return "", nil
	case p.held:
		goal.Set(event.GoalStopped, phrase.New("The plan was not approved for carrying out."))
		return "", nil
	case status == "" && !slices.ContainsFunc(round, event.Is[event.ToolResult]):
		// A model that only talks would otherwise be prompted for ever.
		status, reason = "blocked", phrase.New("The model did no work and made no report.")
	}
	prompt := "The goal is still open. Take the next step, and call update_goal before you end this round."
	if status == "complete" {
		failure, err := p.verify(ctx, goal.Check)
		if err != nil {
			return "", err
		}
		if failure == "" {
			goal.Set(event.GoalComplete, reason)
			goal.Blocks = 0
			return "", nil
		}
		status, reason, prompt = "continue", phrase.New("The check failed."), "The goal is not complete, because its check failed:\n"+failure
	}
	switch {
	case status != "blocked":
		goal.Blocks = 0
	case goal.Blocks > 0 && gist(reason.String()) == gist(goal.Reason):
		goal.Blocks++
	default:
		goal.Blocks = 1
	}
	if goal.Blocks > 0 {
		prompt = "You reported a block. Look for another way within your permissions. If the same thing still blocks you, report it in exactly the same words: " + reason.String()
	}
	goal.Set(goal.Status, reason)
	if goal.Blocks >= maxBlocks {
		goal.Status = event.GoalBlocked
	} else if goal.Round == goal.MaxRounds {
		goal.Set(event.GoalLimit, phrase.New("It reached the limit of %d rounds. Send a message to carry on, or raise agent.goal_max_rounds.", p.settings.GoalMaxRounds))
	}
	return prompt, nil
}

// verify runs the goal's check, if it has one, and returns the output of a failure.
func (p *pursuit) verify(ctx context.Context, command string) (failure string, err error) {
	if command == "" {
		return "", nil
	}
	output, passed, err := p.session.Check(ctx, command)
	if err != nil {
		return "", phrase.Errorf("the goal's check could not be run: %w", err)
	}
	if passed {
		return "", p.session.Append(event.NewNotice(event.Info, "check", phrase.New("The check passed: %s", command)))
	}
	failure = "$ " + command + "\n" + tools.Clip(output, 6000, "")
	return failure, p.session.Append(event.NewNotice(event.Warning, "check", phrase.New("The check failed: %s\n%s", command, tools.Clip(strings.TrimSpace(output), 600, ""))))
}

// BeforeStep ends a goal's work, in its subagents too, at its spending limit.
func (t *Team) BeforeStep() error {
	if goal := t.session.Goal(); goal != nil && goal.Status == event.GoalActive && t.settings.GoalMaxUSD > 0 && t.session.Spent()-t.spentBefore >= t.settings.GoalMaxUSD {
		return errGoalSpend
	}
	return nil
}

// gist leaves letter case, spacing and punctuation out of a comparison.
func gist(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}
