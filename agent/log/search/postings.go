package search

import (
	"encoding/binary"
	"math/bits"
)

// postings says where each term occurs, in about three bytes an occurrence. A
// posting is one varint: the distance back to the term's previous posting, and
// two bits of its count. Its position tells which passage it belongs to.
type postings struct {
	latest map[term]uint32
	data   []byte
}

func (p *postings) add(t term, count int) {
	if p.latest == nil {
		// Position zero ends every chain.
		p.latest, p.data = map[term]uint32{}, []byte{0}
	}
	at, back := uint32(len(p.data)), uint32(0)
	if previous, ok := p.latest[t]; ok {
		back = at - previous
	}
	// BM25 flattens high counts anyway, so 1, 2, 4 and 8 or more are enough.
	magnitude := min(bits.Len(uint(count))-1, 3)
	p.data = binary.AppendUvarint(p.data, uint64(back)<<2|uint64(magnitude))
	p.latest[t] = at
}

// walk visits a term's postings from the one at the given position backwards.
func (p *postings) walk(at uint32, visit func(at uint32, count int)) {
	for at != 0 {
		value, _ := binary.Uvarint(p.data[at:])
		if visit(at, 1<<(value&3)); value>>2 == 0 {
			return
		}
		at -= uint32(value >> 2)
	}
}

// find visits every posting of the pattern's terms.
func (p *postings) find(q *pattern, visit func(term int, at uint32, count int)) {
	for i := range q.terms {
		each := func(at uint32, count int) { visit(i, at, count) }
		if q.open&(1<<i) == 0 {
			p.walk(p.latest[q.terms[i]], each)
			continue
		}
		for t, at := range p.latest {
			if t.hasPrefix(&q.terms[i]) {
				p.walk(at, each)
			}
		}
	}
}
