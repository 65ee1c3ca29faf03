// Package storage holds checkpoints, conversations' /tmp and the package caches to one cap.
// It evicts what is worth least first, never what a command is using, and never a person's
// work inside its 30 days.
package storage

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"reasonix/agent/kept"
	"reasonix/agent/log/store"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/checkpoint"
	"reasonix/tools/disk"
)

// Disk is what one home has under the cap.
type Disk struct {
	Home          *workspace.Home
	Conversations *store.Store
}

// Usage is in bytes.
type Usage struct {
	Cap                      int64
	Checkpoints, Tmp, Caches int64
	// Work is the part of Checkpoints that may not be evicted yet.
	Work int64
	// Kept and Indexes are outside the cap. What is kept, a deleted conversation's /tmp
	// included, goes after its 30 days, and an index is as large as its logs make it.
	Kept, Indexes int64
}

// Total is what counts against the cap.
func (u Usage) Total() int64 { return u.Checkpoints + u.Tmp + u.Caches }

// Measure lists every file, so with large caches it takes seconds.
func (d Disk) Measure(ctx context.Context) (Usage, error) {
	usage, _, err := d.survey(ctx, time.Now())
	usage.Kept, _ = disk.Measure(d.Home.Kept.Dir, ctx.Err)
	usage.Indexes, _ = disk.Measure(d.Home.Path("index"), ctx.Err)
	return usage, err
}

func (d Disk) survey(ctx context.Context, now time.Time) (u Usage, all []checkpoint.Holding, err error) {
	ids, err := d.Conversations.IDs()
	if err != nil {
		return u, nil, err
	}
	slices.Sort(ids)
	all, err = d.Home.Checkpoints().Holdings(ctx, now, func(id string) bool { _, found := slices.BinarySearch(ids, id); return found })
	for _, h := range all {
		if u.Checkpoints += h.Size; h.Worth == checkpoint.Work {
			u.Work += h.Size
		}
	}
	// A folder is in use under the name of lock, and is left there empty.
	add := func(dir, lock string, worth checkpoint.Worth) int64 {
		h := checkpoint.Holding{Worth: worth, Evict: func(discard func(string) error) bool {
			return disk.Unused(lock, func() error { return errors.Join(discard(dir), os.MkdirAll(lock, 0o700)) })
		}}
		if h.Size, h.Used = disk.Measure(dir, ctx.Err); h.Size > 0 {
			all = append(all, h)
		}
		return h.Size
	}
	for _, id := range ids {
		u.Tmp += add(d.Conversations.Tmp(id), d.Conversations.Tmp(id), checkpoint.Scratch)
	}
	// Half of a tool's cache can be worse than none.
	caches, _ := os.ReadDir(d.Home.ToolCache())
	for _, cache := range caches {
		u.Caches += add(filepath.Join(d.Home.ToolCache(), cache.Name()), d.Home.ToolCache(), checkpoint.Cache)
	}
	u.Cap = d.Home.Cap()
	return u, all, cmp.Or(err, ctx.Err())
}

// Reclaim removes what is waste at a moment, and then evicts as far as the cap needs.
func (d Disk) Reclaim(ctx context.Context, now time.Time) error {
	u, all, err := d.survey(ctx, now)
	if err != nil {
		return err
	}
	// Moving is quick, so no lock is held for long. What an exit leaves goes the next time.
	trash := d.Home.Path("trash")
	discard := func(path string) error {
		return errors.Join(os.MkdirAll(trash, 0o700), os.Rename(path, filepath.Join(trash, rand.Text())))
	}
	slices.SortFunc(all, func(a, b checkpoint.Holding) int {
		return cmp.Or(cmp.Compare(a.Worth, b.Worth), a.Used.Compare(b.Used))
	})
	// If work fills the cap, the rest keeps some room, or each turn would have to make it again.
	total, goal := u.Total(), max(u.Cap-u.Cap/10, u.Work+u.Cap/4)
	if total <= u.Cap {
		goal = total
	}
	for _, h := range all {
		// What is in use goes once it is free, so nothing of more worth has to go in its place.
		if h.Worth == checkpoint.Waste || h.Worth < checkpoint.Work && total > goal {
			h.Evict(discard)
			total -= h.Size
		}
	}
	return empty(ctx, trash)
}

// empty stops when the context ends, which removing a large tree in one call would not.
func empty(ctx context.Context, trash string) error {
	if _, err := os.Lstat(trash); err != nil {
		return nil
	}
	filepath.WalkDir(trash, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			os.Remove(path)
		}
		return ctx.Err()
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return kept.RemoveAll(trash)
}

const (
	// settle keeps reclaiming off the launch path.
	settle = 5 * time.Second
	// restFactor bounds the share of the time that goes into measuring.
	restFactor = 100
)

// Keep reclaims after tools have written, and hourly, until the context ends.
func (d Disk) Keep(ctx context.Context, failed func(error)) {
	for next := time.After(settle); ; next = time.After(time.Hour) {
		select {
		case <-next:
		case <-d.Home.Wrote():
		case <-ctx.Done():
			return
		}
		// The time of this file says until when all processes rest.
		marker := d.Home.Path("reclaimed")
		if info, err := os.Stat(marker); err == nil {
			select {
			case <-time.After(min(time.Until(info.ModTime()), time.Hour)):
			case <-ctx.Done():
				return
			}
		}
		began := time.Now()
		if err := d.Reclaim(ctx, began); ctx.Err() != nil {
			return
		} else if err != nil {
			failed(err)
		}
		if rest := time.Since(began) * restFactor; rest > time.Second && os.WriteFile(marker, nil, 0o600) == nil {
			os.Chtimes(marker, began, time.Now().Add(rest))
		}
	}
}
