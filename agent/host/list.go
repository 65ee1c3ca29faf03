package host

import (
	"cmp"
	"os"
	"reflect"
	"slices"
	"sync"
	"time"

	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/providers/phrase"
)

// rescanAfter is how stale the list may be about other processes' work.
const rescanAfter = 10 * time.Second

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
	// Problem says why the conversation cannot be opened or saved.
	Problem string `json:"problem,omitempty"`
	// ProblemPhrase is Problem with its key.
	ProblemPhrase phrase.Phrase `json:"problemPhrase,omitzero"`
	// Rests counts, in a List, the times that its work has ended in this process.
	// A watcher can miss a short turn's Status, but not this.
	Rests int `json:"-"`

	// work is the folder in that worktree where its tools work.
	work string
}

// NeedsPerson reports whether the conversation has a card to answer.
func (s Summary) NeedsPerson() bool { return s.Status == Waiting || s.Asking }

func summaryOf(meta store.Meta, status Status) Summary {
	s := Summary{
		ID: meta.ID, Label: meta.Label, Workspace: meta.Workspace, Parent: meta.Parent, Created: meta.Created,
		Updated: meta.Updated, Messages: meta.Messages, Totals: meta.Totals, Status: status, Asking: meta.Asking, Problem: meta.Problem.String(), ProblemPhrase: meta.Problem.Keyed(),
	}
	if meta.Worktree != nil && !meta.LeftWorktree {
		s.Worktree, s.work = meta.Worktree.Branch, meta.Worktree.Workspace
	}
	return s
}

// listing is the summaries of all conversations, and who watches them.
type listing struct {
	scan    sync.Mutex
	scanned time.Time
	// stamps holds when each sidecar, and under "" the store's folder, had last changed.
	stamps map[string]time.Time

	mu        sync.Mutex
	summaries map[string]Summary
	watchers  map[chan struct{}]struct{}
}

// List returns the conversations that people started, the latest first.
func (h *Host) List() []Summary {
	h.rescan()
	h.list.mu.Lock()
	list := make([]Summary, 0, len(h.list.summaries))
	for _, s := range h.list.summaries {
		if s.Parent == "" {
			list = append(list, s)
		}
	}
	h.list.mu.Unlock()
	slices.SortFunc(list, func(a, b Summary) int { return cmp.Or(cmp.Compare(b.Updated, a.Updated), cmp.Compare(b.ID, a.ID)) })
	return list
}

// Latest returns the id of the conversation last used in a workspace.
func (h *Host) Latest(workspace string) (string, error) {
	workspace = cmp.Or(workspace, h.opts.Dir)
	for _, s := range h.List() {
		if s.Workspace == workspace && s.Messages > 0 {
			return s.ID, nil
		}
	}
	return "", failf(ErrNotFound, "there is no conversation to continue in %s; start a new one", workspace)
}

// rescan takes in what other processes have added, changed or removed.
func (h *Host) rescan() {
	l := &h.list
	l.scan.Lock()
	defer l.scan.Unlock()
	info, err := os.Stat(h.store.Dir)
	due := time.Since(l.scanned) > rescanAfter
	if err != nil || !due && info.ModTime().Equal(l.stamps[""]) {
		return
	}
	ids, err := h.store.IDs()
	if err != nil {
		h.opts.Logger.Error("list conversations", "error", err)
		return
	}
	stamps := map[string]time.Time{"": info.ModTime()}
	for _, id := range ids {
		stamp, known := l.stamps[id]
		if !known || due {
			stamp = h.store.Stamp(id)
		}
		if !known || !stamp.Equal(l.stamps[id]) {
			meta, err := h.store.Meta(id)
			if err != nil {
				continue
			}
			l.put(summaryOf(meta, Idle), false)
		}
		stamps[id] = stamp
	}
	for id := range l.stamps {
		if _, ok := stamps[id]; !ok {
			l.remove(id)
		}
	}
	if l.stamps = stamps; due {
		l.scanned = time.Now()
	}
}

// put records a summary. One from disk never replaces that of a conversation
// that is at work in this process.
func (l *listing) put(s Summary, live bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	old, known := l.summaries[s.ID]
	if known && !live && (old.Status != Idle || old.Updated > s.Updated) {
		return
	}
	if l.summaries == nil {
		l.summaries = map[string]Summary{}
	}
	if s.Rests = old.Rests; known && old.Status != Idle && s.Status == Idle {
		s.Rests++
	}
	l.summaries[s.ID] = s
	// Totals change with every request, and no list is worth redrawing for that.
	if old.Totals = s.Totals; !reflect.DeepEqual(old, s) && s.Parent == "" {
		l.signal()
	}
}

func (l *listing) remove(id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.summaries, id)
	l.signal()
}

func (l *listing) signal() {
	for watcher := range l.watchers {
		select {
		case watcher <- struct{}{}:
		default:
		}
	}
}

// Watch returns a channel that signals when the list has changed, and the
// function that ends the watch.
func (h *Host) Watch() (changed <-chan struct{}, stop func()) {
	l, watcher := &h.list, make(chan struct{}, 1)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.watchers == nil {
		l.watchers = map[chan struct{}]struct{}{}
	}
	l.watchers[watcher] = struct{}{}
	return watcher, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.watchers, watcher)
	}
}
