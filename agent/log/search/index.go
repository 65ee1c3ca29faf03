// Package search finds conversations by their words, in English and Chinese,
// ranked by BM25.
//
// The index lives in memory and holds no text: only which passages of which log
// each term occurs in. It is built by the first search, and each later one takes
// in what any process has appended since. Snippets are read back from the logs.
package search

import (
	"os"
	"slices"
	"sync"
)

// A passage ends once it has this much text or spans this much of the log, which
// bounds what is read for a snippet.
const (
	passageText = 16 << 10
	passageSpan = 64 << 10
)

// Index is the terms of many conversations. The zero value is empty, and it is
// safe for concurrent use.
type Index struct {
	mu       sync.Mutex
	logs     map[string]*indexedLog
	passages []passage
	postings postings
	// dropped counts the passages of logs that were forgotten.
	dropped int
}

// indexedLog is how far one conversation has been taken in.
type indexedLog struct {
	read     int64
	length   int
	passages int
	rewinds  []entry
}

// passage is a run of events in a log. Its postings begin at first.
type passage struct {
	log        *indexedLog
	start, end int64
	first      uint32
}

// Retain forgets every conversation but the given ones.
func (x *Index) Retain(all []Conversation) {
	kept := make(map[string]bool, len(all))
	for _, conversation := range all {
		kept[conversation.Log] = true
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	for path := range x.logs {
		if !kept[path] {
			x.forget(path)
		}
	}
}

func (x *Index) forget(path string) {
	if log := x.logs[path]; log != nil {
		x.dropped += log.passages
		delete(x.logs, path)
	}
}

// compact starts afresh once most of the index is about forgotten logs, since
// postings cannot be taken out one by one.
func (x *Index) compact() {
	if x.logs == nil || x.dropped > len(x.passages)/2 {
		x.logs, x.passages, x.postings, x.dropped = map[string]*indexedLog{}, nil, postings{}, 0
	}
}

// update takes in what a log has gained. It returns nil for one that cannot be
// read, which never hides the others.
func (x *Index) update(path string) *indexedLog {
	log := x.logs[path]
	info, err := os.Stat(path)
	if err == nil && log != nil && log.read == info.Size() {
		return log
	}
	f, openErr := os.Open(path)
	if openErr == nil {
		defer f.Close()
	}
	if err != nil || openErr != nil {
		x.forget(path)
		return nil
	}
	var added []entry
	if log != nil {
		added = slices.Collect(entriesIn(f, log.read, info.Size()))
	}
	// A rewind takes back what was indexed before it, so the log is read anew.
	if log == nil || info.Size() < log.read || slices.ContainsFunc(added, entry.isRewind) {
		x.forget(path)
		log, added = &indexedLog{}, slices.Collect(entriesIn(f, 0, info.Size()))
		x.logs[path] = log
	}
	for _, e := range added {
		if log.read = e.end; e.isRewind() {
			log.rewinds = append(log.rewinds, e)
		}
	}
	x.add(log, slices.DeleteFunc(added, log.skips))
	return log
}

// skips reports whether an entry has no text, or was rewound.
func (l *indexedLog) skips(e entry) bool {
	return e.text == "" || slices.ContainsFunc(l.rewinds, func(r entry) bool { return r.from <= e.seq && e.seq < r.seq })
}

func (x *Index) add(log *indexedLog, entries []entry) {
	counts, first, size := map[term]int{}, 0, 0
	for i, e := range entries {
		tokenise(e.text, func(t token) {
			counts[t.term]++
			log.length++
		})
		size += len(e.text)
		if i+1 < len(entries) && size < passageText && entries[i+1].end-entries[first].start < passageSpan {
			continue
		}
		x.passages = append(x.passages, passage{log, entries[first].start, e.end, uint32(len(x.postings.data))})
		log.passages++
		for t, count := range counts {
			x.postings.add(t, count)
		}
		clear(counts)
		first, size = i+1, 0
	}
}
