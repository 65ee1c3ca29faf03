package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"reasonix/agent/host"
	"reasonix/agent/i18n"
	"reasonix/agent/log/event"
	"reasonix/agent/log/transcript"
	"reasonix/cmd/reasonix/internal/cmdline"
)

// longestPause keeps a paced replay from sitting through someone's lunch.
const longestPause = 3 * time.Second

// player prints a conversation.
type player struct {
	// figures adds what each request cost, and full the reasoning and whole results.
	figures, full bool
	speed         float64
}

func replayCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "replay [ID|FILE]", Short: "Show a saved conversation step by step, without a model"}
	flags := cmd.Flags()
	p := player{figures: true}
	flags.BoolVar(&p.full, "full", false, "also show reasoning, arguments and results")
	flags.Float64Var(&p.speed, "speed", 0, "keep the original pace, sped up by this `factor`")
	cmd.RunE = withHost(&host.Options{}, func(ctx context.Context, h *host.Host, args []string) error {
		switch {
		case len(args) > 1:
			return cmdline.Usagef("give one conversation; `reasonix diff A B` compares two")
		case !(p.speed >= 0):
			return cmdline.Usagef("--speed cannot be negative")
		case len(args) == 0:
			latest, err := h.Catalog.Latest(h.Dir)
			if err != nil {
				return fmt.Errorf("%s has no conversation; give an id from `reasonix session list`, or a file", h.Dir)
			}
			args = []string{latest}
		}
		events, err := readSaved(h, args[0])
		if err != nil {
			return err
		}
		return p.play(ctx, events)
	})
	return cmd
}

func (p player) play(ctx context.Context, events []event.Event) error {
	var totals event.Totals
	var last int64
	for _, e := range event.Shown(events) {
		if billed, ok := e.Payload.(event.Billed); ok {
			totals.Add(billed.Request)
		}
		lines := p.describe(e)
		if len(lines) == 0 {
			continue
		}
		if p.speed > 0 && last > 0 {
			select {
			case <-time.After(time.Duration(min(float64(e.Time-last)*float64(time.Millisecond)/p.speed, float64(longestPause)))):
			case <-ctx.Done():
			}
		}
		if last = e.Time; ctx.Err() != nil {
			return ctx.Err()
		}
		fmt.Println(printable(strings.Join(lines, "\n")))
	}
	if p.figures {
		fmt.Printf("\nIn all: requests %d · %s\n", totals.Requests, describeTotals(totals))
	}
	return nil
}

// describe adds to what a run shows of an event the things that its user knew.
func (p player) describe(e event.Event) []string {
	lines := describeEvent(e)
	switch e := e.Payload.(type) {
	case event.User:
		lines = []string{"", "You: " + e.Text}
		for _, attachment := range e.Attachments {
			lines = append(lines, "  attached "+attachment.Name)
		}
		lines = append(lines, "")
	case event.Assistant:
		if !p.full {
			break
		}
		if e.Reasoning != "" {
			lines = append([]string{margin("~", e.Reasoning)}, lines...)
		}
		for _, call := range e.Calls {
			lines = append(lines, margin(">", call.Arguments))
		}
	case event.ToolResult:
		if p.full {
			lines = append([]string{margin("|", e.Text)}, lines...)
		}
	case event.Compacted:
		if p.full && e.Summary != "" {
			lines = append([]string{margin("|", e.Summary)}, lines...)
		}
	case event.Billed:
		if p.figures {
			lines = []string{describeRequest(e.Request)}
		}
	case event.Decided:
		lines = []string{strings.TrimRight(fmt.Sprintf("  %s answered: %s %s", e.Card.Kind, e.Answer.Decision, e.Answer.Text), " ")}
	case event.Rewound:
		lines = []string{transcript.Rewind(i18n.English, e) + "."}
	case event.Undone:
		lines = []string{"A turn's changes were undone."}
	case event.Redone:
		lines = []string{"A turn's changes were made again."}
	case event.TurnEnd:
		if e.Outcome != event.Done {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("Turn %s. %s", e.Outcome, e.Text)))
		}
	}
	return lines
}

func describeRequest(r event.Request) string {
	var one event.Totals
	one.Add(r)
	line := fmt.Sprintf("  [%s · %s · %s", r.Purpose, r.Model, describeTotals(one))
	if r.Miss != nil && r.Miss.Cause != event.MissFirst {
		line += fmt.Sprintf(" · %d tokens missed the cache: %s", r.Miss.Tokens, r.Miss.Cause)
	}
	return line + "]"
}

func margin(mark, text string) string {
	lead := "  " + mark + " "
	return lead + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n"+lead)
}
