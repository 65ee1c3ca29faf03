package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/table"
)

// printTable prints rows in columns, each aligned as its l or r in align says.
func printTable(align string, rows [][]string) { fmt.Print(printable(table.Format(align, rows))) }

func hitRate(t event.Totals) string {
	if t.Prompt == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*t.HitRate())
}

func costCell(t event.Totals) string { return strings.TrimPrefix(describeCost(t), "cost ") }

func localTime(millis int64) string { return time.UnixMilli(millis).Format("2006-01-02 15:04") }

// printDocument gives a file or pipe the text as it is, and a terminal only text.
func printDocument(text string) error {
	if term.IsTerminal(int(os.Stdout.Fd())) {
		text = printable(text)
	}
	_, err := fmt.Print(text)
	return err
}
