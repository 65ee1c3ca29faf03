package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"reasonix/agent/host"
	"reasonix/cmd/reasonix/internal/cmdline"
	"reasonix/cmd/reasonix/internal/compare"
	"reasonix/tools/disk/document"
)

func diffCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "diff A B", Short: "Compare two conversations, each an id or a file"}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = withHost(&host.Options{}, func(_ context.Context, h *host.Host, args []string) error {
		if len(args) != 2 {
			return cmdline.Usagef("give two conversations, each as an id or a file")
		}
		a, err := readSaved(h, args[0])
		if err != nil {
			return err
		}
		b, err := readSaved(h, args[1])
		if err != nil {
			return err
		}
		c := compare.Of(a, b)
		if *asJSON {
			printJSON(c)
			return nil
		}
		printTable("ll", [][]string{{"A", args[0]}, {"B", args[1]}})
		fmt.Println()
		printTable("lrrr", figureRows(c.A, c.B))
		fmt.Println()
		printParting(c.Parting)
		return nil
	})
	return cmd
}

func figureRows(a, b compare.Side) [][]string {
	count := func(name string, a, b int) []string {
		return []string{name, strconv.Itoa(a), strconv.Itoa(b), fmt.Sprintf("%+d", b-a)}
	}
	took := func(s compare.Side) string { return (time.Duration(s.Millis) * time.Millisecond).String() }
	costChange := "unknown"
	if a.Totals.Unpriced+b.Totals.Unpriced == 0 {
		costChange = fmt.Sprintf("%+.4f", b.Totals.CostUSD-a.Totals.CostUSD)
	}
	return [][]string{
		{"", "A", "B", "B - A"},
		{"Models", strings.Join(a.Models, ", "), strings.Join(b.Models, ", ")},
		count("Turns", a.Turns, b.Turns),
		count("Steps", a.Steps, b.Steps),
		count("Tool calls", a.Calls, b.Calls),
		count("Failed calls", a.FailedCalls, b.FailedCalls),
		count("Compactions", a.Compactions, b.Compactions),
		count("Tokens in", a.Totals.Prompt, b.Totals.Prompt),
		count("Tokens out", a.Totals.Completion, b.Totals.Completion),
		{"Cache hit rate", hitRate(a.Totals), hitRate(b.Totals), fmt.Sprintf("%+.1f", 100*(b.HitRate-a.HitRate))},
		{"Cost", costCell(a.Totals), costCell(b.Totals), costChange},
		{"Time", took(a), took(b), fmt.Sprintf("%+.3fs", float64(b.Millis-a.Millis)/1000)},
	}
}

func printParting(p *compare.Parting) {
	if p == nil {
		fmt.Println("They never part: the messages, replies and calls are the same.")
		return
	}
	at, from := p.A, 0
	if at == nil {
		at = p.B
	} else if p.B != nil {
		// Long texts are shown from shortly before their first difference.
		a, b := []rune(p.A.Text), []rune(p.B.Text)
		for from+60 < min(len(a), len(b)) && string(a[from:from+60]) == string(b[from:from+60]) {
			from += 20
		}
	}
	where := fmt.Sprintf("step %d", at.Step)
	if at.Kind == "user" {
		where = "a message"
	}
	fmt.Printf("They part in turn %d, at %s:\n", at.Turn, where)
	printTable("lll", [][]string{moveRow("A", p.A, from), moveRow("B", p.B, from)})
}

func moveRow(side string, m *compare.Move, from int) []string {
	if m == nil {
		return []string{side, "ends"}
	}
	text := document.Clip(string([]rune(m.Text)[from:]), 200)
	if from > 0 {
		text = "…" + text
	}
	return []string{side, m.Kind, text}
}
