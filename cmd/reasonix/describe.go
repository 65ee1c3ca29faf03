package main

import (
	"fmt"
	"strings"

	"reasonix/agent/log/event"
	"reasonix/agent/log/export"
	"reasonix/tools/disk/document"
)

// describeEvent puts what the agent did into lines for a terminal. Most events need none.
func describeEvent(e event.Event) []string {
	var lines []string
	switch p := e.Payload.(type) {
	case event.Assistant:
		if p.Text != "" {
			lines = append(lines, strings.TrimSpace(p.Text))
		}
		for _, call := range p.Calls {
			lines = append(lines, "> "+export.DescribeCall(call))
		}
	case event.ToolResult:
		switch d := p.Detail; {
		case p.Failed:
			lines = append(lines, "  "+p.Tool+" failed: "+document.Clip(document.OneLine(p.Text[max(0, strings.LastIndex(p.Text, "Error: ")):]), 200))
		case d != nil && d.ExitCode != nil && *d.ExitCode != 0:
			lines = append(lines, fmt.Sprintf("  exit %d", *d.ExitCode))
		case d != nil && d.Diff != "":
			lines = append(lines, fmt.Sprintf("  %s +%d -%d", d.Path, d.Added, d.Removed))
		}
	case event.Notice:
		lines = append(lines, p.Text)
	case event.Compacted:
		lines = append(lines, fmt.Sprintf("Compacted (%s): about %d tokens to %d.", p.Compaction.Stage, p.Compaction.Before, p.Compaction.After))
	case event.Routed:
		lines = append(lines, fmt.Sprintf("Route: %s (%s).", strings.TrimSpace(p.Route.Route+" "+p.Route.Depth), p.Route.Reason))
	case event.Planned:
		lines = append(lines, "Plan:\n"+p.Text)
	case event.Spawned:
		lines = append(lines, fmt.Sprintf("  %s works in conversation %s", p.Child.Name, p.Child.ID))
	case event.GoalSet:
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("Goal %s, round %d. %s", p.Goal.Status, p.Goal.Round, p.Goal.Reason)))
	case event.TurnEnd:
		if p.Changes != nil && len(p.Changes.Files) > 0 {
			lines = append(lines, fmt.Sprintf("Files changed: %d.", len(p.Changes.Files)+p.Changes.More))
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
