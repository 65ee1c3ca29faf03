package automation

import (
	"reasonix/agent/log/catalog"
	"reasonix/agent/settings"
	"reasonix/providers/phrase"
)

// bringUpToDate corrects the records of runs from their conversations, in which a run
// goes on spending, and which a person may take up again after a failure, or delete.
// It also gives a model that has been renamed its new name.
func (s *Runner) bringUpToDate(list []Automation) {
	conversations := map[string]catalog.Summary{}
	for _, summary := range s.shared.Catalog.List() {
		conversations[summary.ID] = summary
	}
	for at, a := range list {
		if a.Model != "" {
			if cfg, err := s.shared.Host.Workspace(a.Workspace).Config(); err == nil {
				list[at].Model = settings.CurrentName(cfg, a.Model)
			}
		}
		for i := range a.Runs {
			run := &a.Runs[i]
			c, exists := conversations[run.Conversation]
			switch {
			case !exists:
				run.Conversation = ""
			case run.State == Done:
				// What is said in it afterwards is no part of the run.
			case c.Status != catalog.Idle:
				if !run.State.Live() {
					run.Describe(phrase.Phrase{})
				}
				run.State, run.CostUSD, run.Unpriced = Running, c.Totals.CostUSD, c.Totals.Unpriced > 0
				if c.Status == catalog.Waiting {
					run.State = Waiting
				}
			case !run.State.Live() && c.Messages > 0 && c.Updated > run.AsOf:
				s.reread(a.ID, run, c.Updated)
			}
		}
	}
}

// reread records how a run has ended since it was taken up again. Nobody is told,
// for a person did that.
func (s *Runner) reread(id string, run *Run, asOf int64) {
	_, events, err := s.shared.Catalog.Store.Read(run.Conversation)
	if err != nil {
		return
	}
	run.become(ending(run.Conversation, events, phrase.Phrase{}))
	run.AsOf = asOf
	// If this is not saved, the next list reads the log again.
	_ = s.store.Update(id, func(a *Automation) error {
		stored := a.Find(func(stored Run) bool { return stored.Conversation == run.Conversation })
		if stored == nil {
			return errUnchanged
		}
		stored.become(*run)
		return nil
	})
}

// become takes a new state, and keeps what started the run and what came of telling of it.
func (r *Run) become(now Run) {
	now.Time, now.Trigger, now.Undelivered, now.UndeliveredPhrase = r.Time, r.Trigger, r.Undelivered, r.UndeliveredPhrase
	now.Describe(now.Phrase.Or(now.Detail))
	*r = now
}
