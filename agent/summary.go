package agent

import (
	"context"
	_ "embed"
	"slices"
	"strings"

	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/providers/phrase"
)

//go:embed summary.md
var summaryPrompt string

const (
	// summaryRoom is the share of the window that a summary request may fill.
	summaryRoom = 0.95
	// summariesShare is how much of the window earlier summaries may take before a
	// new one replaces them.
	summariesShare = 0.15
	// longestPreamble is in bytes.
	longestPreamble = 400
)

// Compact summarises the whole history now, with attention to focus if given.
func (a *Agent) Compact(ctx context.Context, focus string) error {
	model, err := a.model()
	if err != nil {
		return err
	}
	h := a.history
	if !slices.ContainsFunc(h.entries, entry.isReply) {
		return a.log.Append(event.NewNotice(event.Info, "", phrase.New("There is nothing to compact yet.")))
	}
	return a.summarise(ctx, model, len(h.entries), focus)
}

// summarise replaces the work in the first cut entries with a summary. The
// request is the next step's own prompt with one more message, so it is almost
// all read from the cache.
func (a *Agent) summarise(ctx context.Context, model Model, cut int, focus string) error {
	h := a.history
	shown := h.entries
	// A history past the window is summarised from its start, a part at a time.
	if model.Window > 0 {
		shown = h.within(int(summaryRoom * float64(model.Window)))
	}
	if !slices.ContainsFunc(shown, entry.isReply) {
		return phrase.Errorf("no part of it is small enough to summarise")
	}
	c := h.plan(model.Window, event.Summarise, h.through(min(cut, len(shown))), 0)
	c.Merged = model.Window > 0 && h.summaryTokens() > int(summariesShare*float64(model.Window))
	summary, err := a.askForSummary(ctx, model, h.requestOf(model, shown), summaryRequest(c.Merged, focus))
	if err != nil {
		return err
	}
	if h.measure(c, summary); c.After >= c.Before && cut < len(h.entries) {
		return phrase.Errorf("the model's summary was no shorter than the history")
	}
	return a.compact(c, summary)
}

// askForSummary adds a message to a step's request, and changes nothing else. To forbid
// calls would miss the cache: DeepSeek then leaves the tools out of its prompt, and
// Anthropic keys its cache on the choice. So a model may call a tool instead, which
// does not run, and is then asked once more.
func (a *Agent) askForSummary(ctx context.Context, model Model, req providers.Request, question string) (string, error) {
	req.Purpose = string(event.ForSummary)
	for _, text := range []string{question, "Tools are switched off for this reply. Answer now, with the text of the summary alone."} {
		req.Messages = append(req.Messages, &providers.Message{Role: providers.RoleUser, Content: hostNote(text)})
		reply, err := a.Ask(ctx, model, req)
		if err != nil {
			return "", phrase.Errorf("the summary failed: %w", err)
		}
		if err := a.host.Bill(model.Account(event.ForSummary, reply)); err != nil {
			return "", err
		}
		// The few words before a call are no summary.
		if a.recoverLeaks(reply); (len(reply.Calls) > 0 || reply.garbled != "") && len(reply.Text) < longestPreamble {
			continue
		}
		if !reply.whole() {
			break
		}
		return strings.TrimSpace(reply.Text), nil
	}
	return "", phrase.Errorf("the model's summary was empty or cut short")
}

func summaryRequest(merged bool, focus string) string {
	text := summaryPrompt + "Earlier summaries stay, so do not repeat them."
	if merged {
		text = summaryPrompt + "The earlier summaries go too, so carry over what still matters in them."
	}
	if focus != "" {
		text += "\nThe user asks you to keep in particular: " + focus
	}
	return text
}

func (h *History) summaryTokens() int {
	size := 0
	for _, e := range h.entries {
		if e.summary {
			size += messageBytes(e.message)
		}
	}
	return h.toTokens(size)
}
