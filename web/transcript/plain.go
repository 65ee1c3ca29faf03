package transcript

import (
	"context"
	"strings"

	"reasonix/agent/log/event"
	"reasonix/providers"
)

// Words is a call's line as plain text, so that terminals and editors say what the
// page says. A command has no Verb.
type Words struct {
	Verb, Subject, Outcome string
	Failed                 bool
}

// CallWords words a call. Its result is nil while it runs.
func CallWords(ctx context.Context, use providers.ToolCall, result *event.ToolResult, denied bool) Words {
	c := &call{ToolCall: use, result: result}
	if denied {
		c.decision = event.Deny
	}
	w := c.wording(ctx)
	return Words{c.verb(w), firstLine(w.subject), c.outcome(ctx), c.failed()}
}

// MarkerWords words a compaction, a route or the answer to a card as plain text.
func MarkerWords(ctx context.Context, payload event.Payload) string {
	switch p := payload.(type) {
	case event.Compacted:
		return compaction(ctx, p)
	case event.Routed:
		return route(ctx, p)
	case event.Decided:
		return strings.TrimSuffix(decision(ctx, p)+": "+asked(p), ": ")
	}
	return ""
}
