package transcript

import (
	"reasonix/agent/i18n"
	"reasonix/agent/log/event"
	"reasonix/providers"
)

// Footer closes a turn.
type Footer struct {
	key
	began int64
	// Seq is the number of End.
	Seq int
	End event.TurnEnd
	// Answer is the last thing that the model said.
	Answer string
	Undone bool
	// LeftWorktree is the setting that the turn ran under. Away says that the
	// conversation now works in the other folder, where undo does not reach its changes.
	LeftWorktree, Away bool
	// requests are the turn's, and Totals their sum.
	requests []event.Request
	Totals   event.Totals
}

func (t *Transcript) begin(e event.Event) {
	if t.turn == nil {
		t.turn = &Footer{began: e.Time}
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
		f.Totals.Add(request)
	}
}

func (t *Transcript) end(e event.Event, end event.TurnEnd) {
	t.begin(e)
	f := t.turn
	f.key, f.Seq, f.End = keyOf(e), e.Seq, end
	f.LeftWorktree = t.settings != nil && t.settings.LeftWorktree
	for _, c := range t.Children {
		if t.setProgress(c, ChildProgress{}); end.Outcome == event.Interrupted {
			c.Outcome = end.Outcome
		}
	}
	t.Blocks, t.footers = append(t.Blocks, f), append(t.footers, f)
	t.turn, t.Draft, t.Children = nil, nil, nil
}

// sameAction is the most milliseconds between two events that one action writes.
const sameAction = 2000

func (t *Transcript) undo(e event.Event, turn int) {
	for _, f := range t.footers {
		if f.End.Turn == turn {
			f.Undone = event.Is[event.Undone](e)
			t.touch(f)
		}
	}
	m := &Marker{key: keyOf(e), Event: e}
	if before, ok := t.last().(*Marker); ok {
		if notice, ok := before.Payload.(event.Notice); ok && notice.Kept != "" && e.Time-before.Time < sameAction {
			m.Notice, before.Joined = notice, true
			t.touch(before)
		}
	}
	t.Blocks = append(t.Blocks, m)
}

func (t *Transcript) relocate(leftWorktree bool) {
	for _, f := range t.footers {
		if away := f.LeftWorktree != leftWorktree; away != f.Away {
			if f.Away = away; f.End.Changes.Any() {
				t.touch(f)
			}
		}
	}
}

func (t *Transcript) amend(p event.Amended) {
	for _, f := range t.footers {
		if f.End.Turn == p.Turn {
			f.End.Changes = p.Changes
			t.touch(f)
		}
	}
}

// Changed counts the files that the turn changed.
func (f *Footer) Changed() int {
	if f.End.Changes == nil {
		return 0
	}
	return len(f.End.Changes.Files) + f.End.Changes.More
}

// Lines sums the changes of a turn that has some.
func (f *Footer) Lines() (added, removed int) {
	for _, file := range f.End.Changes.Files {
		added, removed = added+file.Added, removed+file.Removed
	}
	return added, removed
}

// Extra sums the requests that were made for one purpose beside the turn's steps.
func (f *Footer) Extra(purpose event.Purpose) (totals event.Totals) {
	for _, r := range f.requests {
		if r.Purpose == purpose {
			totals.Add(r)
		}
	}
	return totals
}

// PurposeName heads what was spent on one purpose.
type PurposeName struct {
	Purpose event.Purpose
	Name    string
}

// ExtraPurposes are those that a footer lists beside the steps.
func ExtraPurposes(l i18n.Language) []PurposeName {
	return []PurposeName{
		{event.ForSubagent, l.T("Of which subagents")},
		{event.ForPlanner, l.T("Of which the planner")},
		{event.ForBranch, l.T("Of which other candidates")},
		{event.ForHarvest, l.T("Of which harvesting")},
		{event.ForSummary, l.T("Of which summaries")},
		{event.ForSearch, l.T("Of which web searches")},
		{event.ForNothing, l.T("Of which attempts that broke off")},
	}
}

// Missed is the number, from 1, of a request that missed the cache, with why.
type Missed struct {
	request int
	*event.Miss
}

// Misses lists the turn's requests that missed the cache.
func (f *Footer) Misses() []Missed {
	var misses []Missed
	for i, r := range f.requests {
		if r.Miss != nil {
			misses = append(misses, Missed{i + 1, r.Miss})
		}
	}
	return misses
}

// Why explains the miss in a sentence.
func (m Missed) Why(l i18n.Language) string {
	switch m.Cause {
	case event.MissFirst:
		return l.T("This was the first request, so nothing was cached yet.")
	case event.MissCompacted:
		return l.T("The history was compacted, which rewrites its start.")
	case event.MissRewound:
		return l.T("The history was rewound.")
	case event.MissModel:
		return l.T("The model changed, and each model has its own cache.")
	case event.MissEffort:
		return l.T("The reasoning effort changed.")
	case event.MissTools:
		return l.T("The list of tools changed.")
	case event.MissDropped:
		return l.T("The prefix was intact, but the provider had dropped it from its cache.")
	}
	return l.T("The prefix was intact, but this provider reports no caching.")
}

// Price says what the miss cost.
func (m Missed) Price(l i18n.Language) string {
	if m.CostUSD == nil {
		return l.T("Request %d: %s tokens at the full price", m.request, i18n.Count(m.Tokens))
	}
	return l.T("Request %d: %s tokens at the full price, %s extra", m.request, i18n.Count(m.Tokens), i18n.Dollars(*m.CostUSD))
}

// Failure heads the cause of a failed turn, and says whether the remedy lies in
// the model's settings.
func (f *Footer) Failure(l i18n.Language) (title string, settings bool) {
	switch providers.Fault(f.End.Code) {
	case providers.FaultAuth:
		return l.T("The provider did not accept the key"), true
	case providers.FaultAddress:
		return l.T("The provider cannot be reached"), true
	}
	return l.T("The turn failed"), false
}
