// Package textcall recovers tool calls that a model wrote into its text or its
// reasoning, in its own markup, because the server failed to parse them out.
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
// only if isTool accepts all of them. With no calls, rest is text unchanged.
func Recover(text string, isTool func(string) bool) (rest string, calls []providers.ToolCall) {
	var kept strings.Builder
	copied := 0
	found, _ := blocks(text)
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

// Broken reports whether text begins a call in the open and does not finish it.
func Broken(text string) bool {
	_, broken := blocks(text)
	return broken
}

// block is a stretch of markup that holds whole calls.
type block struct {
	start, end int
	calls      []providers.ToolCall
}

// blocks finds the markup that stands in the open. It gives up at the first
// broken block, after which it cannot tell arguments from prose; that also
// keeps the time linear.
func blocks(text string) (found []block, broken bool) {
	p := prose{text: text}
	// After markup that did not count, a call with no wrapper may be its remainder.
	passedOver := false
	for p.seekTag() {
		c := &cursor{text: text, at: p.at}
		read, wrapped := c.form()
		if read == nil || p.inCode() {
			_, isDSML := c.dsmlTag()
			passedOver = passedOver || isDSML
			p.at++
			continue
		}
		calls := read(c)
		if c.failed {
			return found, !p.quoted()
		}
		if p.quoted() || p.closesQuote(c.at) {
			passedOver = true
		} else if wrapped || !passedOver {
			found = append(found, block{p.at, c.at, calls})
		}
		p.at = c.at
	}
	return found, false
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
	case probe.take(tokenCallsBegin) && probe.take(tokenCallBegin):
		return (*cursor).tokenBlock, true
	case c.startsLine() && probe.take("<tool_call>") && (probe.take("{") || probe.take("<function=")):
		return (*cursor).taggedCall, true
	}
	return nil, false
}
