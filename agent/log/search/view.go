package search

import (
	"cmp"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"time"
)

// view is the index at one moment, beside the logs as they are.
type view struct {
	segments []*segment
	logs     map[string]*indexedLog
}

// indexedLog is what is known of one conversation.
type indexedLog struct {
	id string
	// exists, size and modified are of the file.
	exists         bool
	size, modified int64
	// chain are the live pieces, in order, and all are these with the others.
	chain, all []*piece
}

// survey opens the segments, and looks at each log that they or among name.
func (x *Index) survey(among []Conversation) *view {
	v := &view{logs: make(map[string]*indexedLog, len(among))}
	look := func(id string) {
		if v.logs[id] != nil {
			return
		}
		log := &indexedLog{id: id}
		if info, err := os.Stat(x.Log(id)); err == nil {
			log.exists, log.size, log.modified = true, info.Size(), info.ModTime().UnixNano()
		}
		v.logs[id] = log
	}
	segments := x.open()
	for _, c := range among {
		look(c.ID)
	}
	for _, s := range segments {
		for _, p := range s.pieces {
			look(p.id)
		}
	}
	v.add(segments...)
	return v
}

func (v *view) add(segments ...*segment) {
	var touched []*indexedLog
	for _, s := range segments {
		if s == nil {
			continue
		}
		v.segments = append(v.segments, s)
		for _, p := range s.pieces {
			log := v.logs[p.id]
			log.all, touched = append(log.all, p), append(touched, log)
			log.chain = nil
		}
	}
	for _, log := range touched {
		if log.chain == nil {
			log.link()
		}
	}
}

// link picks the pieces that count: those of the latest epoch that leave no gap. Every
// process picks alike, and of two copies the later, which a merge has just made.
func (l *indexedLog) link() {
	slices.SortFunc(l.all, func(a, b *piece) int {
		return cmp.Or(cmp.Compare(b.epoch, a.epoch), cmp.Compare(a.from, b.from), cmp.Compare(b.to, a.to), cmp.Compare(b.in.name, a.in.name))
	})
	l.chain = make([]*piece, 0, len(l.all))
	at := int64(0)
	for _, p := range l.all {
		if p.live = l.exists && p.from == at && (at == 0 || p.epoch == l.chain[0].epoch); p.live {
			l.chain, at = append(l.chain, p), p.to
		}
	}
}

// last is the end of the chain, or a piece of nothing.
func (l *indexedLog) last() *piece {
	if len(l.chain) == 0 {
		return &piece{}
	}
	return l.chain[len(l.chain)-1]
}

func (l *indexedLog) stale() bool {
	return l.exists && (l.size != l.last().to || l.modified != l.last().modified)
}

// catchUp adds what the log has gained. One that cannot be read never hides the others.
func (l *indexedLog) catchUp(path string, b *builder) {
	f, err := os.Open(path)
	if err != nil {
		return
	}
	defer f.Close()
	last := l.last()
	p := piece{id: l.id, epoch: last.epoch, from: last.to, modified: l.modified}
	grew := last.to > 0 && l.size > last.to && tailOf(f, last.to) == last.tail
	var added []entry
	if grew {
		added = slices.Collect(entriesIn(f, last.to, l.size))
	}
	// A rewind takes back what was indexed before it, so the log is read anew.
	if !grew || slices.ContainsFunc(added, entry.isRewind) {
		p.from, p.epoch = 0, time.Now().UnixNano()
		if len(l.all) > 0 {
			p.epoch = max(p.epoch, l.all[0].epoch+1)
		}
		added = slices.Collect(entriesIn(f, 0, l.size))
	}
	if len(added) == 0 {
		return
	}
	for _, e := range added {
		if p.to = e.end; e.isRewind() {
			p.rewinds = append(p.rewinds, rewind{e.from, e.seq})
		}
	}
	p.tail = tailOf(f, p.to)
	b.add(p, slices.DeleteFunc(added, p.skips))
}

// tailOf tells a log that has grown from one that was cut back, or edited, and then grew.
func tailOf(log io.ReaderAt, end int64) uint32 {
	tail := make([]byte, min(end, 1<<10))
	n, _ := log.ReadAt(tail, end-int64(len(tail)))
	return crc32.ChecksumIEEE(tail[:n])
}

// skips reports whether an entry has no text, or was rewound.
func (p *piece) skips(e entry) bool {
	return e.text == "" || slices.ContainsFunc(p.rewinds, func(r rewind) bool { return r.from <= e.seq && e.seq < r.seq })
}
