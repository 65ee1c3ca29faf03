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

// The special tokens of Kimi, Mistral and gpt-oss.
const (
	kimiSectionBegin, kimiSectionEnd = "<|tool_calls_section_begin|>", "<|tool_calls_section_end|>"
	kimiCallBegin, kimiCallEnd       = "<|tool_call_begin|>", "<|tool_call_end|>"
	mistralCalls                     = "[TOOL_CALLS]"
	harmonyStart, harmonyChannel     = "<|start|>assistant", "<|channel|>commentary to="
)

// kimiBlock reads calls that are named like functions.bash:0.
func (c *cursor) kimiBlock() (calls []providers.ToolCall) {
	wrapped := c.take(kimiSectionBegin)
	for c.take(kimiCallBegin) {
		name, _, _ := strings.Cut(strings.TrimSpace(c.until("<|tool_call_argument_begin|>")), ":")
		calls = append(calls, providers.ToolCall{Name: strings.TrimPrefix(name, "functions."), Arguments: string(c.object())})
		c.require(c.take(kimiCallEnd))
	}
	c.require(c.take(kimiSectionEnd) || !wrapped)
	return calls
}

// mistralBlock reads NAME[ARGS]{…}, or the list of objects that older models write.
func (c *cursor) mistralBlock() (calls []providers.ToolCall) {
	c.take(mistralCalls)
	if !c.take("[") {
		name := c.name()
		c.take("[ARGS]")
		return []providers.ToolCall{{Name: name, Arguments: string(c.object())}}
	}
	for more := true; more; more = c.take(",") {
		calls = append(calls, c.jsonCall())
	}
	c.require(c.take("]"))
	return calls
}

// harmonyCall reads one whose closing token is often missing, since it stops the model.
func (c *cursor) harmonyCall() []providers.ToolCall {
	c.take(harmonyStart)
	c.take(harmonyChannel)
	c.take("functions.")
	name := c.name()
	c.until("<|message|>")
	args := c.object()
	c.take("<|call|>")
	return []providers.ToolCall{{Name: name, Arguments: string(args)}}
}

// unreadable is for Gemma's calls, whose values are no JSON. The model is asked again.
func (c *cursor) unreadable() []providers.ToolCall {
	c.require(false)
	return nil
}

// taggedCall reads a <tool_call> element, which holds JSON from Hermes and Qwen
// models, and more tags from Qwen's coder models and GLM.
func (c *cursor) taggedCall() []providers.ToolCall {
	c.take("<tool_call>")
	read := c.glmCall
	if probe := *c; probe.take("{") {
		read = c.jsonCall
	} else if c.take("<function=") {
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
