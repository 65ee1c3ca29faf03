package host

import (
	"cmp"
	"errors"
	"sync"
	"time"

	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
)

// idleLife is how long a conversation that nothing uses stays in memory, and so
// out of other processes' reach.
const idleLife = 30 * time.Second

// New says how a conversation starts. An empty field takes its default.
type New struct {
	Workspace, Preset, Mode, Model, Effort string
	// Title replaces the automatic one.
	Title string
	// Worktree gives the conversation a git worktree of its own.
	Worktree bool
	// CapUSD replaces the configured spending cap.
	CapUSD float64
}

// slot holds a conversation in memory while anything refers to it.
type slot struct {
	load         sync.Once
	conversation *Conversation
	err          error

	// refs and idle are guarded by the host's mutex.
	refs int
	idle *time.Timer
}

// Defaults returns the settings that a new conversation in a workspace gets.
func (h *Host) Defaults(workspace string) (event.Settings, error) {
	cfg, err := h.Config(workspace)
	if err != nil {
		return event.Settings{}, err
	}
	settings := event.Settings{Mode: event.ModeNormal}
	err = Change{
		Preset: new(cmp.Or(h.opts.Preset, cfg.Permissions.Preset)), Model: new(h.opts.Model), Effort: new(h.opts.Effort),
	}.apply(&settings, cfg)
	return settings, err
}

// Create starts a conversation. The caller must Release it.
func (h *Host) Create(n New) (*Conversation, error) {
	p, err := h.project(n.Workspace)
	if err != nil {
		return nil, err
	}
	cfg, err := p.config()
	if err != nil {
		return nil, err
	}
	settings := event.Settings{Revision: 1}
	change := Change{
		Preset: new(cmp.Or(n.Preset, h.opts.Preset, cfg.Permissions.Preset)), Mode: new(cmp.Or(n.Mode, string(event.ModeNormal))),
		Effort: new(cmp.Or(n.Effort, h.opts.Effort)), CapUSD: &n.CapUSD,
	}
	// The default model is pinned by the first turn, so that first-run setup can still change it.
	if model := cmp.Or(n.Model, h.opts.Model); model != "" {
		change.Model = &model
	}
	if err := change.apply(&settings, cfg); err != nil {
		return nil, err
	}
	header := store.Header{ID: store.NewID(), Workspace: p.dir}
	if n.Worktree {
		if header.Worktree, err = h.addWorktree(p.dir, header.ID); err != nil {
			return nil, err
		}
	}
	events := []event.Payload{event.Configured{Settings: settings}}
	if n.Title != "" {
		events = append(events, event.Labelled{Label: event.Label{Title: titleOf(n.Title)}})
	}
	return h.create(header, nil, events...)
}

func (h *Host) create(header store.Header, inherited []event.Event, events ...event.Payload) (*Conversation, error) {
	return h.acquire(header.ID, func() (*store.Log, error) { return h.store.Create(header, inherited, events...) })
}

// Get opens a conversation. The caller must Release it.
func (h *Host) Get(id string) (*Conversation, error) {
	return h.acquire(id, func() (*store.Log, error) { return h.store.Open(id) })
}

// Read returns a conversation's events without taking it, so also while another
// process has it.
func (h *Host) Read(id string) (Summary, []event.Event, error) {
	_, events, err := h.store.Read(id)
	if err != nil {
		return Summary{}, nil, err
	}
	meta, err := h.store.Meta(id)
	return summaryOf(meta, Idle), events, err
}

func (h *Host) acquire(id string, open func() (*store.Log, error)) (*Conversation, error) {
	h.mu.Lock()
	if h.ctx.Err() != nil {
		h.mu.Unlock()
		return nil, errShutdown
	}
	s := h.open[id]
	if s == nil {
		s = &slot{}
		h.open[id] = s
	}
	s.refs++
	h.mu.Unlock()

	s.load.Do(func() {
		var log *store.Log
		if log, s.err = open(); s.err == nil {
			s.conversation = newConversation(h, s, log)
		}
	})
	if s.err != nil {
		h.drop(id, s)
		return nil, s.err
	}
	return s.conversation, nil
}

// drop forgets a slot, unless another has taken its place.
func (h *Host) drop(id string, s *slot) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.open[id] == s {
		delete(h.open, id)
	}
}

// Release says that the caller is done with the conversation. Its work goes on.
func (c *Conversation) Release() {
	h, s := c.host, c.slot
	h.mu.Lock()
	defer h.mu.Unlock()
	if s.refs--; s.refs > 0 || h.open[c.id] != s {
		return
	}
	if s.idle == nil {
		s.idle = time.AfterFunc(idleLife, c.evict)
	}
	s.idle.Reset(idleLife)
}

// retain keeps the conversation in memory until one more Release.
func (c *Conversation) retain() {
	c.host.mu.Lock()
	defer c.host.mu.Unlock()
	c.slot.refs++
}

// evict closes an unused conversation, unless it has what the log cannot keep.
func (c *Conversation) evict() {
	h, s := c.host, c.slot
	keep := c.hasLiveState()
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case s.refs > 0 || h.open[c.id] != s:
	case keep:
		s.idle.Reset(idleLife)
	default:
		// Closing under the mutex frees the lock before anyone can ask for it again.
		delete(h.open, c.id)
		_ = c.log.Close()
	}
}

func (s *slot) close() error {
	// This waits for an opening that is under way, and forbids a later one.
	s.load.Do(func() { s.err = errShutdown })
	if s.conversation == nil {
		return nil
	}
	return s.conversation.close()
}

// Delete stops a conversation and removes it, with its subagents' conversations,
// checkpoints and worktree.
func (h *Host) Delete(id string) error {
	meta, err := h.store.Meta(id)
	if err != nil {
		return err
	}
	h.mu.Lock()
	s := h.open[id]
	h.mu.Unlock()
	if s != nil {
		err := s.close()
		h.drop(id, s)
		if err != nil {
			return err
		}
	}
	_, events, _ := h.store.Read(id)
	if err := h.store.Delete(id); err != nil {
		return err
	}
	h.list.remove(id)
	errs := []error{h.checkpoints().Forget(id), h.dropWorktree(h.ctx, meta.Header)}
	for _, e := range event.All[event.Spawned](events) {
		// A fork names its source's children too.
		if child, err := h.store.Meta(e.Child.ID); err == nil && child.Parent == id {
			errs = append(errs, h.Delete(child.ID))
		}
	}
	return errors.Join(errs...)
}
