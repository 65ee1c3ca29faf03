package event

import "reasonix/providers/phrase"

// GoalStatus is where a goal stands.
type GoalStatus string

// A goal is active until it reaches one of the others.
const (
	GoalActive   GoalStatus = "active"
	GoalComplete GoalStatus = "complete"
	GoalBlocked  GoalStatus = "blocked"
	GoalStopped  GoalStatus = "stopped"
	GoalLimit    GoalStatus = "limit"
)

// Goal is an objective that the agent pursues over many rounds.
type Goal struct {
	Objective string     `json:"objective"`
	Status    GoalStatus `json:"status"`
	// Check is the command that must pass before the goal counts as complete.
	Check     string `json:"check,omitempty"`
	Round     int    `json:"round"`
	MaxRounds int    `json:"maxRounds"`
	// Reason is the latest report of progress, or why the goal ended.
	Reason string `json:"reason,omitempty"`
	// Blocks counts the rounds in a row that were blocked for Reason.
	Blocks int `json:"blocks,omitempty"`
	// Research is the AutoResearch folder, relative to the workspace.
	Research string `json:"research,omitempty"`
	// Simple keeps AutoResearch off however long the goal runs.
	Simple bool `json:"simple,omitempty"`
	// Phrase is Reason with its key, where Reasonix worded it.
	Phrase phrase.Phrase `json:"phrase,omitzero"`
}

// Set gives the goal a status, and the reason for it.
func (g *Goal) Set(status GoalStatus, reason phrase.Phrase) {
	g.Status, g.Reason, g.Phrase = status, reason.String(), reason.Keyed()
}

// Route is how a message was divided between planner and executor. It never
// holds the user's words.
type Route struct {
	// Route is executor-only, plan-and-execute, plan-for-approval or plan-only.
	Route string `json:"route"`
	// Depth is light or full, when the planner takes part.
	Depth  string `json:"depth,omitempty"`
	Reason string `json:"reason"`
	// Phrase is Reason with its key.
	Phrase phrase.Phrase `json:"phrase,omitzero"`
}

// Child is a subagent's or the planner's own conversation.
type Child struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Task    string `json:"task,omitempty"`
	Planner bool   `json:"planner,omitempty"`
}

// Candidate is one of several replies sampled for the same step.
type Candidate struct {
	Text      string `json:"text,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
	// Calls names the tools that it would have run.
	Calls []string `json:"calls,omitempty"`
	// Agreement counts the other candidates that would do the same, and Doubts
	// the open doubts in its reasoning.
	Agreement int  `json:"agreement"`
	Doubts    int  `json:"doubts"`
	Chosen    bool `json:"chosen,omitempty"`
}

// Harvest is the state of a plan as read from a model's reasoning.
type Harvest struct {
	Subgoals      []string `json:"subgoals,omitempty"`
	Hypotheses    []string `json:"hypotheses,omitempty"`
	Uncertainties []string `json:"uncertainties,omitempty"`
	Rejected      []string `json:"rejected,omitempty"`
}
