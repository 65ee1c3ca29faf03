package search

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"sort"
)

// A segment is one file of the index, and never changes:
//
//	blocks    terms in order, each with its postings
//	table     the pieces, then each block's first term, size and checksum
//	trailer   the table's size and checksum, in four bytes each
//
// A posting is one varint: how many passages on from the term's last it lies, and two
// bits of its count. Only the table is read in opening one.
type segment struct {
	name     string
	data     io.ReaderAt
	size     int64
	pieces   []*piece
	passages []passage
	blocks   []block
}

// piece is a stretch of one log. Those of one epoch follow on from each other.
type piece struct {
	id       string
	epoch    int64
	from, to int64
	// modified is the log's time as it was read, and tail the checksum of its bytes before to.
	modified int64
	tail     uint32
	// length counts its tokens.
	length  int
	rewinds []rewind
	// Its passages are those of in from first up to end.
	in         *segment
	first, end int
	// live is set if the piece is part of what is known of a log that exists.
	live bool
}

// rewind takes back the events from one number up to its own.
type rewind struct{ from, seq int }

// passage is a run of events in a log.
type passage struct {
	of         *piece
	start, end int64
}

type block struct {
	first    term
	at, size int64
	sum      uint32
}

const trailerSize = 8

var errDamaged = errors.New("a segment of the index is damaged")

func (s *segment) read(at, size int64, sum uint32) (*cursor, error) {
	if at < 0 || size < 0 || size > s.size-at {
		return nil, errDamaged
	}
	data := make([]byte, size)
	if _, err := s.data.ReadAt(data, at); err != nil || crc32.ChecksumIEEE(data) != sum {
		return nil, errDamaged
	}
	return &cursor{rest: data}, nil
}

func openSegment(name string, data io.ReaderAt, size int64) (*segment, error) {
	s := &segment{name: name, data: data, size: size}
	var trailer [trailerSize]byte
	if _, err := data.ReadAt(trailer[:], size-trailerSize); err != nil {
		return nil, errDamaged
	}
	tableSize := int64(binary.LittleEndian.Uint32(trailer[:]))
	table, err := s.read(size-trailerSize-tableSize, tableSize, binary.LittleEndian.Uint32(trailer[4:]))
	if err != nil {
		return nil, err
	}
	for range table.count() {
		p := &piece{id: string(table.take(table.count())), in: s, first: len(s.passages)}
		p.epoch, p.from, p.to, p.modified = table.number(), table.number(), table.number(), table.number()
		p.tail, p.length = uint32(table.number()), int(table.number())
		for range table.count() {
			p.rewinds = append(p.rewinds, rewind{int(table.number()), int(table.number())})
		}
		for range table.count() {
			s.passages = append(s.passages, passage{p, table.number(), table.number()})
		}
		p.end, s.pieces = len(s.passages), append(s.pieces, p)
	}
	for at := int64(0); len(table.rest) > 0; {
		b := block{at: at, size: table.number(), sum: uint32(table.number())}
		copy(b.first[:], table.take(len(b.first)))
		at, s.blocks = at+b.size, append(s.blocks, b)
	}
	if table.failed || len(s.pieces) == 0 {
		return nil, errDamaged
	}
	return s, nil
}

// scan visits the terms that start with prefix, or unless it is open only the prefix itself.
func (s *segment) scan(prefix *term, open bool, visit func(t *term, postings []byte)) error {
	wanted := func(t *term) bool { return *t == *prefix || open && t.hasPrefix(prefix) }
	after := sort.Search(len(s.blocks), func(i int) bool { return bytes.Compare(s.blocks[i].first[:], prefix[:]) > 0 })
	for i := max(after-1, 0); i < len(s.blocks) && (i < after || wanted(&s.blocks[i].first)); i++ {
		entries, err := s.read(s.blocks[i].at, s.blocks[i].size, s.blocks[i].sum)
		if err != nil {
			return err
		}
		for t := (term{}); len(entries.rest) > 0; {
			// A term is written as what it does not share with the one before.
			shared := min(int(entries.number()&0xff), len(t))
			clear(t[shared:])
			copy(t[shared:], entries.take(entries.count()))
			if postings := entries.take(entries.count()); wanted(&t) {
				visit(&t, postings)
			}
		}
	}
	return nil
}

// each visits the passages that some postings name, and the two bits of their counts.
func (s *segment) each(postings []byte, visit func(passage, magnitude int)) {
	for at := uint64(0); len(postings) > 0; {
		value, n := binary.Uvarint(postings)
		if at += value >> 2; n <= 0 || at >= uint64(len(s.passages)) {
			return
		}
		visit(int(at), int(value&3))
		postings = postings[n:]
	}
}

func (s *segment) close() {
	if file, ok := s.data.(io.Closer); ok {
		file.Close()
	}
}

// cursor reads varints and runs of bytes. Once one is not there, all are zero.
type cursor struct {
	rest   []byte
	failed bool
}

func (c *cursor) number() int64 {
	value, n := binary.Uvarint(c.rest)
	if n <= 0 {
		*c = cursor{failed: true}
		return 0
	}
	c.rest = c.rest[n:]
	return int64(value)
}

// count reads how many things follow, each of which takes at least a byte.
func (c *cursor) count() int {
	n := c.number()
	if n < 0 || n > int64(len(c.rest)) {
		*c = cursor{failed: true}
		return 0
	}
	return int(n)
}

func (c *cursor) take(n int) (taken []byte) {
	if n > len(c.rest) {
		*c = cursor{failed: true}
		return nil
	}
	taken, c.rest = c.rest[:n], c.rest[n:]
	return taken
}
