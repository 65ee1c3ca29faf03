package journal

import (
	"cmp"
	"slices"

	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/tools"
)

// View is what is known of a conversation from its log. The fold never changes a
// slice in place, so a copy stays as it was.
type View struct {
	// Seq is the number of the last event taken in.
	Seq      int
	Settings event.Settings
	Prefix   *event.Prefix
	Queue    []event.Queued
	Goal     *event.Goal
	Todos    []tools.Todo
	// Planner is the id of the planner's conversation.
	Planner string
	// Asked is the latest plan or question.
	Asked event.Card
	// Open is the number of the message whose turn has not ended.
	Open int
	// Ended are the turns that a message began, oldest first. Edits are the turns that
	// changed something, and Undone those of them that are undone, in the order of undoing.
	Ended, Edits, Undone []int
	// Away are the Edits of the folder that the conversation has left: its worktree or, once
	// that is restored, the main checkout.
	Away, awayUndone []int
	// Tokens is the size of the history as last measured.
	Tokens int
}

// Standing lists the turns whose changes have not been undone.
func (v View) Standing() []int {
	return without(v.Edits, func(turn int) bool { return slices.Contains(v.Undone, turn) })
}

// without returns a new list, which is never nil.
func without[T any](items []T, drop func(T) bool) []T {
	return slices.DeleteFunc(append([]T{}, items...), drop)
}

type fold struct {
	View
	// told is the latest standing note by topic, and noticed every notice's text.
	told    map[string]string
	noticed map[string]bool
	// seen is how the model last saw each file.
	seen map[string]string
	// windows and blind are what refusals have taught about models.
	windows map[string]int
	blind   map[string]bool
}

func newFold() fold {
	return fold{told: map[string]string{}, noticed: map[string]bool{}, seen: map[string]string{}, windows: map[string]int{}, blind: map[string]bool{}}
}

func (f *fold) catchUp(log *store.Log) {
	events := log.Since(f.Seq)
	last := f.Seq + len(events)
	var all []event.Event
	if f.told == nil || slices.ContainsFunc(events, event.Is[event.Rewound]) {
		*f = newFold()
		all = log.Since(0)[:last]
		events = event.Shown(all)
	}
	for _, e := range events {
		f.apply(e)
	}
	// A message that a rewind took back has still left the queue.
	for _, e := range all {
		if message, ok := e.Payload.(event.User); ok {
			f.dequeue(message.ID)
		}
	}
	f.Seq = last
}

func (f *fold) apply(e event.Event) {
	switch p := e.Payload.(type) {
	case event.Configured:
		if p.Settings.LeftWorktree != f.Settings.LeftWorktree {
			f.Edits, f.Undone, f.Away, f.awayUndone = f.Away, f.awayUndone, f.Edits, f.Undone
		}
		f.Settings = p.Settings
	case event.Prefix:
		f.Prefix = &p
	case event.Queued:
		if i := f.queued(p.ID); i >= 0 {
			f.Queue = slices.Replace(slices.Clone(f.Queue), i, i+1, p)
		} else {
			f.Queue = append(f.Queue, p)
		}
	case event.Withdrawn:
		f.dequeue(p.ID)
	case event.User:
		f.dequeue(p.ID)
		f.Open = cmp.Or(f.Open, e.Seq)
	case event.Asked:
		if !p.Card.Kind.Approves() {
			f.Asked = p.Card
		}
	case event.Note:
		if p.Topic != "" {
			f.told[p.Topic] = p.Text
		}
		for _, saw := range p.Sightings {
			f.seen[saw.Path] = saw.Hash
		}
	case event.ToolResult:
		if p.Detail != nil && p.Detail.Saw != nil {
			f.seen[p.Detail.Saw.Path] = p.Detail.Saw.Hash
		}
		if p.Detail != nil && p.Detail.Todos != nil {
			f.Todos = p.Detail.Todos
		}
	case event.Notice:
		f.noticed[p.Text] = true
		switch p.Code {
		case event.CodeWindow:
			f.windows[p.Model] = p.Window
		case event.CodeNoImages:
			f.blind[p.Model] = true
		}
	case event.Billed:
		if r := p.Request; r.Purpose == event.ForStep {
			if f.Tokens = r.Usage.Prompt + r.Usage.Completion; r.Usage.Prompt > f.windows[r.Model] && !r.Estimated {
				// The window was misjudged, or the server has been given a larger one.
				delete(f.windows, r.Model)
			}
		}
	case event.Compacted:
		f.Tokens = p.Compaction.After
	case event.Rewound:
		if f.Open, f.Tokens = 0, 0; p.Clears() {
			// The model's memory goes. Settings, the queue and the means of undoing stay.
			was := f.View
			*f = newFold()
			f.Settings, f.Prefix, f.Queue, f.Ended, f.Edits, f.Undone = was.Settings, was.Prefix, was.Queue, was.Ended, was.Edits, was.Undone
			f.Away, f.awayUndone = was.Away, was.awayUndone
		} else {
			gone := func(turn int) bool { return turn >= p.From }
			f.Edits, f.Undone = without(f.Edits, gone), without(f.Undone, gone)
		}
	case event.TurnEnd:
		if f.Open != 0 {
			f.Ended = append(f.Ended, p.Turn)
		}
		if f.Open = 0; p.Changes.Any() {
			f.Edits = append(f.Edits, p.Turn)
		}
	case event.Amended:
		if i, listed := slices.BinarySearch(f.Edits, p.Turn); !listed && p.Changes.Any() {
			f.Edits = slices.Insert(slices.Clone(f.Edits), i, p.Turn)
		}
	case event.Undone:
		if slices.Contains(f.Edits, p.Turn) {
			f.Undone = append(f.Undone, p.Turn)
		}
	case event.Redone:
		f.Undone = without(f.Undone, func(turn int) bool { return turn == p.Turn })
	case event.GoalSet:
		f.Goal = &p.Goal
	case event.Spawned:
		if p.Child.Planner {
			f.Planner = p.Child.ID
		}
	}
}

func (f *fold) queued(id string) int {
	return slices.IndexFunc(f.Queue, func(message event.Queued) bool { return message.ID == id })
}

func (f *fold) dequeue(id string) {
	if f.queued(id) >= 0 {
		f.Queue = without(f.Queue, func(message event.Queued) bool { return message.ID == id })
	}
}

// LastTurn is how the last turn ended. It is zero if there is none, or it is open.
func LastTurn(events []event.Event) (end event.TurnEnd, open bool) {
	end, ended := event.Last[event.TurnEnd](events)
	if _, began := event.Last[event.User](events); began > ended {
		return event.TurnEnd{}, true
	}
	return end, false
}

// Result is the model's answer to the latest message: the text that it wrote since
// its last tool call.
func Result(events []event.Event) (answer string) {
	for _, e := range slices.Backward(event.Visible(events)) {
		switch p := e.Payload.(type) {
		case event.User:
			return answer
		case event.Assistant:
			answer = p.Text + answer
		case event.Note:
			if p.Code == event.CodeRedo && answer != "" {
				return answer
			}
		case event.Planned:
			if answer != "" {
				return answer
			}
			answer = p.Text
		case event.ToolResult, event.GoalSet:
			if answer != "" {
				return answer
			}
		}
	}
	return answer
}
