package agent

import (
	"slices"

	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/providers/picture"
)

const (
	// maxSingles bounds the messages that are tried one by one.
	maxSingles = 6
	// smallSide is what images are scaled to for a provider that finds them too large.
	smallSide = 1024
)

// trial is a guess at what must go for a provider to accept the history.
type trial struct {
	changes []event.Withheld
	// own is set when that is the very message to be answered.
	own bool
}

// trials lists the guesses for a fault, those that lose least first. What the
// provider has not accepted before is the likeliest cause.
func (h *History) trials(fault providers.Fault) (list []trial) {
	add := func(own bool, changes ...event.Withheld) {
		changes = slices.DeleteFunc(changes, func(w event.Withheld) bool { return len(w.Events) == 0 })
		tried := slices.ContainsFunc(list, func(t trial) bool {
			return slices.EqualFunc(t.changes, changes, func(a, b event.Withheld) bool { return a.Part == b.Part && slices.Equal(a.Events, b.Events) })
		})
		if len(changes) > 0 && !tried {
			list = append(list, trial{changes, own})
		}
	}
	singly := func(w event.Withheld) {
		for _, id := range slices.Backward(w.Events[max(0, len(w.Events)-maxSingles):]) {
			add(false, event.Withheld{Part: w.Part, Events: []int{id}})
		}
	}
	fresh := h.isFresh
	switch fault {
	case providers.FaultImage, providers.FaultBlind:
		singly(h.among(event.PartImages, fresh, entry.hasImages))
		add(false, h.among(event.PartImages, fresh, entry.hasImages))
		singly(h.among(event.PartImages, entry.hasImages))
		add(false, h.among(event.PartImages, entry.hasImages))
	case providers.FaultSize:
		large := func(e entry) bool {
			return slices.ContainsFunc(e.message.Images, func(image providers.Image) bool { return !picture.Fits(image.Data, smallSide) })
		}
		all := h.among(event.PartImages, entry.hasImages)
		older := func(e entry) bool { return len(all.Events) > 0 && e.id != all.Events[len(all.Events)-1] }
		add(false, h.among(event.PartPixels, fresh, large))
		add(false, h.among(event.PartPixels, large))
		add(false, h.among(event.PartImages, not(fresh), entry.hasImages), h.among(event.PartPixels, fresh, large))
		add(false, h.among(event.PartImages, older, entry.hasImages), h.among(event.PartPixels, not(older), large))
		add(false, all)
	default:
		asked := func(e entry) bool { return e.asked }
		work := func(e entry) bool { return !e.asked && e.topic == "" }
		singly(h.among(event.PartContent, fresh, work, not(entry.isReply)))
		add(false, h.among(event.PartContent, fresh, work, not(entry.isReply)))
		add(true, h.among(event.PartContent, fresh, asked))
		add(false, h.among(event.PartContent, fresh, entry.isReply))
		add(false, h.among(event.PartContent, fresh, work))
		add(false, h.among(event.PartContent, entry.isResult))
		add(false, h.among(event.PartContent, work))
		add(false, h.among(event.PartContent, func(e entry) bool { return e.seq != h.heard && e.topic == "" }))
		add(true, h.among(event.PartContent, func(e entry) bool { return fresh(e) && e.topic == "" }))
	}
	return list
}

// among withholds a part of the entries that pass every test.
func (h *History) among(part event.Part, tests ...func(entry) bool) event.Withheld {
	w := event.Withheld{Part: part}
	if part == event.PartPixels {
		w.Side = smallSide
	}
	for _, e := range h.entries {
		if !e.withheld && !slices.ContainsFunc(tests, func(test func(entry) bool) bool { return !test(e) }) {
			w.Events = append(w.Events, e.id)
		}
	}
	return w
}

func not(test func(entry) bool) func(entry) bool { return func(e entry) bool { return !test(e) } }
