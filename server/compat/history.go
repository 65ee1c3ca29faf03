package compat

import (
	"net/http"
	"strconv"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/server/internal/reply"
)

type message struct {
	ID         string               `json:"messageId"`
	Role       providers.Role       `json:"role"`
	Content    string               `json:"content"`
	Reasoning  string               `json:"reasoning,omitempty"`
	ToolCalls  []providers.ToolCall `json:"toolCalls,omitempty"`
	ToolCallID string               `json:"toolCallId,omitempty"`
	ToolName   string               `json:"toolName,omitempty"`
}

func getHistory(w http.ResponseWriter, _ *http.Request, c *conversation.Conversation) error {
	history := []message{}
	for _, e := range event.Shown(c.Events()) {
		m := message{ID: strconv.Itoa(e.Seq)}
		switch p := e.Payload.(type) {
		case event.User:
			m.Role, m.Content = providers.RoleUser, p.Text
		case event.Assistant:
			m.Role, m.Content, m.Reasoning, m.ToolCalls = providers.RoleAssistant, p.Text, p.Reasoning, p.Calls
		case event.ToolResult:
			m.Role, m.Content, m.ToolCallID, m.ToolName = providers.RoleTool, p.Text, p.Call, p.Tool
		default:
			continue
		}
		history = append(history, m)
	}
	return reply.OK(w, history, nil)
}
