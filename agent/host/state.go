package host

import (
	"slices"

	"reasonix/agent"
	"reasonix/agent/log/event"
	"reasonix/tools"
	"reasonix/tools/shell"
)

// State is a conversation at one moment. Its lists are never nil.
type State struct {
	Summary
	// Settings has the default model filled in, if none is pinned yet.
	event.Settings
	// Dir is the folder that tools work in: the workspace, or the worktree.
	Dir string `json:"dir"`
	// Seq is the number of the last stored event.
	Seq     int           `json:"seq"`
	Pending []event.Card  `json:"pending"`
	Queue   []Queued      `json:"queue"`
	Grants  []Grant       `json:"grants"`
	Goal    *event.Goal   `json:"goal,omitempty"`
	Todos   []tools.Todo  `json:"todos"`
	Running []RunningCall `json:"running"`
	Jobs    []shell.Job   `json:"jobs"`
	Context Gauge         `json:"context"`
	Retry   *agent.Retry  `json:"retry,omitempty"`
	// Undoable lists the turns whose changes stand, oldest first, and Undone those
	// that can be redone.
	Undoable []int `json:"undoable"`
	Undone   []int `json:"undone"`
}

// Queued is a message that waits for the next step.
type Queued struct {
	ID          string             `json:"id"`
	Text        string             `json:"text"`
	Attachments []event.Attachment `json:"attachments,omitempty"`
}

// RunningCall is a tool call that has started and has no result yet.
type RunningCall struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Started is in Unix milliseconds.
	Started int64 `json:"started"`
}

// Gauge is how full the model's window is, in tokens. Window is zero when
// compaction is off.
type Gauge struct {
	Used   int `json:"used"`
	Window int `json:"window"`
}

// State returns the conversation as it is now.
func (c *Conversation) State() State {
	cfg, cfgErr := c.host.recentConfig(c.header.Workspace)
	c.mu.Lock()
	defer c.mu.Unlock()
	v := c.current()
	s := State{
		Summary: c.summary(), Settings: v.settings, Dir: c.dir(), Seq: v.folded, Goal: v.goal, Retry: c.retry,
		Pending: []event.Card{}, Queue: []Queued{}, Grants: listOf(c.grants), Todos: listOf(v.todos), Running: listOf(c.running),
		Jobs: []shell.Job{}, Context: Gauge{Used: v.tokens}, Undoable: v.standing(), Undone: listOf(v.undone),
	}
	for _, card := range c.cards {
		s.Pending = append(s.Pending, card.Card)
	}
	if card := c.leftCard(); card != nil {
		s.Pending = append(s.Pending, *card)
	}
	for _, e := range v.queue {
		s.Queue = append(s.Queue, Queued{e.ID, e.Text, e.Attachments})
	}
	if c.shell != nil {
		s.Jobs = listOf(c.shell.Jobs())
	}
	if cfgErr == nil {
		if model, err := v.model(cfg); err == nil {
			s.Model, s.Context.Window = model.Ref, model.ContextWindow
		}
	}
	return s
}

// listOf copies items into a list that is never nil.
func listOf[T any](items []T) []T { return append([]T{}, items...) }

// summary needs mu.
func (c *Conversation) summary() Summary {
	s := summaryOf(c.log.Meta(), Idle)
	if s.Problem = c.problem; len(c.cards) > 0 {
		s.Status = Waiting
	} else if c.turn != nil {
		s.Status = Running
	}
	return s
}

// standing lists the turns whose changes have not been undone.
func (v *view) standing() []int {
	return slices.DeleteFunc(listOf(v.edits), func(turn int) bool { return slices.Contains(v.undone, turn) })
}

// Retrying returns the wait before another attempt at a request, if one is on.
func (c *Conversation) Retrying() *agent.Retry {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.retry
}
