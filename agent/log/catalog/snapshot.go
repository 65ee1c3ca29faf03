package catalog

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"reasonix/agent/log/internal/memo"
	"reasonix/agent/log/store"
)

// The snapshot holds all sidecars in one file, so that a process's first list opens only
// those that have changed.

const (
	snapshotVersion = 1
	// worthSaving is how many sidecars must have been opened for a new snapshot to pay.
	worthSaving = 200
	// settled is the age from which a further change is sure to give a folder another time.
	settled = 2 * time.Second
)

// listing is a sidecar, with when it and its folder had last changed, in Unix nanoseconds.
type listing struct {
	Folder, Stamp int64
	Meta          store.Meta
}

// listings returns those of the conversations that can be read.
func (c *Catalog) listings(ids []string) []listing {
	saved, _ := memo.Load[listing](c.snapshot, snapshotVersion)
	byID := make(map[string]*listing, len(saved))
	for i := range saved {
		byID[saved[i].Meta.ID] = &saved[i]
	}
	all, fresh, old := make([]listing, 0, len(ids)), 0, time.Now().Add(-settled).UnixNano()
	worthKeeping := func(l listing) bool { return l.Folder < old && l.Meta.Problem.IsZero() }
	for _, id := range ids {
		info, err := os.Stat(filepath.Join(c.Store.Dir, id))
		if err != nil {
			continue
		}
		if l := byID[id]; l != nil && l.Folder == info.ModTime().UnixNano() {
			all = append(all, *l)
			delete(byID, id)
			continue
		}
		l := listing{Folder: info.ModTime().UnixNano(), Stamp: c.Store.Stamp(id).UnixNano()}
		if l.Meta, err = c.Store.Meta(id); err != nil {
			continue
		}
		all = append(all, l)
		if delete(byID, id); worthKeeping(l) {
			fresh++
		}
	}
	// What is left of the snapshot has been deleted.
	if fresh >= worthSaving || len(byID) > 0 {
		memo.Save(c.snapshot, snapshotVersion, slices.DeleteFunc(slices.Clone(all), func(l listing) bool { return !worthKeeping(l) }))
	}
	return all
}

func (c *Catalog) pruneSnapshot() {
	saved, ok := memo.Load[listing](c.snapshot, snapshotVersion)
	ids, err := c.Store.IDs()
	if !ok || err != nil {
		memo.Remove(c.snapshot)
		return
	}
	left := slices.DeleteFunc(saved, func(l listing) bool {
		_, found := slices.BinarySearch(ids, l.Meta.ID)
		return !found
	})
	if len(left) < len(saved) {
		memo.Save(c.snapshot, snapshotVersion, left)
	}
}
