package api

import (
	"net/http"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/server/internal/reply"
)

type message struct {
	Seq         int                `json:"seq"`
	Time        int64              `json:"ts"`
	Role        providers.Role     `json:"role"`
	Content     string             `json:"content"`
	Citations   []event.Citation   `json:"citations"`
	Attachments []event.Attachment `json:"attachments"`

	Reasoning string               `json:"reasoning,omitempty"`
	Calls     []providers.ToolCall `json:"calls,omitempty"`
	Partial   bool                 `json:"partial,omitempty"`

	Call   string `json:"call,omitempty"`
	Tool   string `json:"tool,omitempty"`
	Failed bool   `json:"failed,omitempty"`
}

func messages(w http.ResponseWriter, _ *http.Request, c *conversation.Conversation) error {
	var list []message
	for _, e := range event.Shown(c.Events()) {
		m := message{Seq: e.Seq, Time: e.Time, Citations: []event.Citation{}, Attachments: append([]event.Attachment{}, e.Attachments()...)}
		switch p := e.Payload.(type) {
		case event.User:
			m.Role, m.Content = providers.RoleUser, p.Text
		case event.Assistant:
			m.Role, m.Content, m.Citations = providers.RoleAssistant, p.Text, append(m.Citations, p.Citations...)
			m.Reasoning, m.Calls, m.Partial = p.Reasoning, p.Calls, p.Partial
		case event.ToolResult:
			m.Role, m.Content, m.Call, m.Tool, m.Failed = providers.RoleTool, p.Text, p.Call, p.Tool, p.Failed
		default:
			continue
		}
		list = append(list, m)
	}
	return reply.List(w, "messages", list)
}
