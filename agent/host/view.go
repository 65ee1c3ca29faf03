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
	prefix   *event.Event
	queue    []event.Event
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
	if v.told == nil || slices.ContainsFunc(events, func(e event.Event) bool { return e.Type == event.Rewound }) {
		*v = view{told: map[string]string{}, noticed: map[string]bool{}, seen: map[string]string{}, windows: map[string]int{}, blind: map[string]bool{}}
		all := log.Since(0)[:folded]
		events = event.Visible(all)
		// A message that a rewind took back has still left the queue.
		defer func() {
			for _, e := range all {
				if e.Type == event.User {
					v.dequeue(e.ID)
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
	switch e.Type {
	case event.Configured:
		if e.Settings.LeftWorktree && !v.settings.LeftWorktree {
			v.edits, v.undone = nil, nil
		}
		v.settings = *e.Settings
	case event.Prefix:
		v.prefix = new(*e)
	case event.Queued:
		if i := v.queued(e.ID); i >= 0 {
			v.queue[i] = *e
		} else {
			v.queue = append(v.queue, *e)
		}
	case event.Withdrawn:
		v.dequeue(e.ID)
	case event.User:
		if v.dequeue(e.ID); v.open == 0 {
			v.open = e.Seq
		}
	case event.Asked:
		v.asked = e.Card
	case event.Note, event.ToolResult:
		v.applyKnowledge(e)
	case event.Notice:
		v.applyNotice(e)
	case event.Billed:
		if e.Request.Purpose == event.ForStep {
			v.tokens = e.Request.Usage.Prompt + e.Request.Usage.Completion
			if e.Request.Usage.Prompt > v.windows[e.Request.Model] {
				// The window was misjudged, or the server has been given a larger one.
				delete(v.windows, e.Request.Model)
			}
		}
	case event.Compacted:
		v.tokens = e.Compaction.After
	case event.Rewound:
		v.open, v.tokens = 0, 0
	case event.TurnEnd:
		if v.open = 0; e.Changes != nil && len(e.Changes.Files) > 0 {
			v.edits = append(v.edits, e.Target)
		}
	case event.Undone:
		if slices.Contains(v.edits, e.Target) {
			v.undone = append(v.undone, e.Target)
		}
	case event.Redone:
		v.undone = slices.DeleteFunc(v.undone, func(turn int) bool { return turn == e.Target })
	case event.GoalSet:
		v.goal = e.Goal
	case event.Spawned:
		if e.Child.Planner {
			v.planner = e.Child.ID
		}
	}
}

// applyKnowledge follows what the model has been told and shown.
func (v *view) applyKnowledge(e *event.Event) {
	if e.Type == event.Note && e.Name != "" {
		v.told[e.Name] = e.Text
	}
	for _, saw := range e.Sightings {
		v.seen[saw.Path] = saw.Hash
	}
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

func (v *view) applyNotice(e *event.Event) {
	v.noticed[e.Text] = true
	switch e.Code {
	case event.CodeWindow:
		v.windows[e.Name] = e.Target
	case event.CodeNoImages:
		v.blind[e.Name] = true
	}
}

func (v *view) queued(id string) int {
	return slices.IndexFunc(v.queue, func(e event.Event) bool { return e.ID == id })
}

func (v *view) dequeue(id string) {
	if i := v.queued(id); i >= 0 {
		v.queue = slices.Delete(v.queue, i, i+1)
	}
}
