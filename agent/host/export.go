package host

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/tools/disk/document"
)

// exportFormat is the version of the JSON export.
const exportFormat = 1

// Export writes a conversation, even one that another process has, as "markdown"
// or "json". Markdown is what the page shows; JSON is every event.
func (h *Host) Export(w io.Writer, id, format string) error {
	summary, events, err := h.Read(id)
	if err != nil {
		return err
	}
	switch format {
	case "json":
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(struct {
			Format       int           `json:"format"`
			Conversation Summary       `json:"conversation"`
			Events       []event.Event `json:"events"`
		}{exportFormat, summary, events})
	case "markdown", "md":
		_, err := io.WriteString(w, markdownOf(summary, event.Visible(events)))
		return err
	}
	return failf(ErrInvalid, "the format %q is unknown; use markdown or json", format)
}

func markdownOf(summary Summary, events []event.Event) string {
	blocks := []string{"# " + summary.Title}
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
				say("You", "Attached: "+codeSpan(attachment.Name))
			}
		case event.Assistant:
			for _, call := range p.Calls {
				calls[call.ID] = call
			}
			if p.Text != "" {
				say("Reasonix", p.Text)
			}
		case event.Planned:
			say("Reasonix", p.Text)
		case event.ToolResult:
			output := fenced("text", p.Text)
			if p.Detail != nil && p.Detail.Diff != "" {
				output = fenced("diff", p.Detail.Diff)
			}
			say("Reasonix", codeSpan(DescribeCall(calls[p.Call])), output)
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

// ticks returns a run of backticks longer than any in text.
func ticks(text string, least int) string {
	longest, run := least-1, 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return strings.Repeat("`", longest+1)
}

func fenced(language, text string) string {
	fence := ticks(text, 3)
	return fence + language + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}

func codeSpan(text string) string {
	text = document.OneLine(text)
	if fence := ticks(text, 1); len(fence) > 1 {
		return fence + " " + text + " " + fence
	}
	return "`" + text + "`"
}
