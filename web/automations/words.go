// Package automations is the screen on which automations are listed, edited and run.
package automations

import (
	"context"
	"net/url"
	"strconv"

	"reasonix/agent/automation"
	"reasonix/agent/i18n"
	"reasonix/web/ui"
)

// shownRuns is how much of its history an automation shows without being asked.
const shownRuns = 3

// route is the address of something to do with one automation.
func route(ctx context.Context, a automation.Automation, action string) string {
	return ui.URL(ctx, "/ui/automations/", url.PathEscape(a.ID), "/", action)
}

func atWork(a automation.Automation) bool {
	return a.Find(func(run automation.Run) bool { return run.State.Live() }) != nil
}

// next gives the time on the schedule's own clock, beside which it stands.
func next(ctx context.Context, a automation.Automation) string {
	there, here := i18n.Moment(a.Next, a.Schedule.Location()), ui.Moment(ctx, a.Next)
	if there == here {
		return ui.T(ctx, "next at %s", there)
	}
	return ui.T(ctx, "next at %s, which is %s here", there, here)
}

func hookPath(id string) string { return "/hooks/" + url.PathEscape(id) }

func stateName(ctx context.Context, state automation.State) (ui.Tone, string) {
	switch state {
	case automation.Running:
		return ui.Accent, ui.T(ctx, "Running")
	case automation.Waiting:
		return ui.Warn, ui.T(ctx, "Needs you")
	case automation.Done:
		return ui.Good, ui.T(ctx, "Finished")
	case automation.Stopped:
		return ui.Neutral, ui.T(ctx, "Stopped")
	case automation.Interrupted:
		return ui.Warn, ui.T(ctx, "Interrupted")
	case automation.Skipped:
		return ui.Neutral, ui.T(ctx, "Skipped")
	case automation.Missed:
		return ui.Warn, ui.T(ctx, "Missed")
	}
	return ui.Bad, ui.T(ctx, "Failed")
}

func triggerName(ctx context.Context, trigger automation.Trigger) string {
	switch trigger {
	case automation.BySchedule:
		return ui.T(ctx, "Schedule")
	case automation.ByWebhook:
		return ui.T(ctx, "Webhook")
	}
	return ui.T(ctx, "By hand")
}

// outcome says in a line what came of a run.
func outcome(ctx context.Context, run automation.Run) string {
	switch {
	case run.State == automation.Skipped:
		return ui.N(ctx, run.Times, "1 run did not start, because the one before had not ended.", "%d runs did not start, because the one before had not ended.")
	case run.State == automation.Missed && run.Times >= automation.MaxMissed:
		return ui.T(ctx, "At least %d runs were due while the server was off. They will not run late.", run.Times)
	case run.State == automation.Missed:
		return ui.N(ctx, run.Times, "1 run was due while the server was off. It will not run late.", "%d runs were due while the server was off. They will not run late.")
	case run.State == automation.Interrupted:
		return ui.T(ctx, "The server stopped during this run. Open it to carry on.")
	}
	return ui.Say(ctx, run.Phrase.Or(run.Detail))
}

func cost(ctx context.Context, run automation.Run) string {
	switch {
	case run.Unpriced:
		return ui.T(ctx, "cost unknown")
	case run.CostUSD > 0:
		return i18n.Dollars(run.CostUSD)
	}
	return ""
}

func serviceName(ctx context.Context, service automation.Service) string {
	switch service {
	case automation.Slack:
		return "Slack"
	case automation.Discord:
		return "Discord"
	case automation.Feishu:
		return ui.T(ctx, "Feishu or Lark")
	case automation.Ntfy:
		return "ntfy"
	}
	return ui.T(ctx, "Plain JSON")
}

func amount(usd float64) string { return strconv.FormatFloat(usd, 'f', -1, 64) }
