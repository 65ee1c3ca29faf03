package conversation

import (
	"cmp"
	"slices"

	"reasonix/agent"
	"reasonix/agent/conversation/turn"
	"reasonix/agent/gate"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/shell"
)

// State is a conversation at one moment. Its lists are never nil.
type State struct {
	catalog.Summary
	// Settings has the default model filled in, if none is pinned yet.
	event.Settings
	// Dir is the folder that tools work in: the workspace, or the worktree.
	Dir string `json:"dir"`
	// Seq is the number of the last stored event.
	Seq     int                `json:"seq"`
	Pending []event.Card       `json:"pending"`
	Queue   []Queued           `json:"queue"`
	Grants  []gate.Grant       `json:"grants"`
	Goal    *event.Goal        `json:"goal,omitempty"`
	Todos   []tools.Todo       `json:"todos"`
	Running []turn.RunningCall `json:"running"`
	Jobs    []shell.Job        `json:"jobs"`
	Context Gauge              `json:"context"`
	Retry   *agent.Retry       `json:"retry,omitempty"`
	Silence *agent.Silence     `json:"silence,omitempty"`
	// Copying says how far work for undo has come, once that has taken a second.
	Copying phrase.Phrase `json:"copying,omitzero"`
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

// Gauge is how full the model's window is, in tokens. Window is zero when
// compaction is off.
type Gauge struct {
	Used   int `json:"used"`
	Window int `json:"window"`
}

// Copying is that of State.
func (c *Conversation) Copying() phrase.Phrase { return c.presence.progress() }

// State returns the conversation as it is now.
func (c *Conversation) State() State {
	cfg, cfgErr := c.Workspace.RecentConfig()
	c.mu.Lock()
	defer c.mu.Unlock()
	// The cards come first, so that the view holds the calls that they are about.
	cards, grants := c.Gate.Open()
	v := c.Log.View()
	s := State{
		Summary: c.presence.summary(len(cards) > 0), Settings: v.Settings, Dir: c.Dir(), Seq: v.Seq, Pending: cards, Queue: []Queued{}, Grants: grants,
		Goal: v.Goal, Todos: append([]tools.Todo{}, v.Todos...), Running: []turn.RunningCall{}, Jobs: c.Jobs.List(),
		Context: Gauge{Used: v.Tokens}, Copying: c.Copying(), Undoable: v.Standing(), Undone: append([]int{}, v.Undone...),
	}
	if c.active != nil {
		s.Running, s.Retry = c.active.Activity()
		s.Silence = cmp.Or(c.active.Silences()...)
	} else if card := c.leftCard(); card.ID != "" {
		s.Pending = append(s.Pending, card)
	}
	for _, message := range v.Queue {
		s.Queue = append(s.Queue, Queued{message.ID, message.Text, message.Attachments})
	}
	if cfgErr == nil {
		if model, err := c.Log.Model(cfg); err == nil {
			s.Model, s.Context.Window = model.Ref, model.ContextWindow
		}
	}
	return s
}

// Card is the pending card with an id, or else the zero one, which Answer refuses.
func (s State) Card(id string) event.Card {
	if i := slices.IndexFunc(s.Pending, func(card event.Card) bool { return card.ID == id }); i >= 0 {
		return s.Pending[i]
	}
	return event.Card{}
}

// RunningJobs counts the jobs that have not ended.
func (s State) RunningJobs() int {
	return len(slices.DeleteFunc(slices.Clone(s.Jobs), func(job shell.Job) bool { return !job.Running }))
}
