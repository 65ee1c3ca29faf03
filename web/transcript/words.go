package transcript

import (
	"context"

	"reasonix/agent/log/event"
	"reasonix/providers"
)

// CallLine is how the transcript words a call, for other views to say the same.
type CallLine struct {
	Icon, Verb, Subject string
	Failed              bool
}

// LineOf words a call. Result is nil while it runs.
func LineOf(ctx context.Context, use providers.ToolCall, result *event.ToolResult) CallLine {
	c := &call{ToolCall: use, result: result}
	w := c.wording(ctx)
	if result == nil || c.failed() {
		return CallLine{w.icon, w.doing, w.subject, c.failed()}
	}
	return CallLine{w.icon, w.did, w.subject, false}
}

// WhyMissed explains a cache miss in a sentence.
func WhyMissed(ctx context.Context, miss *event.Miss) string { return missed{Miss: miss}.why(ctx) }
