// Package search finds conversations by their words, in English and Chinese,
// ranked by BM25.
//
// The index is a folder of segments, which say in which passages of which log each term
// occurs. Snippets are read back from the logs. Each search first takes in what any
// process has appended since, and holds nothing in memory afterwards.
//
// The logs are the truth, so the folder needs no lock and no sync: a segment is written
// whole and then named, what two processes both wrote is dropped once, and whatever is
// lost or damaged is read from the logs again.
package search

import (
	"cmp"
	"context"
	"sync"
	"time"
)

// Index is the terms of many conversations. It is safe for concurrent use.
type Index struct {
	// Dir is its folder.
	Dir string
	// Log gives the path of a conversation's log.
	Log func(id string) string
	// Stint is how long one caller indexes before another has its turn. Zero is 400 ms, or
	// longer among so many logs that looking at them all would take most of that.
	Stint time.Duration

	mu sync.Mutex
	// unsaved are segments that could not be written, as on a full disk, by name.
	unsaved map[string][]byte
	// dropped are those that could not be removed.
	dropped map[string]bool
}

// Progress is how many of the conversations to search are in the index.
type Progress struct{ Done, Total int }

// Whole reports whether all are.
func (p Progress) Whole() bool { return p.Done == p.Total }

// CatchUp takes in what some conversations have gained, or stops when ctx ends.
func (x *Index) CatchUp(ctx context.Context, among []Conversation) {
	for !x.advance(ctx, among, func(*view, Progress) {}).Whole() && ctx.Err() == nil {
	}
}

// Prune takes out the words of every conversation whose log is gone.
func (x *Index) Prune() {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.dropForeign()
	x.tidy(x.survey(nil))
}

// advance indexes for one stint, and lets use read the index as it then is.
func (x *Index) advance(ctx context.Context, among []Conversation, use func(*view, Progress)) Progress {
	x.mu.Lock()
	defer x.mu.Unlock()
	began := time.Now()
	v := x.survey(among)
	defer x.tidy(v)
	deadline := time.Now().Add(cmp.Or(x.Stint, max(400*time.Millisecond, 3*time.Since(began))))
	progress, b, started := Progress{Total: len(among)}, &builder{}, false
	for _, c := range among {
		if log := v.logs[c.ID]; log.stale() {
			if ctx.Err() != nil || started && time.Now().After(deadline) {
				continue
			}
			started = true
			if log.catchUp(x.Log(c.ID), b); b.size >= fullSegment {
				v.add(x.publish(b))
				b = &builder{}
			}
		}
		progress.Done++
	}
	v.add(x.publish(b))
	if ctx.Err() == nil {
		use(v, progress)
	}
	return progress
}
