package catalog

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"reasonix/agent/log/event"
	"reasonix/agent/log/search"
	"reasonix/tools"
)

//go:embed history.md
var historyDescription string

// What reading around a hit shows: so many events on each side, cut to so many characters.
const (
	historyAround    = 3
	historyNeighbour = 1500
	historyHit       = 20000
)

type historyArguments struct {
	Query        string `json:"query"`
	Conversation string `json:"conversation"`
	Seq          int    `json:"seq"`
}

// HistoryTool lets the model of the conversation self search those of its workspace.
func (c *Catalog) HistoryTool(workspace, self string) tools.Tool {
	return tools.New(tools.Spec{
		Name: search.ToolName, Description: historyDescription, ReadOnly: true,
		Schema: `{"type":"object","properties":{"query":{"type":"string"},"conversation":{"type":"string"},"seq":{"type":"integer"}}}`,
	}, func(ctx context.Context, _ *tools.Call, args historyArguments) (string, error) {
		return c.history(ctx, c.In(workspace), self, args)
	})
}

func (c *Catalog) history(ctx context.Context, among []Summary, self string, args historyArguments) (string, error) {
	if args.Conversation == "" && args.Seq > 0 && args.Query == "" {
		args.Conversation = self
	}
	if args.Conversation != "" {
		among = slices.DeleteFunc(among, func(s Summary) bool { return s.ID != args.Conversation })
		if len(among) == 0 {
			return "", fmt.Errorf("this workspace has no conversation %q; search with query, and use the id of a hit", args.Conversation)
		}
		if args.Seq > 0 || args.Query == "" {
			return c.readAround(args.Conversation, args.Seq)
		}
	}
	if strings.TrimSpace(args.Query) == "" {
		return "", errors.New("query is missing; send a few keywords")
	}
	// A few conversations may each show more of themselves.
	q := search.Query{Text: args.Query, Limit: 8, Matches: max(2, 8/max(len(among), 1)), Width: 300}
	results, _, err := c.index.Search(ctx, searchable(among), q)
	if err != nil {
		return "", err
	}
	if len(results) == 0 {
		return "No matches in this workspace's conversations. Try other or fewer words.", nil
	}
	var text strings.Builder
	for _, result := range results {
		s := among[result.Index]
		when := time.UnixMilli(s.Updated).Format(time.DateOnly)
		if s.ID == self {
			when = "this one"
		}
		fmt.Fprintf(&text, "conversation %s (%s): %s\n", s.ID, when, s.Title)
		for _, match := range result.Matches {
			fmt.Fprintf(&text, "  seq %d %s: %s\n", match.Seq, match.Type, match.Snippet)
		}
	}
	return text.String(), nil
}

// readAround shows the event with the given number between its neighbours.
func (c *Catalog) readAround(id string, seq int) (string, error) {
	_, events, err := c.Read(id)
	if err != nil {
		return "", err
	}
	events = slices.DeleteFunc(event.Shown(events), func(e event.Event) bool { return search.Text(e) == "" })
	if len(events) == 0 {
		return "Nothing has been said in that conversation.", nil
	}
	at, _ := slices.BinarySearchFunc(events, seq, func(e event.Event, seq int) int { return e.Seq - seq })
	var text strings.Builder
	for _, e := range events[max(at-historyAround, 0):min(at+historyAround+1, len(events))] {
		limit := historyNeighbour
		if e.Seq == seq {
			limit = historyHit
		}
		fmt.Fprintf(&text, "seq %d %s:\n%s\n\n", e.Seq, e.Type(), tools.Clip(search.Text(e), limit, ""))
	}
	fmt.Fprintf(&text, "The last seq is %d.", events[len(events)-1].Seq)
	return text.String(), nil
}
