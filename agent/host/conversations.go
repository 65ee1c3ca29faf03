package host

import (
	"cmp"

	"reasonix/agent/conversation"
	"reasonix/agent/conversation/turn"
	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/agent/review"
	"reasonix/agent/workspace"
)

// Defaults returns the settings that a new conversation in a workspace gets.
func (h *Host) Defaults(w *workspace.Workspace) (event.Settings, error) {
	return h.settings(w, conversation.New{}, true)
}

// settings leaves the default model for the first turn to pin, so that first-run setup
// can still change it, unless it is to be shown.
func (h *Host) settings(w *workspace.Workspace, n conversation.New, showModel bool) (event.Settings, error) {
	cfg, err := w.Config()
	if err != nil {
		return event.Settings{}, err
	}
	change := conversation.Change{
		Preset: new(cmp.Or(n.Preset, h.preset, cfg.Permissions.Preset)), Mode: new(cmp.Or(n.Mode, h.mode, string(event.ModeNormal))),
		Effort: new(cmp.Or(n.Effort, h.Effort)), CapUSD: &n.CapUSD,
	}
	if model := cmp.Or(n.Model, h.Model); model != "" || showModel {
		change.Model = &model
	}
	settings := event.Settings{Revision: 1}
	err = change.Apply(&settings, cfg)
	return settings, err
}

// Create starts a conversation. The caller must Release it.
func (h *Host) Create(n conversation.New) (*conversation.Conversation, error) {
	w := h.Workspace(n.Workspace)
	settings, err := h.settings(w, n, false)
	if err != nil {
		return nil, err
	}
	header := store.Header{ID: store.NewID(), Workspace: w.Dir}
	if n.Worktree {
		if header.Worktree, err = review.AddWorktree(h.Life, w, header.ID, n.Carry); err != nil {
			return nil, err
		}
	}
	first := []event.Payload{event.Configured{Settings: settings}}
	if n.Title != "" {
		first = append(first, event.Labelled{Label: event.Label{Title: conversation.TitleOf(n.Title)}})
	}
	return h.Start(header, nil, first...)
}

// Start makes a conversation from the events that it inherits and its first own ones.
// The caller must Release it.
func (h *Host) Start(header store.Header, inherited []event.Event, first ...event.Payload) (*conversation.Conversation, error) {
	return h.acquire(header.ID, func() (*store.Log, error) { return h.Catalog.Store.Create(header, inherited, first...) })
}

// Get opens a conversation. The caller must Release it.
func (h *Host) Get(id string) (*conversation.Conversation, error) {
	return h.acquire(id, func() (*store.Log, error) { return h.Catalog.Store.Open(id) })
}

func (h *Host) acquire(id string, open func() (*store.Log, error)) (*conversation.Conversation, error) {
	if h.Life.Err() != nil {
		return nil, turn.ErrShutdown
	}
	return h.open.acquire(id, func(lease conversation.Lease) (*conversation.Conversation, error) {
		log, err := open()
		if err != nil {
			return nil, err
		}
		return conversation.Open(h.Shared, h.workspaceOf(log.Meta().Header), log, lease), nil
	})
}

// Resident counts the conversations in memory.
func (h *Host) Resident() int { return h.open.count() }
