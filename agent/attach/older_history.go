package attach

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/providers"
	"reasonix/providers/phrase"
	"reasonix/tools"
)

// olderMessage is an entry of /history.
type olderMessage struct {
	MessageID, Content, Reasoning string
	Role                          providers.Role
	ToolCalls                     []providers.ToolCall
	ToolCallID, ToolName          string
}

// forModel reports whether the server added the message, and no person.
func (m olderMessage) forModel() bool {
	switch m.Role {
	case providers.RoleUser:
		return strings.HasPrefix(m.Content, "<session-context")
	case providers.RoleTool:
		return strings.HasPrefix(m.ToolName, "__reasonix")
	}
	return m.Role != providers.RoleAssistant
}

// storedPage is a page of /session-history/page, oldest first.
type storedPage struct {
	Status, NextCursor string
	HasMore            bool
	Messages           []struct {
		MessageID, Preview string
		Role               providers.Role
		// Inline is missing for a long message.
		Inline *struct {
			Content, Name string
			Reasoning     string               `json:"reasoning_content"`
			ToolCalls     []providers.ToolCall `json:"tool_calls"`
			ToolCallID    string               `json:"tool_call_id"`
		}
	}
}

// stored reads a conversation that is not the open one, without disturbing that.
func (o older) stored(ctx context.Context, id string) (messages []olderMessage, err error) {
	const maxRequests = 200
	cursor, size := "", 0
	for range maxRequests {
		page, err := get[storedPage](ctx, o.greeting, "/session-history/page?limit=200&sessionId="+url.QueryEscape(id)+"&cursor="+url.QueryEscape(cursor))
		if err != nil {
			return nil, err
		}
		if page.Status == "preparing" {
			time.Sleep(100 * time.Millisecond)
			continue
		}
		var earlier []olderMessage
		for _, entry := range page.Messages {
			m := olderMessage{MessageID: entry.MessageID, Role: entry.Role, Content: entry.Preview + " …"}
			if in := entry.Inline; in != nil {
				m.Content, m.Reasoning, m.ToolCalls, m.ToolCallID, m.ToolName = in.Content, in.Reasoning, in.ToolCalls, in.ToolCallID, in.Name
			}
			earlier, size = append(earlier, m), size+m.size()+eventSize
		}
		if messages, cursor = append(earlier, messages...), page.NextCursor; size > maxAnswer {
			break
		} else if !page.HasMore {
			return messages, nil
		}
	}
	return nil, o.fail(refusal.TooLarge, phrase.New("this conversation is too large to show here; open the server's own page"))
}

func (m olderMessage) size() int {
	size := len(m.MessageID) + len(m.Content) + len(m.Reasoning) + len(m.ToolCallID) + len(m.ToolName)
	for _, call := range m.ToolCalls {
		size += len(call.ID) + len(call.Name) + len(call.Arguments) + eventSize
	}
	return size
}

// past turns a growing history into events, each message once.
type past struct {
	// keys identify the messages so far.
	keys []string
	// opener is the key of the latest message from a person.
	opener string
	// inTurn is set from a turn's first message until its end.
	inTurn bool
	// unanswered are the calls without a result.
	unanswered []providers.ToolCall
	// calls holds what the stream said of this turn's calls, which the history lacks.
	calls map[string]olderTool
}

func (p *past) has(messageID string) bool {
	return messageID != "" && slices.Contains(p.keys[max(0, len(p.keys)-50):], messageID)
}

func (p *past) extend(m *Mirror, history []olderMessage) error {
	history = slices.DeleteFunc(history, olderMessage.forModel)
	if len(history) < len(p.keys) {
		return errDiverged
	}
	for i, message := range history {
		key := cmp.Or(message.MessageID, string(message.Role))
		if i < len(p.keys) && p.keys[i] != key {
			return errDiverged
		} else if i < len(p.keys) {
			continue
		}
		if message.Role == providers.RoleUser {
			if err := p.endTurn(m, event.Done, ""); err != nil {
				return err
			}
			p.opener = key
		}
		p.keys, p.inTurn = append(p.keys, key), true
		if err := m.add(p.eventOf(message), message.size()); err != nil {
			return err
		}
	}
	return nil
}

func (p *past) eventOf(m olderMessage) event.Payload {
	switch m.Role {
	case providers.RoleUser:
		return event.User{Text: m.Content}
	case providers.RoleAssistant:
		p.unanswered = slices.Clone(m.ToolCalls)
		return event.Assistant{Text: m.Content, Reasoning: m.Reasoning, Calls: m.ToolCalls}
	}
	if m.ToolCallID == "" && len(p.unanswered) > 0 {
		m.ToolCallID = p.unanswered[0].ID
	}
	p.unanswered = slices.DeleteFunc(p.unanswered, func(call providers.ToolCall) bool { return call.ID == m.ToolCallID })
	seen := p.calls[m.ToolCallID]
	e := event.ToolResult{Call: m.ToolCallID, Tool: m.ToolName, Text: m.Content, Millis: seen.DurationMs}
	if e.Failed = seen.Err != "" || strings.HasPrefix(m.Content, "error:") || strings.HasPrefix(m.Content, "blocked:"); !e.Failed && seen.Diff != "" {
		e.Detail = &tools.Detail{Diff: seen.Diff, Added: seen.Added, Removed: seen.Removed}
	}
	return e
}

// endTurn closes the turn under way. A failure is shown even if it left no message.
func (p *past) endTurn(m *Mirror, outcome event.Outcome, cause string) error {
	if !p.inTurn && outcome != event.Failed {
		return nil
	}
	for _, call := range p.unanswered {
		if err := m.add(event.ToolResult{Call: call.ID, Tool: call.Name, Failed: true}, 0); err != nil {
			return err
		}
	}
	p.inTurn, p.unanswered, p.calls = false, nil, nil
	return m.add(event.TurnEnd{Outcome: outcome, Text: cause}, len(cause))
}

// note keeps, within bounds, what a frame says of a call.
func (p *past) note(tool *olderTool) {
	if p.calls == nil {
		p.calls = map[string]olderTool{}
	}
	if tool != nil && len(p.calls) < 1000 && len(tool.Diff)+len(tool.ID) < 100<<10 {
		seen := p.calls[tool.ID]
		if tool.Diff != "" {
			seen.Diff, seen.Added, seen.Removed = tool.Diff, tool.Added, tool.Removed
		}
		seen.Err, seen.DurationMs = clip(tool.Err, 100), tool.DurationMs
		p.calls[tool.ID] = seen
	}
}
