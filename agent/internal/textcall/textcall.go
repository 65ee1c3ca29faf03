// Package textcall recovers tool calls that a model wrote into its text or its
// reasoning, in its own markup, because the server failed to parse them out,
// and likewise reasoning that was left in the text.
//
// Running a call that was only being talked about is worse than missing one,
// so anything quoted, cut short or malformed stays text.
package textcall

import (
	"crypto/rand"
	"slices"
	"strings"

	"reasonix/providers"
)

// Recover returns the calls that leaked into text, each with a fresh id and a
// JSON object for arguments, and the text without them. A block of calls counts
// only if all of them are offered. With no calls, rest is text unchanged.
func Recover(text string, offered []providers.ToolSchema) (rest string, calls []providers.ToolCall) {
	var kept strings.Builder
	copied := 0
	found, _ := blocks(text, offered)
	isTool := func(name string) bool {
		return slices.ContainsFunc(offered, func(tool providers.ToolSchema) bool { return tool.Name == name })
	}
	for _, b := range found {
		if slices.ContainsFunc(b.calls, func(c providers.ToolCall) bool { return !isTool(c.Name) }) {
			continue
		}
		kept.WriteString(text[copied:b.start])
		copied = b.end
		for _, call := range b.calls {
			call.ID = "call_" + rand.Text()
			calls = append(calls, call)
		}
	}
	if calls == nil {
		return text, nil
	}
	kept.WriteString(text[copied:])
	return strings.TrimSpace(kept.String()), calls
}

// CutBroken divides text where it begins a call in the open that it does not finish.
// If there is none, markup is empty.
func CutBroken(text string) (before, markup string) {
	if _, at := blocks(text, nil); at < len(text) {
		return strings.TrimSpace(text[:at]), text[at:]
	}
	return text, ""
}

// block is a stretch of markup that holds whole calls.
type block struct {
	start, end int
	calls      []providers.ToolCall
}

// blocks finds the markup that stands in the open. It gives up at the first
// broken block, after which it cannot tell arguments from prose; that also
// keeps the time linear. It returns where that block begins, or the text's length.
func blocks(text string, offered []providers.ToolSchema) (found []block, brokenAt int) {
	p := prose{text: text}
	// After markup that did not count, a call with no wrapper may be its remainder.
	passedOver := false
	for p.seekTag() {
		c := &cursor{text: text, at: p.at, tools: offered}
		read, wrapped := c.form()
		if read == nil || p.inCode() {
			_, isDSML := c.dsmlTag()
			passedOver = passedOver || isDSML || read != nil || c.opens("<tool_call>", "<function=")
			p.at++
			continue
		}
		calls := read(c)
		if c.failed && p.quoted() {
			break
		} else if c.failed {
			return found, p.at
		}
		if p.quoted() || p.closesQuote(c.at) {
			passedOver = true
		} else if wrapped || !passedOver {
			found = append(found, block{p.at, c.at, calls})
		}
		p.at = c.at
	}
	return found, len(text)
}

// form recognises the start of a block, and returns its reader and whether the
// markup wraps all its calls. It leaves the cursor where it was.
func (c *cursor) form() (read func(*cursor) []providers.ToolCall, wrapped bool) {
	probe := *c
	first, isDSML := probe.dsmlTag()
	switch {
	case isDSML && first.opens("invoke"):
		return (*cursor).dsmlBare, false
	case isDSML && first.wrapper() && !first.closing:
		if second, ok := probe.dsmlTag(); ok && second.opens("invoke") {
			return (*cursor).dsmlBlock, true
		}
	case isDSML:
	case c.opens(tokenCallsBegin, tokenCallBegin):
		return (*cursor).tokenBlock, true
	case c.opens(kimiSectionBegin, kimiCallBegin), c.opens(kimiCallBegin, "functions."):
		return (*cursor).kimiBlock, c.opens(kimiSectionBegin)
	case c.opens(mistralCalls, "[", "{"), c.opensNamed(mistralCalls, "[ARGS]"), c.opensNamed(mistralCalls, `{"`):
		return (*cursor).mistralBlock, true
	case c.opens(harmonyStart, harmonyChannel), c.opens(harmonyChannel):
		return (*cursor).harmonyCall, true
	case c.opensNamed("<|tool_call>call:", "{"):
		return (*cursor).unreadable, true
	// What looks like ordinary XML does not count inside a sentence, nor most of it inside a line.
	case strings.HasSuffix(c.text[:c.at], " ") && !c.startsLine():
	case c.opensNamed("<tool_call>", "<arg_key>"):
		return (*cursor).taggedCall, true
	case probe.takeWrapper("<") && probe.take("<invoke name="):
		return (*cursor).invokeBlock, true
	case !c.startsLine():
	case c.opens("<tool_call>", "{"), c.opens("<tool_call>", "<function="), c.opensNamed("<tool_call>", "</tool_call>"):
		return (*cursor).taggedCall, true
	case c.opensNamed("<function=", ">"):
		return (*cursor).bareCoderCall, false
	case c.opensNamed(`<invoke name="`, `">`):
		return (*cursor).invokeBlock, false
	}
	return nil, false
}

// opens reports whether some literals come next.
func (c *cursor) opens(literals ...string) bool {
	probe := *c
	return !slices.ContainsFunc(literals, func(literal string) bool { return !probe.take(literal) })
}

// opensNamed reports whether a name between two literals comes next.
func (c *cursor) opensNamed(before, after string) bool {
	probe := *c
	return probe.take(before) && probe.name() != "" && probe.take(after)
}
