// Package automation keeps the prompts that start conversations by themselves:
// their files in the home, their schedules, the secret and the body of an incoming
// webhook, and the messages of an outgoing one. The host runs them.
package automation

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/document"
)

const (
	maxName   = 80
	maxPrompt = 100 << 10
	// maxRuns is how many entries of its history an automation keeps.
	maxRuns = 30
)

// Spec is what a person chooses about an automation.
type Spec struct {
	Name      string `json:"name"`
	Prompt    string `json:"prompt"`
	Workspace string `json:"workspace"`
	Preset    string `json:"preset"`
	// Model is empty for the workspace's default.
	Model string `json:"model,omitempty"`
	// CapUSD is what one run may spend before it asks.
	CapUSD   float64  `json:"capUsd"`
	Schedule Schedule `json:"schedule,omitzero"`
	// Webhook lets whoever has the secret start a run.
	Webhook bool   `json:"webhook,omitempty"`
	Notify  Target `json:"notify,omitzero"`
}

// Clean trims what a form leaves around the fields, and says what is wrong with
// them. The workspace, preset and model are the host's to check.
func (s *Spec) Clean() error {
	s.Name, s.Prompt = document.OneLine(s.Name), strings.TrimSpace(s.Prompt)
	s.Schedule = Schedule{document.OneLine(s.Schedule.Cron), strings.TrimSpace(s.Schedule.Zone)}
	s.Notify.URL = strings.TrimSpace(s.Notify.URL)
	switch {
	case s.Name == "" || utf8.RuneCountInString(s.Name) > maxName:
		return refusal.Of("name", refusal.Invalid.Errorf("give the automation a name of 1 to %d characters", maxName))
	case s.Prompt == "":
		return refusal.Of("text", refusal.Invalid.Errorf("the prompt is empty; write what each run should do"))
	case len(s.Prompt) > maxPrompt:
		return refusal.Of("text", refusal.Invalid.Errorf("the prompt is over %d KB; put the text in a file and refer to it with @", maxPrompt>>10))
	case !(s.CapUSD > 0 && s.CapUSD < 1e9):
		return refusal.Of("cap", refusal.Invalid.Errorf("nobody watches a run, so it needs a spending cap; give an amount of dollars above 0"))
	}
	if _, err := s.Schedule.Next(time.Now()); err != nil {
		return err
	}
	return s.Notify.check()
}

// Automation is a Spec with what has become of it.
type Automation struct {
	ID string `json:"-"`
	Spec
	Paused bool `json:"paused,omitempty"`
	// SecretHash is the SHA-256 of the webhook's secret, which is not kept.
	SecretHash string `json:"secretHash,omitempty"`
	// Next is the first scheduled time that no server has dealt with.
	Next time.Time `json:"next,omitzero"`
	// Runs is the history, the latest first.
	Runs []Run `json:"runs,omitempty"`
	// Problem says why the file cannot be read. Only ID is set then.
	Problem phrase.Phrase `json:"-"`
}

// Trigger is what asked for a run.
type Trigger string

// The triggers.
const (
	BySchedule Trigger = "schedule"
	ByWebhook  Trigger = "webhook"
	ByHand     Trigger = "manual"
)

// State is where a run stands.
type State string

// The states. Those of a run that has ended are its turn's outcomes.
const (
	Running     State = "running"
	Waiting     State = "waiting"
	Done        State = "done"
	Failed      State = "failed"
	Stopped     State = "stopped"
	Interrupted State = "interrupted"
	// Skipped did not start because the run before had not ended.
	Skipped State = "skipped"
	// Missed did not start because no server was running.
	Missed State = "missed"
)

// Live reports whether a run in this state has yet to end.
func (s State) Live() bool { return s == Running || s == Waiting }

// Run is one entry of an automation's history.
type Run struct {
	Time    time.Time `json:"time"`
	Trigger Trigger   `json:"trigger"`
	State   State     `json:"state"`
	// Times is how many runs were skipped or missed in a row, from Time on.
	Times int `json:"times,omitempty"`
	// Conversation is empty if the run never started.
	Conversation string `json:"conversation,omitempty"`
	// Detail is the start of the answer, the question or the cause of failure.
	Detail string `json:"detail,omitempty"`
	// CostUSD leaves out the requests whose price is unknown; Unpriced says there were some.
	CostUSD  float64 `json:"costUsd,omitempty"`
	Unpriced bool    `json:"unpriced,omitempty"`
	// AsOf is the time of the last event that an ended run's record covers, in Unix milliseconds.
	AsOf int64 `json:"asOf,omitempty"`
	// Undelivered says why the outgoing webhook last failed to tell of this run.
	Undelivered string `json:"undelivered,omitempty"`
	// Phrase and UndeliveredPhrase are Detail and Undelivered with their keys, where
	// Reasonix worded them.
	Phrase            phrase.Phrase `json:"phrase,omitzero"`
	UndeliveredPhrase phrase.Phrase `json:"undeliveredPhrase,omitzero"`
}

// Describe sets Detail to the start of what is said.
func (r *Run) Describe(said phrase.Phrase) {
	clip := func(text string) string { return document.Clip(text, 500) }
	r.Detail, r.Phrase = clip(strings.TrimSpace(said.String())), said.Keyed().Edit(clip)
}

// Record adds to the history. Runs skipped or missed in a row share an entry, so
// that they do not crowd out those that ran.
func (a *Automation) Record(run Run) {
	if len(a.Runs) > 0 && run.Times > 0 && a.Runs[0].State == run.State && a.Runs[0].Trigger == run.Trigger {
		a.Runs[0].Times += run.Times
		return
	}
	a.Runs = slices.Insert(a.Runs, 0, run)
	if oldest := maxRuns; len(a.Runs) > maxRuns {
		// The next run must know the one before it.
		if a.Latest() == &a.Runs[oldest] {
			oldest--
		}
		a.Runs = slices.Delete(a.Runs, oldest, oldest+1)
	}
}

// Latest is the last run that got a conversation, or nil.
func (a *Automation) Latest() *Run {
	return a.Find(func(run Run) bool { return run.Conversation != "" })
}

// Find is the last run that matches, or nil.
func (a *Automation) Find(matches func(Run) bool) *Run {
	if i := slices.IndexFunc(a.Runs, matches); i >= 0 {
		return &a.Runs[i]
	}
	return nil
}
