package textcall

import (
	"strings"

	"reasonix/providers"
)

// tag is one of DSML, the markup of DeepSeek V3.2 and later:
//
//	<｜DSML｜tool_calls>
//	<｜DSML｜invoke name="bash">
//	<｜DSML｜parameter name="command" string="true">ls</｜DSML｜parameter>
//	</｜DSML｜invoke>
//	</｜DSML｜tool_calls>
//
// The bars come single or doubled, in three shapes, with or without spaces.
type tag struct {
	element        string
	closing, empty bool
	name, isString string // its attributes
}

func (t tag) opens(element string) bool { return t.element == element && !t.closing }

func (t tag) closes(element string) bool { return t.element == element && t.closing }

func (t tag) wrapper() bool {
	return t.element == "tool_calls" || t.element == "function_calls" || t.element == "calls" || t.element == "toolcalls"
}

// maxTag bounds the work that a '<' can cause.
const maxTag = 512

// dsmlTag passes white space and a tag, or stays where it is.
func (c *cursor) dsmlTag() (t tag, ok bool) {
	start := *c
	if !start.take("<") {
		return t, false
	}
	in := &cursor{text: start.peek(maxTag)}
	t.closing = in.take("/")
	const bars = "｜|‖ "
	if !in.skip(bars) || !in.take("DSML") || !in.skip(bars+"\r\n") {
		return t, false
	}
	t.element = in.word()
	for !in.failed && !in.take(">") {
		if t.empty = in.take("/>"); t.empty {
			break
		}
		key := in.word()
		in.require(in.take("="))
		switch value := in.attribute(); key {
		case "name":
			t.name = value
		case "string":
			t.isString = value
		}
	}
	if !in.failed {
		c.at = start.at + in.at
	}
	return t, !in.failed
}

func (c *cursor) word() string {
	c.skip(spaces)
	start := c.at
	c.require(c.skip("abcdefghijklmnopqrstuvwxyz_"))
	return c.text[start:c.at]
}

func (c *cursor) attribute() string {
	if c.take("'") {
		return c.until("'")
	}
	c.require(c.take(`"`))
	return c.until(`"`)
}

func (c *cursor) nextTag() tag {
	t, ok := c.dsmlTag()
	c.require(ok)
	return t
}

func (c *cursor) dsmlBlock() (calls []providers.ToolCall) {
	c.nextTag()
	for t := c.nextTag(); !c.failed && !(t.wrapper() && t.closing); t = c.nextTag() {
		calls = append(calls, c.invoke(t))
	}
	return calls
}

// dsmlBare reads calls whose opening wrapper the server has swallowed.
func (c *cursor) dsmlBare() (calls []providers.ToolCall) {
	for {
		before := c.at
		t, ok := c.dsmlTag()
		if ok && t.opens("invoke") {
			calls = append(calls, c.invoke(t))
			continue
		}
		if !t.wrapper() || !t.closing {
			c.at = before
		}
		return calls
	}
}

func (c *cursor) invoke(open tag) providers.ToolCall {
	c.require(open.opens("invoke") && open.name != "")
	if probe := *c; !open.empty && probe.take("{") {
		whole := c.object()
		c.require(c.nextTag().closes("invoke"))
		return providers.ToolCall{Name: open.name, Arguments: string(whole)}
	}
	var args arguments
	for !open.empty && !c.failed {
		t := c.nextTag()
		if t.closes("invoke") {
			break
		}
		c.require(t.opens("parameter") && t.name != "")
		args.add(t.name, c.value(), t.isString == "false")
	}
	return providers.ToolCall{Name: open.name, Arguments: args.object()}
}

// value reads up to the next tag, which must close the parameter.
func (c *cursor) value() string {
	start := c.at
	for !c.failed {
		i := strings.IndexByte(c.rest(), '<')
		if c.require(i >= 0); c.failed {
			break
		}
		end := c.at + i
		c.at = end
		if t, ok := c.dsmlTag(); ok {
			c.require(t.closes("parameter"))
			return c.text[start:end]
		}
		c.at++
	}
	return ""
}
