package textcall

import (
	"encoding/json"
	"strings"

	"reasonix/providers"
)

// The special tokens of DeepSeek R1, V3 and V3.1.
const (
	tokenCallsBegin = "<｜tool▁calls▁begin｜>"
	tokenCallBegin  = "<｜tool▁call▁begin｜>"
	tokenSeparator  = "<｜tool▁sep｜>"
	tokenCallEnd    = "<｜tool▁call▁end｜>"
	tokenCallsEnd   = "<｜tool▁calls▁end｜>"
)

// tokenBlock reads calls between special tokens. Before V3.1 the name follows
// the separator and the arguments are fenced.
func (c *cursor) tokenBlock() (calls []providers.ToolCall) {
	c.take(tokenCallsBegin)
	for c.take(tokenCallBegin) {
		name := c.until(tokenSeparator)
		if name == "function" {
			name = c.until("\n")
		}
		fenced := c.take("```json")
		args := c.object()
		c.require((!fenced || c.take("```")) && c.take(tokenCallEnd))
		calls = append(calls, providers.ToolCall{Name: strings.TrimSpace(name), Arguments: string(args)})
	}
	c.require(c.take(tokenCallsEnd))
	return calls
}

// taggedCall reads a <tool_call> element, which holds JSON from Hermes and Qwen
// models, and more tags from Qwen's coder models.
func (c *cursor) taggedCall() []providers.ToolCall {
	c.take("<tool_call>")
	read := c.jsonCall
	if c.take("<function=") {
		read = c.coderCall
	}
	call := read()
	c.require(c.take("</tool_call>"))
	return []providers.ToolCall{call}
}

func (c *cursor) jsonCall() providers.ToolCall {
	var call struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	}
	c.require(json.Unmarshal(c.object(), &call) == nil)
	args := string(call.Arguments)
	json.Unmarshal(call.Arguments, &args) // some wrap the object in a string
	c.require(strings.HasPrefix(args, "{") && json.Valid([]byte(args)))
	return providers.ToolCall{Name: call.Name, Arguments: args}
}

// coderCall reads values that carry no type. One line of JSON is taken as JSON;
// where that is wrong, the tool refuses the type and the model tries again.
func (c *cursor) coderCall() providers.ToolCall {
	name := c.until(">")
	var args arguments
	for c.take("<parameter=") {
		key := c.until(">")
		value := strings.TrimSuffix(strings.TrimPrefix(c.until("</parameter>"), "\n"), "\n")
		c.require(!strings.Contains(value, "\n<parameter="))
		args.add(key, value, !strings.Contains(value, "\n") && !strings.HasPrefix(value, `"`) && value != "null")
	}
	c.require(c.take("</function>"))
	return providers.ToolCall{Name: name, Arguments: args.object()}
}
