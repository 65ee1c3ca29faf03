// Package team composes the agent's loop into larger ways of working: plans that
// wait for approval, goals pursued over many rounds, a planner ahead of the
// executor, subagents, and the best of several replies. What must outlast a turn
// is in the conversation's log.
package team

import (
	"context"
	"slices"

	"reasonix/agent/log/event"
	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/skills"
	"reasonix/tools"
	"reasonix/tools/disk/realpath"
	"reasonix/tools/sandbox"
)

// Session is the conversation that a team works in, during one turn.
type Session interface {
	Append(payloads ...event.Payload) error
	// Events returns the log as no rewind has hidden it.
	Events() []event.Event
	Settings() event.Settings
	SetMode(mode event.Mode) error
	// Goal is the latest goal, or nil.
	Goal() *event.Goal
	// Spent is the conversation's known cost in dollars.
	Spent() float64
	// Ask shows a card and waits for its answer. Here and in Spawn, call is nil
	// outside a tool.
	Ask(ctx context.Context, call *tools.Call, card event.Card) (event.Answer, error)
	// Check runs a person's command in the sandbox, and returns its output.
	Check(ctx context.Context, command string) (output string, passed bool, err error)
	// Aside puts a question to the model outside the conversation.
	Aside(ctx context.Context, purpose event.Purpose, system, question string) (string, error)
	// Boundary is what the conversation's tools may touch now.
	Boundary() *sandbox.Boundary
	// Spawn opens a child conversation, described by task. The planner's is the
	// same from turn to turn.
	Spawn(ctx context.Context, call *tools.Call, role Role, task string) (Child, error)
}

// Child is a subagent's or the planner's conversation.
type Child interface {
	// Run sends a prompt and returns the answer. Unless maxSteps is zero, it ends
	// with an agent.Halt after that many.
	Run(prompt string, maxSteps int) (string, error)
	// Rollback takes back everything since Spawn.
	Rollback() error
	Close()
}

// Role is what a child conversation is for, and how far it is narrowed.
type Role struct {
	// Name is shown to people, and System ends its system prompt.
	Name, System string
	// Model and Effort are the parent's when empty.
	Model, Effort string
	// Tools are the only ones that it gets, unless empty.
	Tools    []string
	ReadOnly bool
	// WritePaths, real paths, are all that it may change, unless empty.
	WritePaths []string
	Planner    bool
	// Stop, if set, ends this child alone, also before it has begun.
	Stop context.CancelCauseFunc
}

// Covers reports whether a real path is one of paths or lies under one.
func Covers(paths []string, path string) bool {
	return slices.ContainsFunc(paths, func(root string) bool { return realpath.Within(path, root) })
}

// Team is the state of one turn's teamwork.
type Team struct {
	session  Session
	settings config.Agent
	profiles func() *skills.Catalog

	seats  scheduler
	report goalReport
	// held is set when a plan ended the work before the executor began.
	held bool
	// spentBefore is the conversation's cost when the turn began.
	spentBefore float64
}

// New returns the team of a turn.
func New(session Session, settings config.Agent, profiles func() *skills.Catalog) *Team {
	return &Team{session: session, settings: settings, profiles: profiles, spentBefore: session.Spent(), seats: scheduler{limit: max(settings.MaxSubagentConcurrency, 1)}}
}

// Tools returns the tools through which the model takes part. All are offered in
// every mode, so that a change of mode keeps the cached prefix.
func (t *Team) Tools() []tools.Tool {
	return []tools.Tool{t.exitPlanTool(), t.updateGoalTool(), t.taskTool(), t.fleetTool()}
}

// ModeNote tells the model how to work in a mode.
func ModeNote(mode event.Mode) string {
	switch mode {
	case event.ModePlan:
		return "Mode: Plan. Research as you need, but change nothing yet. When you know what to do, call exit_plan_mode with the plan in Markdown: the goal, ordered steps with the files that they touch, risks, and how you will verify it."
	case event.ModeGoal:
		return "Mode: Goal. Work towards the objective without waiting for the user; you will be prompted until it is met. Before ending each round, call update_goal: continue with your progress, complete once you have verified the result, or blocked with what only the user can supply."
	}
	return "Mode: Normal. Do as the user asks; exit_plan_mode and update_goal do not apply."
}

func note(code, text string) event.Note {
	return event.Note{Code: code, Text: text}
}
