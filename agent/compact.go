package agent

import (
	"context"
	"errors"
	"slices"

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
	// skillsShare is the most that the skills in use may take.
	skillsShare = 1.0 / 3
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
		if snip := h.plan(model.Window, event.Snip, old, snipKeep); snip.Before-snip.After >= share(snipGain*a.SnipRatio) {
			return a.compact(snip, "")
		}
		return nil
	}
	if prune := h.plan(model.Window, event.Prune, old, 0); prune.After < share(a.CompactRatio-compactGain) {
		return a.compact(prune, "")
	}
	if err := a.summariseOld(ctx, model); err != nil {
		return err
	}
	if h.tokens() < share(a.ForceRatio) {
		return nil
	}
	if err := a.force(model, share(a.CompactRatio-compactGain), share(recentShare)); err != nil || h.tokens() < model.Window {
		return err
	}
	// Reasoning and a crowd of short messages cannot be cut, and would end the work for good.
	drop := h.plan(model.Window, event.Summarise, h.through(h.split(share(recentShare))), 0)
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
		if size-h.plan(model.Window, event.Summarise, h.through(cut), 0).After < worth || h.summaryFailedAt > 0 && size < h.summaryFailedAt+worth/2 {
			return nil
		}
		if err := a.summarise(ctx, model, cut, ""); err != nil {
			if _, capped := errors.AsType[*Halt](err); capped || ctx.Err() != nil {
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
func (a *Agent) force(model Model, target, recent int) error {
	h := a.history
	if prune := h.plan(model.Window, event.Prune, h.through(h.split(recent)), 0); prune.Before-prune.After > recent/2 {
		if err := a.compact(prune, ""); err != nil || prune.After <= target {
			return err
		}
	}
	for keep := 4 * target; keep >= forceKeep; keep /= 2 {
		if cut := h.plan(model.Window, event.Force, h.folded, keep); cut.After <= target || keep/2 < forceKeep && cut.Before-cut.After > recent/2 {
			return a.compact(cut, "")
		}
	}
	return nil
}

// plan works out what a compaction would free, without making it.
func (h *History) plan(window int, stage event.Stage, through, keep int) *event.Compaction {
	c := &event.Compaction{Stage: stage, Through: through, Keep: keep, Spared: h.skillsInUse(window)}
	h.measure(c, "")
	return c
}

// skillsInUse lists the entries with the latest copy of each skill, as many of the
// newest as a window has room for.
func (h *History) skillsInUse(window int) (ids []int) {
	var names []string
	size := 0
	for _, e := range slices.Backward(h.entries) {
		if e.skill == "" || e.withheld || slices.Contains(names, e.skill) {
			continue
		}
		if with := size + messageBytes(e.message); window == 0 || h.toTokens(with) <= int(skillsShare*float64(window)) {
			ids, names, size = append(ids, e.id), append(names, e.skill), with
		}
	}
	return ids
}

func (h *History) measure(c *event.Compaction, summary string) {
	c.Before = h.tokens()
	c.After = h.toTokens(h.prefixBytes() + sizeOf(compacted(h.entries, 0, event.Compacted{Compaction: *c, Summary: summary})))
}

func (a *Agent) compact(c *event.Compaction, summary string) error {
	err := a.log.Append(event.Compacted{Compaction: *c, Summary: summary})
	a.history.catchUp()
	return err
}
