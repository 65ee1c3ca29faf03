package search

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"maps"
	"math/bits"
	"slices"
)

// A passage ends once it has this much text or spans this much of the log, which
// bounds what is read for a snippet.
const (
	passageText = 16 << 10
	passageSpan = 64 << 10
)

// blockSize is about how much is read to look up a term in a segment.
const blockSize = 8 << 10

// builder is a segment in the making.
type builder struct {
	pieces   []piece
	passages []passage
	terms    map[term]*postings
	// size is about that of the file.
	size int
}

type postings struct {
	data []byte
	// last is the passage of the last posting, and count how often the term is in the next.
	last, count int
}

func (b *builder) postingsOf(t *term) *postings {
	p := b.terms[*t]
	if p == nil {
		if b.terms == nil {
			b.terms = map[term]*postings{}
		}
		p = &postings{}
		b.terms[*t], b.size = p, b.size+8
	}
	return p
}

func (b *builder) post(p *postings, passage, magnitude int) {
	before := len(p.data)
	p.data = binary.AppendUvarint(p.data, uint64(passage-p.last)<<2|uint64(magnitude))
	p.last, b.size = passage, b.size+len(p.data)-before
}

// add takes in the entries of a piece.
func (b *builder) add(p piece, entries []entry) {
	p.first = len(b.passages)
	var seen []*postings
	first, size := 0, 0
	for i, e := range entries {
		tokenise(e.text, func(t token) {
			found := b.postingsOf(&t.term)
			if found.count++; found.count == 1 {
				seen = append(seen, found)
			}
			p.length++
		})
		size += len(e.text)
		if i+1 < len(entries) && size < passageText && entries[i+1].end-entries[first].start < passageSpan {
			continue
		}
		for _, found := range seen {
			// BM25 flattens high counts anyway, so 1, 2, 4 and 8 or more are enough.
			b.post(found, len(b.passages), min(bits.Len(uint(found.count))-1, 3))
			found.count = 0
		}
		b.passages = append(b.passages, passage{start: entries[first].start, end: e.end})
		seen, first, size = seen[:0], i+1, 0
	}
	p.end = len(b.passages)
	b.pieces = append(b.pieces, p)
}

// absorb takes in the live pieces of a segment, and no term that only the others have.
// Of a damaged one it keeps no piece.
func (b *builder) absorb(s *segment) {
	moved, taken := make([]int, len(s.passages)), []piece(nil)
	for _, p := range s.pieces {
		if !p.live {
			continue
		}
		copied := *p
		copied.first = len(b.passages)
		for i := p.first; i < p.end; i++ {
			moved[i], b.passages = len(b.passages), append(b.passages, s.passages[i])
		}
		copied.end = len(b.passages)
		taken = append(taken, copied)
	}
	if len(taken) == 0 {
		return
	}
	// Checking first leaves nothing to take back.
	if s.scan(&term{}, true, func(*term, []byte) {}) != nil {
		b.passages = b.passages[:taken[0].first]
		return
	}
	b.pieces = append(b.pieces, taken...)
	_ = s.scan(&term{}, true, func(t *term, data []byte) {
		var to *postings
		s.each(data, func(passage, magnitude int) {
			if !s.passages[passage].of.live {
				return
			}
			if to == nil {
				to = b.postingsOf(t)
			}
			b.post(to, moved[passage], magnitude)
		})
	})
}

func appendNumbers[N int | int64](data []byte, numbers ...N) []byte {
	for _, n := range numbers {
		data = binary.AppendUvarint(data, uint64(n))
	}
	return data
}

// encode returns the segment's file.
func (b *builder) encode() []byte {
	table := appendNumbers(nil, len(b.pieces))
	for _, p := range b.pieces {
		table = append(appendNumbers(table, len(p.id)), p.id...)
		table = appendNumbers(table, p.epoch, p.from, p.to, p.modified, int64(p.tail), int64(p.length), int64(len(p.rewinds)))
		for _, r := range p.rewinds {
			table = appendNumbers(table, r.from, r.seq)
		}
		table = appendNumbers(table, p.end-p.first)
		for _, in := range b.passages[p.first:p.end] {
			table = appendNumbers(table, in.start, in.end)
		}
	}
	terms := slices.SortedFunc(maps.Keys(b.terms), func(a, b term) int { return bytes.Compare(a[:], b[:]) })
	file, start, first := make([]byte, 0, b.size+len(table)), 0, 0
	for i, t := range terms {
		text, shared := bytes.TrimRight(t[:], "\x00"), 0
		for i > first && shared < len(text) && t[shared] == terms[i-1][shared] {
			shared++
		}
		file = append(appendNumbers(file, shared, len(text)-shared), text[shared:]...)
		file = append(appendNumbers(file, len(b.terms[t].data)), b.terms[t].data...)
		if len(file)-start >= blockSize || i+1 == len(terms) {
			table = append(appendNumbers(table, int64(len(file)-start), int64(crc32.ChecksumIEEE(file[start:]))), terms[first][:]...)
			start, first = len(file), i+1
		}
	}
	file = binary.LittleEndian.AppendUint32(append(file, table...), uint32(len(table)))
	return binary.LittleEndian.AppendUint32(file, crc32.ChecksumIEEE(table))
}
