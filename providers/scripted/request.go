package scripted

import (
	"encoding/json"
	"net/http"
	"strings"

	"reasonix/providers"
)

// Request is one that the server received.
type Request struct {
	// Index is its place among the Requests, or among the Asides.
	Index  int
	Header http.Header
	Body   []byte

	Model       string
	Effort      string
	Temperature *float64
	MaxTokens   int
	Tools       []providers.ToolSchema
	// Messages begins with the system prompt, if there is one.
	Messages []Message

	// Tokens is the size of the prompt, and Cached the part that hit the cache.
	Tokens, Cached int
	// Extends is whether it begins, byte for byte, with the tools and messages of
	// the latest of Requests before it. The first one does.
	Extends bool

	aside bool
	// settings are all besides the parts that the cache is keyed on.
	settings string
	parts    []json.RawMessage // the tool list, then each message
}

// Message is one entry of a request.
type Message struct {
	Role      string
	Text      string
	Reasoning string
	// Images are data URLs.
	Images []string
	Calls  []providers.ToolCall
	CallID string
}

// Results returns the text of the tool results, in order.
func (r Request) Results() []string {
	var results []string
	for _, m := range r.Messages {
		if m.Role == "tool" {
			results = append(results, m.Text)
		}
	}
	return results
}

// Text joins the text of all messages.
func (r Request) Text() string {
	texts := make([]string, len(r.Messages))
	for i, m := range r.Messages {
		texts[i] = m.Text
	}
	return strings.Join(texts, "\n")
}

// Last is the message to be answered.
func (r Request) Last() Message { return r.Messages[len(r.Messages)-1] }

// ToolNames lists the tools on offer.
func (r Request) ToolNames() []string {
	names := make([]string, len(r.Tools))
	for i, tool := range r.Tools {
		names[i] = tool.Name
	}
	return names
}

func parseRequest(header http.Header, body []byte) (Request, error) {
	var sent struct {
		Model       string
		Effort      string          `json:"reasoning_effort"`
		Choice      json.RawMessage `json:"tool_choice"`
		Thinking    json.RawMessage
		MaxTokens   int `json:"max_tokens"`
		Temperature *float64
		Tools       json.RawMessage
		Messages    []json.RawMessage
	}
	if err := json.Unmarshal(body, &sent); err != nil {
		return Request{}, err
	}
	r := Request{Header: header, Body: body, Model: sent.Model, Effort: sent.Effort, Temperature: sent.Temperature, MaxTokens: sent.MaxTokens}
	r.settings = sent.Model + " " + sent.Effort + string(sent.Choice) + string(sent.Thinking)
	r.parts = append([]json.RawMessage{sent.Tools}, sent.Messages...)
	var tools []struct{ Function providers.ToolSchema }
	if err := json.Unmarshal(sent.Tools, &tools); err != nil && sent.Tools != nil {
		return r, err
	}
	for _, tool := range tools {
		r.Tools = append(r.Tools, tool.Function)
	}
	r.aside = len(tools) == 0 || header.Get(providers.PurposeHeader) != ""
	for _, raw := range sent.Messages {
		m, err := parseMessage(raw)
		if err != nil {
			return r, err
		}
		r.Messages = append(r.Messages, m)
	}
	return r, nil
}

func parseMessage(raw json.RawMessage) (Message, error) {
	var sent struct {
		Role      string
		Content   json.RawMessage
		Reasoning string `json:"reasoning_content"`
		CallID    string `json:"tool_call_id"`
		Calls     []struct {
			ID       string
			Function providers.ToolCall
		} `json:"tool_calls"`
	}
	if err := json.Unmarshal(raw, &sent); err != nil {
		return Message{}, err
	}
	m := Message{Role: sent.Role, Reasoning: sent.Reasoning, CallID: sent.CallID}
	for _, call := range sent.Calls {
		call.Function.ID = call.ID
		m.Calls = append(m.Calls, call.Function)
	}
	if json.Unmarshal(sent.Content, &m.Text) == nil {
		return m, nil
	}
	var parts []struct {
		Text  string
		Image struct{ URL string } `json:"image_url"`
	}
	err := json.Unmarshal(sent.Content, &parts)
	for _, part := range parts {
		if m.Text += part.Text; part.Image.URL != "" {
			m.Images = append(m.Images, part.Image.URL)
		}
	}
	return m, err
}
