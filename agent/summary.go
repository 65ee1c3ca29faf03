package agent

import (
	"context"
	_ "embed"
	"slices"
	"strings"

	"reasonix/agent/internal/textcall"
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
	c := &event.Compaction{Stage: event.Summarise, Through: h.through(min(cut, len(shown))), Merged: h.summaryTokens() > int(summariesShare*float64(model.Window)) && model.Window > 0}

	req := h.requestOf(model, shown)
	req.NoCalls = true
	req.Messages = append(req.Messages, &providers.Message{Role: providers.RoleUser, Content: hostNote(summaryRequest(c.Merged, focus))})
	reply, err := a.Ask(ctx, model, req)
	if err != nil {
		return phrase.Errorf("the summary failed: %w", err)
	}
	if err := a.host.Bill(model.Account(event.ForSummary, reply)); err != nil {
		return err
	}
	// Some servers let a model call tools all the same, and the few words before a
	// call are no summary.
	summary, leaked := textcall.Recover(reply.Text, func(string) bool { return true })
	if reply.Text = strings.TrimSpace(summary); !reply.whole() || len(leaked)+len(reply.Calls) > 0 && len(reply.Text) < longestPreamble {
		return phrase.Errorf("the model's summary was empty or cut short")
	}
	if h.measure(c, reply.Text); c.After >= c.Before && cut < len(h.entries) {
		return phrase.Errorf("the model's summary was no shorter than the history")
	}
	return a.compact(c, reply.Text)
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
