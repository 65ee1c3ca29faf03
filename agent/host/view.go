package host

import (
	"slices"

	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/tools"
)

// view is what the host needs to know of a log, folded from its events.
type view struct {
	// folded is the number of the last event taken in.
	folded int

	settings event.Settings
	prefix   *event.Prefix
	queue    []event.Queued
	goal     *event.Goal
	todos    []tools.Todo
	// planner is the id of the planner's conversation.
	planner string

	// asked is the latest plan or question.
	asked *event.Card

	// open is the number of the message whose turn has not ended.
	open int
	// edits are the ended turns that changed files, oldest first, and undone those
	// of them that are undone, in the order of undoing.
	edits, undone []int
	// tokens is the size of the history as last measured.
	tokens int

	// told is the latest standing note by name, and noticed every notice's text.
	told    map[string]string
	noticed map[string]bool
	// seen is how the model last saw each file.
	seen map[string]string
	// windows and blind are what refusals have taught about models.
	windows map[string]int
	blind   map[string]bool
}

func (v *view) catchUp(log *store.Log) {
	events := log.Since(v.folded)
	folded := v.folded + len(events)
	if v.told == nil || slices.ContainsFunc(events, event.Is[event.Rewound]) {
		*v = view{told: map[string]string{}, noticed: map[string]bool{}, seen: map[string]string{}, windows: map[string]int{}, blind: map[string]bool{}}
		all := log.Since(0)[:folded]
		events = event.Visible(all)
		// A message that a rewind took back has still left the queue.
		defer func() {
			for _, e := range all {
				if message, ok := e.Payload.(event.User); ok {
					v.dequeue(message.ID)
				}
			}
		}()
	}
	for i := range events {
		v.apply(&events[i])
	}
	v.folded = folded
}

func (v *view) apply(e *event.Event) {
	switch p := e.Payload.(type) {
	case event.Configured:
		if p.Settings.LeftWorktree && !v.settings.LeftWorktree {
			v.edits, v.undone = nil, nil
		}
		v.settings = p.Settings
	case event.Prefix:
		v.prefix = new(p)
	case event.Queued:
		if i := v.queued(p.ID); i >= 0 {
			v.queue[i] = p
		} else {
			v.queue = append(v.queue, p)
		}
	case event.Withdrawn:
		v.dequeue(p.ID)
	case event.User:
		if v.dequeue(p.ID); v.open == 0 {
			v.open = e.Seq
		}
	case event.Asked:
		v.asked = new(p.Card)
	case event.Note:
		if p.Topic != "" {
			v.told[p.Topic] = p.Text
		}
		for _, saw := range p.Sightings {
			v.seen[saw.Path] = saw.Hash
		}
	case event.ToolResult:
		v.applyKnowledge(p)
	case event.Notice:
		v.applyNotice(p)
	case event.Billed:
		if p.Request.Purpose == event.ForStep {
			v.tokens = p.Request.Usage.Prompt + p.Request.Usage.Completion
			if p.Request.Usage.Prompt > v.windows[p.Request.Model] {
				// The window was misjudged, or the server has been given a larger one.
				delete(v.windows, p.Request.Model)
			}
		}
	case event.Compacted:
		v.tokens = p.Compaction.After
	case event.Rewound:
		v.open, v.tokens = 0, 0
	case event.TurnEnd:
		if v.open = 0; p.Changes != nil && len(p.Changes.Files) > 0 {
			v.edits = append(v.edits, p.Turn)
		}
	case event.Undone:
		if slices.Contains(v.edits, p.Turn) {
			v.undone = append(v.undone, p.Turn)
		}
	case event.Redone:
		v.undone = slices.DeleteFunc(v.undone, func(turn int) bool { return turn == p.Turn })
	case event.GoalSet:
		v.goal = new(p.Goal)
	case event.Spawned:
		if p.Child.Planner {
			v.planner = p.Child.ID
		}
	}
}

// applyKnowledge follows what the model has been told and shown.
func (v *view) applyKnowledge(e event.ToolResult) {
	if e.Detail == nil {
		return
	}
	if saw := e.Detail.Saw; saw != nil {
		v.seen[saw.Path] = saw.Hash
	}
	if e.Detail.Todos != nil {
		v.todos = e.Detail.Todos
	}
}

func (v *view) applyNotice(e event.Notice) {
	v.noticed[e.Text] = true
	switch e.Code {
	case event.CodeWindow:
		v.windows[e.Model] = e.Window
	case event.CodeNoImages:
		v.blind[e.Model] = true
	}
}

func (v *view) queued(id string) int {
	return slices.IndexFunc(v.queue, func(e event.Queued) bool { return e.ID == id })
}

func (v *view) dequeue(id string) {
	if i := v.queued(id); i >= 0 {
		v.queue = slices.Delete(v.queue, i, i+1)
	}
}
