package textcall

import (
	"encoding/json"
	"strings"

	"reasonix/providers"
)

// cursor reads markup. After a failure it reads nothing more, so callers check
// once, at the end.
type cursor struct {
	text   string
	at     int
	failed bool
	// tools are those on offer.
	tools []providers.ToolSchema
}

func (c *cursor) rest() string { return c.text[c.at:] }

func (c *cursor) peek(n int) string { return c.text[c.at:min(len(c.text), c.at+n)] }

func (c *cursor) require(ok bool) { c.failed = c.failed || !ok }

// skip passes any characters of a set, and reports whether there were some.
func (c *cursor) skip(set string) bool {
	before := c.at
	c.at = len(c.text) - len(strings.TrimLeft(c.rest(), set))
	return c.at > before
}

const spaces = " \t\r\n"

// take passes white space and a literal, or stays where it is.
func (c *cursor) take(literal string) bool {
	after, ok := strings.CutPrefix(strings.TrimLeft(c.rest(), spaces), literal)
	if !ok || c.failed {
		return false
	}
	c.at = len(c.text) - len(after)
	return true
}

// until returns the text before a literal and passes both.
func (c *cursor) until(literal string) string {
	before, _, found := strings.Cut(c.rest(), literal)
	if c.require(found); c.failed {
		return ""
	}
	c.at += len(before) + len(literal)
	return before
}

// object reads a JSON object, whose strings may hold anything, even markup.
func (c *cursor) object() json.RawMessage {
	var value json.RawMessage
	dec := json.NewDecoder(strings.NewReader(c.rest()))
	if c.require(dec.Decode(&value) == nil && value[0] == '{'); c.failed {
		return nil
	}
	c.at += int(dec.InputOffset())
	return value
}

// name reads a tool's name.
func (c *cursor) name() string {
	c.skip(spaces)
	start := c.at
	c.require(c.skip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"))
	return c.text[start:c.at]
}

// untyped reports whether an argument that was written as bare text may be JSON.
// It is not where the tool takes a string, such as the content of a JSON file.
func (c *cursor) untyped(tool, argument string) bool {
	var schema struct {
		Properties map[string]struct{ Type string }
	}
	for _, offered := range c.tools {
		if offered.Name == tool {
			json.Unmarshal(offered.Parameters, &schema)
		}
	}
	return schema.Properties[argument].Type != "string"
}

func (c *cursor) startsLine() bool {
	before := strings.TrimRight(c.text[:c.at], " ")
	return before == "" || strings.HasSuffix(before, "\n") || strings.HasSuffix(before, "</tool_call>") || strings.HasSuffix(before, "</function>")
}

// arguments builds a JSON object, in the order that the model wrote it.
type arguments struct{ strings.Builder }

// add takes a value as JSON if it may be and is, and else as a string.
func (a *arguments) add(name, value string, mayBeJSON bool) {
	if a.Len() > 0 {
		a.WriteByte(',')
	}
	if !mayBeJSON || !json.Valid([]byte(value)) {
		value = quote(value)
	}
	a.WriteString(quote(name) + ":" + strings.TrimSpace(value))
}

func (a *arguments) object() string { return "{" + a.String() + "}" }

// quote leaves <, > and & alone, because the model reads its calls again.
func quote(s string) string {
	var out strings.Builder
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	enc.Encode(s)
	return strings.TrimSpace(out.String())
}
