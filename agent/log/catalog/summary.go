package catalog

import (
	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/providers/phrase"
)

// Status is what a conversation is doing.
type Status string

// The statuses. Waiting means that a card needs a person.
const (
	Idle    Status = "idle"
	Running Status = "running"
	Waiting Status = "waiting"
)

// Summary is a conversation as a list shows it.
type Summary struct {
	ID string `json:"id"`
	event.Label
	Workspace string `json:"workspace"`
	// Parent is set for a subagent's or planner's conversation.
	Parent string `json:"parent,omitempty"`
	// Worktree is the branch of the conversation's own worktree, while it has one.
	Worktree string `json:"worktree,omitempty"`
	// Created and Updated are in Unix milliseconds.
	Created  int64        `json:"created"`
	Updated  int64        `json:"updated"`
	Messages int          `json:"messages"`
	Totals   event.Totals `json:"totals"`
	Status   Status       `json:"status"`
	// Asking says that a plan or question awaits an answer. After a restart it does so while idle.
	Asking bool `json:"asking,omitempty"`
	// Stalled says that a restart broke off a turn, which waits for a person to carry it on.
	Stalled bool `json:"stalled,omitempty"`
	// Problem says why the conversation cannot be opened or saved.
	Problem string `json:"problem,omitempty"`
	// ProblemPhrase is Problem with its key.
	ProblemPhrase phrase.Phrase `json:"problemPhrase,omitzero"`
	// Shells says that a person's terminal or command runs in it.
	Shells bool `json:"-"`
	// TimesEnded counts, in a List, the times that its work has ended in this process.
	// A watcher can miss a short turn's Status, but not this.
	TimesEnded int `json:"-"`

	// Work is the folder in that worktree where its tools work.
	Work string `json:"-"`
}

// NeedsPerson reports whether the conversation has a card to answer, work to carry on, or a failure to see.
func (s Summary) NeedsPerson() bool {
	return s.Status == Waiting || s.Asking || s.Stalled || s.UnseenFailure && !s.Archived
}

// SummaryOf describes a stored conversation.
func SummaryOf(meta store.Meta, status Status) Summary {
	s := Summary{
		ID: meta.ID, Label: meta.Label, Workspace: meta.Workspace, Parent: meta.Parent, Created: meta.Created,
		Updated: meta.Updated, Messages: meta.Messages, Totals: meta.Totals, Status: status, Asking: meta.Asking, Stalled: meta.Stalled,
		Problem: meta.Problem.String(), ProblemPhrase: meta.Problem.Keyed(),
	}
	if meta.Worktree != nil && !meta.LeftWorktree {
		s.Worktree, s.Work = meta.Worktree.Branch, meta.Worktree.Workspace
	}
	return s
}
