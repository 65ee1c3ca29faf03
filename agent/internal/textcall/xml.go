package textcall

import (
	"strings"

	"reasonix/providers"
)

// These forms give each argument as text without a type; see cursor.untyped.

// coderCall reads the form of Qwen's coder models, after its <function=.
func (c *cursor) coderCall() providers.ToolCall {
	name := c.until(">")
	var args arguments
	for c.take("<parameter=") {
		key := c.until(">")
		value := strings.TrimSuffix(strings.TrimPrefix(c.until("</parameter>"), "\n"), "\n")
		c.require(!strings.Contains(value, "\n<parameter="))
		args.add(key, value, c.untyped(name, key))
	}
	c.require(c.take("</function>"))
	return providers.ToolCall{Name: name, Arguments: args.object()}
}

// bareCoderCall reads one whose <tool_call> the model left out.
func (c *cursor) bareCoderCall() []providers.ToolCall {
	c.take("<function=")
	call := c.coderCall()
	c.take("</tool_call>")
	return []providers.ToolCall{call}
}

// glmCall reads GLM's form, after its <tool_call>:
//
//	bash<arg_key>command</arg_key><arg_value>ls</arg_value>
func (c *cursor) glmCall() providers.ToolCall {
	name := c.name()
	var args arguments
	for c.take("<arg_key>") {
		key := strings.TrimSpace(c.until("</arg_key>"))
		c.require(c.take("<arg_value>"))
		value := c.until("</arg_value>")
		c.require(!strings.Contains(value, "</arg_key>"))
		args.add(key, value, c.untyped(name, key))
	}
	return providers.ToolCall{Name: name, Arguments: args.object()}
}

// invokeWrappers are the elements that MiniMax's and Anthropic's models put around <invoke>.
var invokeWrappers = []string{"minimax:tool_call>", "function_calls>", "tool_call>"}

func (c *cursor) takeWrapper(start string) bool {
	for _, wrapper := range invokeWrappers {
		if c.take(start + wrapper) {
			return true
		}
	}
	return false
}

// invokeBlock reads calls in this form, whose wrapper the server may have swallowed:
//
//	<invoke name="bash"><parameter name="command">ls</parameter></invoke>
func (c *cursor) invokeBlock() (calls []providers.ToolCall) {
	wrapped := c.takeWrapper("<")
	for c.take("<invoke name=") {
		name := c.attribute()
		c.require(c.take(">"))
		var args arguments
		for c.take("<parameter name=") {
			key := c.attribute()
			c.until(">")
			value := c.until("</parameter>")
			c.require(!strings.Contains(value, "\n<parameter name="))
			args.add(key, value, c.untyped(name, key))
		}
		c.require(c.take("</invoke>"))
		calls = append(calls, providers.ToolCall{Name: name, Arguments: args.object()})
	}
	c.require(c.takeWrapper("</") || !wrapped)
	return calls
}
