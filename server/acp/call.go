package acp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/markdown"

	protocol "github.com/coder/acp-go-sdk"

	"reasonix/agent/conversation"
	"reasonix/agent/i18n"
	"reasonix/agent/log/event"
	"reasonix/agent/log/transcript"
)

// liveOutput is how much of a running call's output each update repeats.
const liveOutput = 4000

func kindOf(tool string) protocol.ToolKind {
	switch tool {
	case "read_file", "ls", "job_output":
		return protocol.ToolKindRead
	case "write_file", "edit_file":
		return protocol.ToolKindEdit
	case "grep", "glob", "history", "lsp":
		return protocol.ToolKindSearch
	case "bash", "job_stop":
		return protocol.ToolKindExecute
	case "web_fetch", "web_search", "browser":
		return protocol.ToolKindFetch
	case "todo_write", "task", "fleet":
		return protocol.ToolKindThink
	case "exit_plan_mode":
		return protocol.ToolKindSwitchMode
	}
	return protocol.ToolKindOther
}

func title(c *transcript.Call) string {
	line := c.Line(i18n.English)
	return cmp.Or(strings.TrimSpace(line.Verb+" "+transcript.FirstLine(line.Subject)), c.Name)
}

func (s *session) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.state.Dir, path)
}

func (s *session) announce(use *transcript.Call) {
	kind := kindOf(use.Name)
	details := []protocol.ToolCallStartOpt{protocol.WithStartKind(kind), protocol.WithStartStatus(protocol.ToolCallStatusPending)}
	var arguments struct{ Path string }
	if json.Unmarshal([]byte(use.Arguments), &arguments) == nil && arguments.Path != "" && kind != protocol.ToolKindOther {
		details = append(details, protocol.WithStartLocations([]protocol.ToolCallLocation{{Path: s.absolute(arguments.Path)}}))
	}
	if json.Valid([]byte(use.Arguments)) {
		details = append(details, protocol.WithStartRawInput(json.RawMessage(use.Arguments)))
	}
	s.send(protocol.StartToolCall(protocol.ToolCallId(use.ID), title(use), details...))
}

func (s *session) markRunning(state conversation.State) {
	for _, running := range state.Running {
		waits := slices.ContainsFunc(state.Pending, func(card event.Card) bool { return card.Call == running.ID })
		if c := s.transcript.Call(running.ID); c != nil && c.Result == nil && !s.running[c] && !waits {
			s.running[c] = true
			s.send(protocol.UpdateToolCall(protocol.ToolCallId(c.ID), protocol.WithUpdateStatus(protocol.ToolCallStatusInProgress)))
		}
	}
}

func (s *session) progress(e event.Progress) {
	if c := s.transcript.Call(e.Call); c != nil && c.Result == nil {
		output := strings.ToValidUTF8(c.Output[max(0, len(c.Output)-liveOutput):], "")
		s.send(protocol.UpdateToolCall(protocol.ToolCallId(e.Call), protocol.WithUpdateContent([]protocol.ToolCallContent{verbatim(output)})))
	}
}

func (s *session) result(e event.ToolResult) {
	c := s.transcript.Call(e.Call)
	if c == nil {
		return
	}
	delete(s.running, c)
	detail, status := c.Detail(), protocol.ToolCallStatusCompleted
	if c.Failed() {
		status = protocol.ToolCallStatusFailed
	}
	details := []protocol.ToolCallUpdateOpt{protocol.WithUpdateStatus(status), protocol.WithUpdateTitle(title(c))}
	content, locations := changes(s.absolute(detail.Path), detail.Diff)
	if e.Failed || len(content) == 0 {
		content = []protocol.ToolCallContent{verbatim(e.Text)}
	} else {
		details = append(details, protocol.WithUpdateLocations(locations))
	}
	for _, attachment := range e.Attachments {
		content = append(content, protocol.ToolContent(s.attachment(attachment)))
	}
	s.send(protocol.UpdateToolCall(protocol.ToolCallId(e.Call), append(details, protocol.WithUpdateContent(content))...))
	if detail.Todos != nil {
		entries := []protocol.PlanEntry{}
		for _, todo := range detail.Todos {
			entries = append(entries, protocol.PlanEntry{Content: todo.Content, Status: protocol.PlanEntryStatus(todo.Status), Priority: protocol.PlanEntryPriorityMedium})
		}
		s.send(protocol.UpdatePlan(entries...))
	}
}

// verbatim keeps text from being read as the Markdown that editors take it for.
func verbatim(text string) protocol.ToolCallContent {
	return protocol.ToolContent(protocol.TextBlock(markdown.Fenced("", text)))
}

// changes turns each hunk of a unified diff into the text before and after, and the
// line where it starts.
func changes(path, unified string) (content []protocol.ToolCallContent, locations []protocol.ToolCallLocation) {
	header, hunks, _ := strings.Cut("\n"+unified, "\n@@ ")
	if hunks == "" {
		return nil, nil
	}
	for hunk := range strings.SplitSeq(hunks, "\n@@ ") {
		ranges, body, _ := strings.Cut(hunk, "\n")
		var line int64
		// Without a number the editor goes to the top of the file.
		_, _ = fmt.Sscanf(ranges[strings.IndexByte(ranges, '+')+1:], "%d", &line)
		change := protocol.ToolDiffContent(path, side(body, '+'), side(body, '-'))
		if strings.Contains(header, "--- /dev/null") {
			change.Diff.OldText = nil
		}
		content, locations = append(content, change), append(locations, protocol.ToolCallLocation{Path: path, Line: new(max(line, 1))})
	}
	return content, locations
}

// side joins a hunk's unchanged lines with those that have one sign.
func side(hunk string, sign byte) string {
	var lines []string
	kept := false
	for line := range strings.Lines(strings.TrimSuffix(hunk, "\n") + "\n") {
		if kept && strings.HasPrefix(line, `\ No newline`) {
			lines[len(lines)-1] = strings.TrimSuffix(lines[len(lines)-1], "\n")
		}
		if kept = line[0] == ' ' || line[0] == sign; kept {
			lines = append(lines, line[1:])
		}
	}
	return strings.Join(lines, "")
}
