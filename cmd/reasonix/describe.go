package main

import (
	"fmt"
	"strings"

	"reasonix/agent/host"
	"reasonix/agent/log/event"
	"reasonix/tools/disk/document"
)

// describeEvent puts what the agent did into lines for a terminal. Most events need none.
func describeEvent(e event.Event) []string {
	var lines []string
	switch e.Type {
	case event.Assistant:
		if e.Text != "" {
			lines = append(lines, strings.TrimSpace(e.Text))
		}
		for _, call := range e.Calls {
			lines = append(lines, "> "+host.DescribeCall(call))
		}
	case event.ToolResult:
		switch d := e.Detail; {
		case e.Failed:
			lines = append(lines, "  "+e.Name+" failed: "+document.Clip(document.OneLine(e.Text[max(0, strings.LastIndex(e.Text, "Error: ")):]), 200))
		case d != nil && d.ExitCode != nil && *d.ExitCode != 0:
			lines = append(lines, fmt.Sprintf("  exit %d", *d.ExitCode))
		case d != nil && d.Diff != "":
			lines = append(lines, fmt.Sprintf("  %s +%d -%d", d.Path, d.Added, d.Removed))
		}
	case event.Notice:
		lines = append(lines, e.Text)
	case event.Compacted:
		lines = append(lines, fmt.Sprintf("Compacted (%s): about %d tokens to %d.", e.Compaction.Stage, e.Compaction.Before, e.Compaction.After))
	case event.Routed:
		lines = append(lines, fmt.Sprintf("Route: %s (%s).", strings.TrimSpace(e.Route.Route+" "+e.Route.Depth), e.Route.Reason))
	case event.Planned:
		lines = append(lines, "Plan:\n"+e.Text)
	case event.Spawned:
		lines = append(lines, fmt.Sprintf("  %s works in conversation %s", e.Child.Name, e.Child.ID))
	case event.GoalSet:
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("Goal %s, round %d. %s", e.Goal.Status, e.Goal.Round, e.Goal.Reason)))
	case event.TurnEnd:
		if e.Changes != nil && len(e.Changes.Files) > 0 {
			lines = append(lines, fmt.Sprintf("Files changed: %d.", len(e.Changes.Files)+e.Changes.More))
		}
	}
	return lines
}

func describeTotals(t event.Totals) string {
	return fmt.Sprintf("%d tokens in, %d out · %.0f%% cache hits · %s", t.Prompt, t.Completion, 100*t.HitRate(), describeCost(t))
}

func describeCost(t event.Totals) string {
	switch {
	case t.Unpriced == 0:
		return fmt.Sprintf("$%.4f", t.CostUSD)
	case t.Unpriced == t.Requests:
		return "cost unknown"
	}
	return fmt.Sprintf("$%.4f + unknown", t.CostUSD)
}
