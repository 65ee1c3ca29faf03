package agent

import (
	"context"

	"reasonix/agent/log/event"
	"reasonix/providers/phrase"
)

// Each rewrite of the history costs a cache miss, so there are few and each is
// large. The sizes are shares of the window.
const (
	// recentShare is the newest part of the history, which is left whole.
	recentShare = 0.12
	// A snip must free this share of the snip ratio, or it waits until it can.
	snipGain = 0.4
	// A prune must end this far below the compact ratio, and a summary must
	// replace at least this much.
	compactGain = 0.1
	// snipKeep is the characters that a snipped result keeps.
	snipKeep = 1000
	// forceKeep is the fewest characters that forcing leaves of a message.
	forceKeep = 1000
)

// fit shortens the history as far as its share of the window calls for.
func (a *Agent) fit(ctx context.Context, model Model) error {
	h := a.history
	share := func(ratio float64) int { return int(ratio * float64(model.Window)) }
	size := h.tokens()
	if model.Window == 0 || size < share(min(a.SnipRatio, a.CompactRatio)) {
		return nil
	}
	old := h.through(h.split(share(recentShare)))
	if size < share(a.CompactRatio) {
		if snip := h.plan(event.Snip, old, snipKeep); snip.Before-snip.After >= share(snipGain*a.SnipRatio) {
			return a.compact(snip, "")
		}
		return nil
	}
	if prune := h.plan(event.Prune, old, 0); prune.After < share(a.CompactRatio-compactGain) {
		return a.compact(prune, "")
	}
	if err := a.summariseOld(ctx, model); err != nil {
		return err
	}
	if h.tokens() < share(a.ForceRatio) {
		return nil
	}
	if err := a.force(share(a.CompactRatio-compactGain), share(recentShare)); err != nil || h.tokens() < model.Window {
		return err
	}
	// Reasoning and a crowd of short messages cannot be cut, and would end the work for good.
	drop := &event.Compaction{Stage: event.Summarise, Through: h.through(h.split(share(recentShare)))}
	if h.measure(drop, noSummary); drop.Before-drop.After < share(compactGain) {
		return nil
	}
	return a.compact(drop, noSummary)
}

const noSummary = "No summary could be made, and the window was full. Look at the files, or search with the history tool, to see what has been done."

// summariseOld summarises all but the recent history, if that is worth a
// request. A failure changes nothing, and waits for more growth.
func (a *Agent) summariseOld(ctx context.Context, model Model) error {
	h := a.history
	worth := int(compactGain * float64(model.Window))
	for h.tokens() >= int(a.CompactRatio*float64(model.Window)) {
		size, cut := h.tokens(), h.split(int(recentShare*float64(model.Window)))
		if size-h.plan(event.Summarise, h.through(cut), 0).After < worth || h.summaryFailedAt > 0 && size < h.summaryFailedAt+worth/2 {
			return nil
		}
		if err := a.summarise(ctx, model, cut, ""); err != nil {
			if ctx.Err() != nil {
				return err
			}
			h.summaryFailedAt = size
			return a.log.Append(event.NewNotice(event.Warning, "", phrase.New("The history was left as it is: %v", err)))
		}
	}
	return nil
}

// force needs no model: it prunes, and then cuts the
// largest messages, however recent, until the prompt is down to target tokens.
func (a *Agent) force(target, recent int) error {
	h := a.history
	if prune := h.plan(event.Prune, h.through(h.split(recent)), 0); prune.Before-prune.After > recent/2 {
		if err := a.compact(prune, ""); err != nil || prune.After <= target {
			return err
		}
	}
	for keep := 4 * target; keep >= forceKeep; keep /= 2 {
		if cut := h.plan(event.Force, h.folded, keep); cut.After <= target || keep/2 < forceKeep && cut.Before-cut.After > recent/2 {
			return a.compact(cut, "")
		}
	}
	return nil
}

// plan works out what a compaction would free, without making it.
func (h *History) plan(stage event.Stage, through, keep int) *event.Compaction {
	c := &event.Compaction{Stage: stage, Through: through, Keep: keep}
	h.measure(c, "")
	return c
}

func (h *History) measure(c *event.Compaction, summary string) {
	c.Before = h.tokens()
	c.After = h.toTokens(h.prefixBytes() + sizeOf(compacted(h.entries, event.Compacted{Compaction: *c, Summary: summary})))
}

func (a *Agent) compact(c *event.Compaction, summary string) error {
	err := a.log.Append(event.Compacted{Compaction: *c, Summary: summary})
	a.history.catchUp()
	return err
}
