// Package catalog lists, watches and searches the conversations of one home, without
// opening them. Those that are open in this process put their own summaries in it.
package catalog

import (
	"cmp"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"time"

	"reasonix/agent/log/event"
	"reasonix/agent/log/search"
	"reasonix/agent/log/store"
	"reasonix/agent/refusal"
)

// rescanAfter is how stale the list may be about other processes' work.
const rescanAfter = 10 * time.Second

// Catalog is safe for concurrent use.
type Catalog struct {
	Store  *store.Store
	logger *slog.Logger
	index  search.Index
	// snapshot is the path of the memo of all sidecars.
	snapshot string

	scan    sync.Mutex
	scanned time.Time
	// stamps holds when each sidecar, and under "" the store's folder, had last changed.
	stamps map[string]time.Time

	mu        sync.Mutex
	summaries map[string]Summary
	watchers  map[chan struct{}]struct{}
}

// New returns the catalog of a store, whose indexes go in a folder. It reads nothing yet.
func New(s *store.Store, indexes string, logger *slog.Logger) *Catalog {
	return &Catalog{
		Store: s, logger: logger, index: search.Index{Dir: filepath.Join(indexes, "search"), Log: s.LogPath}, snapshot: filepath.Join(indexes, "list"),
		summaries: map[string]Summary{}, watchers: map[chan struct{}]struct{}{},
	}
}

// List returns the conversations that people started, the latest first.
func (c *Catalog) List() []Summary {
	c.rescan()
	c.mu.Lock()
	list := make([]Summary, 0, len(c.summaries))
	for _, s := range c.summaries {
		if s.Parent == "" {
			list = append(list, s)
		}
	}
	c.mu.Unlock()
	slices.SortFunc(list, func(a, b Summary) int { return cmp.Or(cmp.Compare(b.Updated, a.Updated), cmp.Compare(b.ID, a.ID)) })
	return list
}

// In is List for one workspace.
func (c *Catalog) In(workspace string) []Summary {
	return slices.DeleteFunc(c.List(), func(s Summary) bool { return s.Workspace != workspace })
}

// Latest returns the id of the conversation last used in a workspace.
func (c *Catalog) Latest(workspace string) (string, error) {
	for _, s := range c.In(workspace) {
		if s.Messages > 0 {
			return s.ID, nil
		}
	}
	return "", refusal.NotFound.Errorf("there is no conversation to continue in %s; start a new one", workspace)
}

// Worktrees lists the folders in worktrees where a workspace's conversations work.
func (c *Catalog) Worktrees(workspace string) (folders []string) {
	for _, s := range c.In(workspace) {
		if s.Work != "" {
			folders = append(folders, s.Work)
		}
	}
	return folders
}

// AtWork gives the status of each conversation that is not idle in this process,
// subagents included.
func (c *Catalog) AtWork() map[string]Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	statuses := map[string]Status{}
	for id, s := range c.summaries {
		if s.Status != Idle {
			statuses[id] = s.Status
		}
	}
	return statuses
}

// Read returns a conversation's events without taking it, so also while another
// process has it.
func (c *Catalog) Read(id string) (Summary, []event.Event, error) {
	_, events, err := c.Store.Read(id)
	if err != nil {
		return Summary{}, nil, err
	}
	meta, err := c.Store.Meta(id)
	return SummaryOf(meta, Idle), events, err
}

// rescan takes in what other processes have added, changed or removed.
func (c *Catalog) rescan() {
	c.scan.Lock()
	defer c.scan.Unlock()
	info, err := os.Stat(c.Store.Dir)
	due := time.Since(c.scanned) > rescanAfter
	if err != nil || !due && info.ModTime().Equal(c.stamps[""]) {
		return
	}
	ids, err := c.Store.IDs()
	if err != nil {
		c.logger.Error("list conversations", "error", err)
		return
	}
	stamps := map[string]time.Time{"": info.ModTime()}
	if c.stamps == nil {
		for _, l := range c.listings(ids) {
			c.put(SummaryOf(l.Meta, Idle), false)
			stamps[l.Meta.ID] = time.Unix(0, l.Stamp)
		}
		c.stamps, c.scanned = stamps, time.Now()
		return
	}
	for _, id := range ids {
		// One that was deleted here may have been restored elsewhere.
		stamp, known := c.stamps[id]
		c.mu.Lock()
		_, listed := c.summaries[id]
		c.mu.Unlock()
		known = known && listed
		if !known || due {
			stamp = c.Store.Stamp(id)
		}
		if !known || !stamp.Equal(c.stamps[id]) {
			meta, err := c.Store.Meta(id)
			if err != nil {
				continue
			}
			c.put(SummaryOf(meta, Idle), false)
		}
		stamps[id] = stamp
	}
	for id := range c.stamps {
		if _, ok := stamps[id]; !ok {
			c.Remove(id)
		}
	}
	if c.stamps = stamps; due {
		c.scanned = time.Now()
	}
}

// Put records the summary of an open conversation.
func (c *Catalog) Put(s Summary) { c.put(s, true) }

// put never lets a summary from disk replace that of a conversation that is at work
// in this process.
func (c *Catalog) put(s Summary, live bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	old, known := c.summaries[s.ID]
	if known && !live && (old.Status != Idle || old.Shells || old.Updated > s.Updated) {
		return
	}
	if s.TimesEnded = old.TimesEnded; known && old.Status != Idle && s.Status == Idle {
		s.TimesEnded++
	}
	c.summaries[s.ID] = s
	// Totals change with every request, and no list is worth redrawing for that.
	if old.Totals = s.Totals; s.Parent == "" && (!known || !reflect.DeepEqual(old, s)) {
		c.signal()
	}
}

// Remove forgets a conversation that was deleted.
func (c *Catalog) Remove(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.summaries, id)
	c.signal()
}

// Announce wakes the watchers for something that is shown beside the list.
func (c *Catalog) Announce() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.signal()
}

func (c *Catalog) signal() {
	for watcher := range c.watchers {
		select {
		case watcher <- struct{}{}:
		default:
		}
	}
}

// Watch returns a channel that signals when the list has changed, and the
// function that ends the watch.
func (c *Catalog) Watch() (changed <-chan struct{}, stop func()) {
	watcher := make(chan struct{}, 1)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.watchers[watcher] = struct{}{}
	return watcher, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.watchers, watcher)
	}
}
