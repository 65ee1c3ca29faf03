package transcript

import (
	"context"
	"html"
	"net/url"
	"strconv"
	"strings"

	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/web/ui"
)

// footer closes a turn.
type footer struct {
	element
	began  int64
	seq    int
	end    event.TurnEnd
	answer string
	undone bool
	// requests are the turn's, and totals their sum.
	requests []event.Request
	totals   event.Totals
}

func (t *Transcript) begin(e event.Event) {
	if t.turn == nil {
		t.turn = &footer{began: e.Time}
	}
}

// Began is when the turn under way started, in Unix milliseconds, or 0.
func (t *Transcript) Began() int64 {
	if t.turn == nil {
		return 0
	}
	return t.turn.began
}

// bill counts a request towards its turn. A title or a harvest may come after the
// end. Any other request outside a turn belongs to one that was rewound.
func (t *Transcript) bill(e event.Event, request event.Request) {
	if request.Purpose == event.ForSummary {
		t.begin(e) // /compact is a turn without a message
	}
	f := t.turn
	late := request.Purpose == event.ForTitle || request.Purpose == event.ForHarvest
	if f == nil && late && len(t.footers) > 0 {
		f = t.footers[len(t.footers)-1]
		t.touch(f)
	}
	if f != nil {
		f.requests = append(f.requests, request)
		f.totals.Add(request)
	}
}

func (t *Transcript) end(e event.Event, end event.TurnEnd) {
	t.begin(e)
	f := t.turn
	f.element, f.seq, f.end = elementOf(e), e.Seq, end
	for _, c := range t.children {
		t.setDoing(c, "")
	}
	t.blocks, t.footers = append(t.blocks, f), append(t.footers, f)
	t.turn, t.draft, t.children = nil, nil, nil
}

func (t *Transcript) undo(e event.Event, turn int) {
	for _, f := range t.footers {
		if f.end.Turn == turn {
			f.undone = event.Is[event.Undone](e)
			t.touch(f)
		}
	}
	t.mark(e)
}

func (f *footer) changed() int {
	if f.end.Changes == nil {
		return 0
	}
	return len(f.end.Changes.Files) + f.end.Changes.More
}

func (f *footer) lines() (added, removed int) {
	for _, file := range f.end.Changes.Files {
		added, removed = added+file.Added, removed+file.Removed
	}
	return added, removed
}

// review is the side panel's query for the turn's changes, or for one file's.
func (f *footer) review(path string) url.Values {
	query := url.Values{"tab": {"changes"}, "turn": {strconv.Itoa(f.end.Turn)}}
	if path != "" {
		query.Set("path", path)
	}
	return query
}

// extra sums the requests that were made for one purpose beside the turn's steps.
func (f *footer) extra(purpose event.Purpose) (totals event.Totals) {
	for _, r := range f.requests {
		if r.Purpose == purpose {
			totals.Add(r)
		}
	}
	return totals
}

type purposeName struct {
	purpose event.Purpose
	name    string
}

func extraPurposes(ctx context.Context) []purposeName {
	return []purposeName{
		{event.ForSubagent, ui.T(ctx, "Of which subagents")},
		{event.ForPlanner, ui.T(ctx, "Of which the planner")},
		{event.ForBranch, ui.T(ctx, "Of which other candidates")},
		{event.ForHarvest, ui.T(ctx, "Of which harvesting")},
		{event.ForSummary, ui.T(ctx, "Of which summaries")},
	}
}

// missed is the number, from 1, of a request that missed the cache, with why.
type missed struct {
	request int
	*event.Miss
}

func (f *footer) misses() []missed {
	var misses []missed
	for i, r := range f.requests {
		if r.Miss != nil {
			misses = append(misses, missed{i + 1, r.Miss})
		}
	}
	return misses
}

func (m missed) why(ctx context.Context) string {
	switch m.Cause {
	case event.MissFirst:
		return ui.T(ctx, "This was the first request, so nothing was cached yet.")
	case event.MissCompacted:
		return ui.T(ctx, "The history was compacted, which rewrites its start.")
	case event.MissRewound:
		return ui.T(ctx, "The history was rewound.")
	case event.MissModel:
		return ui.T(ctx, "The model changed, and each model has its own cache.")
	case event.MissEffort:
		return ui.T(ctx, "The reasoning effort changed.")
	case event.MissTools:
		return ui.T(ctx, "The list of tools changed.")
	case event.MissDropped:
		return ui.T(ctx, "The prefix was intact, but the provider had dropped it from its cache.")
	}
	return ui.T(ctx, "The prefix was intact, but this provider reports no caching.")
}

func (m missed) price(ctx context.Context) string {
	if m.CostUSD == nil {
		return ui.T(ctx, "Request %d: %s tokens at the full price", m.request, ui.Count(m.Tokens))
	}
	return ui.T(ctx, "Request %d: %s tokens at the full price, %s extra", m.request, ui.Count(m.Tokens), ui.Dollars(*m.CostUSD))
}

// failure heads the cause of a failed turn, and says whether the remedy lies in
// the model's settings.
func (f *footer) failure(ctx context.Context) (title string, settings bool) {
	switch providers.Fault(f.end.Code) {
	case providers.FaultAuth:
		return ui.T(ctx, "The provider did not accept the key"), true
	case providers.FaultAddress:
		return ui.T(ctx, "The provider cannot be reached"), true
	}
	return ui.T(ctx, "The turn failed"), false
}

// withCode returns plain text as HTML, in which what stood in backticks is code.
func withCode(text string) string {
	parts := strings.Split(html.EscapeString(text), "`")
	if len(parts)%2 == 0 {
		return html.EscapeString(text)
	}
	for i := 1; i < len(parts); i += 2 {
		parts[i] = "<code>" + parts[i] + "</code>"
	}
	return strings.Join(parts, "")
}
