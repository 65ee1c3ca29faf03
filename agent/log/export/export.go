// Package export writes a conversation as a file for people or programs to keep.
package export

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/agent/markdown"
	"reasonix/agent/refusal"
	"reasonix/providers"
	"reasonix/tools/disk/document"
)

// version is that of the JSON export.
const version = 1

// Write writes a conversation, even one that another process has, as "markdown", which is
// what the page shows, or as "json", which is every event.
func Write(w io.Writer, all *catalog.Catalog, id, format string) error {
	summary, events, err := all.Read(id)
	if err != nil {
		return err
	}
	switch format {
	case "json":
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(struct {
			Format       int             `json:"format"`
			Conversation catalog.Summary `json:"conversation"`
			Events       []event.Event   `json:"events"`
		}{version, summary, events})
	case "markdown", "md":
		_, err := io.WriteString(w, markdownOf(summary.Title, event.Shown(events)))
		return err
	}
	return refusal.Invalid.Errorf("the format %q is unknown; use markdown or json", format)
}

func markdownOf(title string, events []event.Event) string {
	blocks := []string{"# " + title}
	calls, speaker := map[string]providers.ToolCall{}, ""
	say := func(who string, text ...string) {
		if speaker != who {
			blocks, speaker = append(blocks, "## "+who), who
		}
		blocks = append(blocks, text...)
	}
	for _, e := range events {
		switch p := e.Payload.(type) {
		case event.User:
			say("You", p.Text)
			for _, attachment := range p.Attachments {
				say("You", "Attached: "+markdown.Code(attachment.Name))
			}
		case event.Assistant:
			for _, call := range p.Calls {
				calls[call.ID] = call
			}
			if p.Text != "" {
				say("Reasonix", p.Text)
			}
		case event.Ran:
			say("You", markdown.Fenced("sh", "!"+p.Command), markdown.Fenced("text", p.Text))
		case event.Planned:
			say("Reasonix", p.Text)
		case event.ToolResult:
			output := markdown.Fenced("text", p.Text)
			if p.Detail != nil && p.Detail.Diff != "" {
				output = markdown.Fenced("diff", p.Detail.Diff)
			}
			say("Reasonix", markdown.Code(DescribeCall(calls[p.Call])), output)
		case event.Rewound:
			if p.Clears() {
				blocks, speaker = append(blocks, "*The model's context was cleared here.*"), ""
			}
		case event.TurnEnd:
			if p.Outcome != event.Done {
				say("Reasonix", strings.TrimSpace(fmt.Sprintf("*Turn %s.* %s", p.Outcome, p.Text)))
			}
		}
	}
	return strings.Join(blocks, "\n\n") + "\n"
}

// DescribeCall names a call and what it is aimed at, on one line without control
// characters.
func DescribeCall(call providers.ToolCall) string {
	var args struct{ Command, Pattern, Path, URL, Query, Name, Question, Prompt string }
	// Arguments of the wrong type only leave the line shorter.
	_ = json.Unmarshal([]byte(call.Arguments), &args)
	for _, target := range []string{args.Command, args.Pattern, args.Path, args.URL, args.Query, args.Name, args.Question, args.Prompt} {
		if target != "" {
			return document.OneLine(call.Name + " " + document.Clip(target, 160))
		}
	}
	return document.OneLine(call.Name)
}
