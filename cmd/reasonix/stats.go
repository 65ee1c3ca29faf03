package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"reasonix/agent/host"
	"reasonix/agent/log/usage"
	"reasonix/cmd/reasonix/internal/cmdline"
)

var statsPeriods = []string{"today", "week", "month", "all-time"}

func statsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "stats", Short: "Show tokens, cache hits and cost, by period, model and conversation"}
	flags := cmd.Flags()
	period := flags.String("period", "all-time", "the `period` to break down: today, week, month or all-time")
	top := flags.Int("top", 10, "list this `number` of the dearest conversations; 0 lists all")
	asJSON := flags.Bool("json", false, "print every period and the last 30 days as JSON")
	cmd.RunE = withHost(&host.Options{}, func(_ context.Context, h *host.Host, args []string) error {
		chosen := slices.Index(statsPeriods, *period)
		switch {
		case len(args) > 0:
			return cmdline.Usagef("stats takes only flags, not %q", args[0])
		case chosen < 0:
			return cmdline.Usagef("--period: %q is unknown; use today, week, month or all-time", *period)
		case *top < 0:
			return cmdline.Usagef("--top cannot be negative")
		}
		report, err := h.Ledger.Report(time.Now())
		if err != nil {
			return err
		}
		if n := report.Skipped.Newer; n > 0 {
			warn("lines of usage.jsonl that a newer Reasonix wrote: %d; update Reasonix to count them", n)
		}
		if n := report.Skipped.Unreadable; n > 0 {
			warn("lines of usage.jsonl that cannot be read and are not counted: %d", n)
		}
		if *asJSON {
			printJSON(report)
		} else {
			printStats(h, report.Periods, report.Periods[chosen], *top)
		}
		return nil
	})
	return cmd
}

func printStats(h *host.Host, periods []usage.Period, chosen usage.Period, top int) {
	if periods[len(periods)-1].Requests == 0 {
		fmt.Println("No request has been made yet.")
		return
	}
	var groups []usage.Group
	for _, period := range periods {
		groups = append(groups, usage.Group{Name: period.Name, Totals: period.Totals})
	}
	printUsage("PERIOD", groups, nil)
	if chosen.Requests == 0 {
		return
	}
	fmt.Println()
	printUsage("MODEL ("+chosen.Name+")", chosen.Models, nil)

	titles, shown := map[string]string{}, chosen.Sessions
	for _, s := range h.Catalog.List() {
		titles[s.ID] = s.Title
	}
	if top > 0 && top < len(shown) {
		shown = shown[:top]
	}
	fmt.Println()
	printUsage("CONVERSATION ("+chosen.Name+")", shown, titles)
	if more := len(chosen.Sessions) - len(shown); more > 0 {
		fmt.Printf("and %d more; --top 0 lists all\n", more)
	}
	fmt.Println("\nSAVED is what the cache saved. ON CLAUDE is what the same tokens would have cost there.")
}

func printUsage(heading string, groups []usage.Group, titles map[string]string) {
	rows := [][]string{{heading, "REQUESTS", "TOKENS IN", "OUT", "CACHE HITS", "COST", "SAVED", "ON CLAUDE"}}
	for _, g := range groups {
		saved := g.Totals.Totals
		saved.CostUSD = g.SavedUSD
		rows = append(rows, []string{
			g.Name, strconv.Itoa(g.Requests), strconv.Itoa(g.Prompt), strconv.Itoa(g.Completion), hitRate(g.Totals.Totals),
			costCell(g.Totals.Totals), costCell(saved), fmt.Sprintf("$%.4f", g.ClaudeUSD), titles[g.Name],
		})
	}
	printTable("lrrrrrrrl", rows)
}
