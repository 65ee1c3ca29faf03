package gitfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"math"
	"os"
	"sort"
	"sync"

	"reasonix/agent/workspace/internal/confined"
)

// Pack is a pack with its index, which is read one 256th at a time, as needed.
type Pack struct {
	hash      Hash
	data, idx *os.File
	ends      [257]int64
	buckets   [256]func() bucket
}

// bucket is the ids that share a first byte, and their offsets.
type bucket struct{ ids, offsets []byte }

const (
	idsAt       = 8 + 4*256
	offsetDelta = 6
	namedDelta  = 7
	maxChain    = 4096 // git's own limit
)

// OpenPack opens name.pack and name.idx.
func OpenPack(dir *os.Root, name string, h Hash) (*Pack, error) {
	p := &Pack{hash: h}
	idx, info, err := confined.Open(dir, name+".idx")
	if err != nil {
		return nil, err
	}
	head := make([]byte, idsAt)
	_, err = idx.ReadAt(head, 0)
	for i := range 256 {
		p.ends[i+1] = max(p.ends[i], int64(binary.BigEndian.Uint32(head[8+4*i:])))
		p.buckets[i] = sync.OnceValue(func() bucket { return p.load(p.ends[i], p.ends[i+1]) })
	}
	if err == nil && (string(head[:8]) != "\xfftOc\x00\x00\x00\x02" || p.Count()*int64(h+8) > info.Size()) {
		err = ErrMalformed
	}
	if p.idx = idx; err == nil {
		p.data, _, err = confined.Open(dir, name+".pack")
	}
	if err != nil {
		idx.Close()
		return nil, err
	}
	return p, nil
}

// Close closes both files.
func (p *Pack) Close() error { return errors.Join(p.idx.Close(), p.data.Close()) }

// Count is the number of objects.
func (p *Pack) Count() int64 { return p.ends[256] }

func (p *Pack) load(from, to int64) bucket {
	size := int64(p.hash)
	b := bucket{make([]byte, (to-from)*size), make([]byte, (to-from)*4)}
	_, first := p.idx.ReadAt(b.ids, idsAt+from*size)
	if _, second := p.idx.ReadAt(b.offsets, idsAt+p.Count()*(size+4)+from*4); first != nil || second != nil {
		return bucket{}
	}
	return b
}

// IDs yields the id of each object.
func (p *Pack) IDs() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, load := range p.buckets {
			for ids := load().ids; len(ids) > 0; ids = ids[p.hash:] {
				if !yield(string(ids[:p.hash])) {
					return
				}
			}
		}
	}
}

func (p *Pack) find(id string) (offset int64, found bool) {
	if len(id) != int(p.hash) {
		return 0, false
	}
	b, wanted := p.buckets[id[0]](), []byte(id)
	i, found := sort.Find(len(b.offsets)/4, func(i int) int { return bytes.Compare(wanted, b.ids[i*len(id):][:len(id)]) })
	if !found {
		return 0, false
	}
	if offset = int64(binary.BigEndian.Uint32(b.offsets[4*i:])); offset <= math.MaxInt32 {
		return offset, true
	}
	var wide [8]byte
	_, err := p.idx.ReadAt(wide[:], idsAt+p.Count()*int64(p.hash+8)+8*(offset&math.MaxInt32))
	return int64(binary.BigEndian.Uint64(wide[:])), err == nil
}

// header is what stands before an object's compressed data.
type header struct {
	kind       byte
	size, body int64
	// base is the offset of what a delta builds on.
	base int64
}

func (p *Pack) header(offset int64) (header, error) {
	var buffer [64]byte
	if n, _ := p.data.ReadAt(buffer[:], offset); n == 0 {
		return header{}, ErrMalformed
	}
	h, used := header{kind: buffer[0] >> 4 & 7, size: int64(buffer[0] & 15)}, 1
	if buffer[0] >= 0x80 {
		more, n := binary.Uvarint(buffer[1:9])
		if n <= 0 {
			return h, ErrMalformed
		}
		h.size, used = h.size|int64(more)<<4, 1+n
	}
	found := true
	switch h.kind {
	case offsetDelta:
		back, n := offsetNumber(buffer[used:])
		h.base, used, found = offset-back, used+n, n > 0
	case namedDelta:
		h.base, found = p.find(string(buffer[used:][:p.hash]))
		used += int(p.hash)
	}
	if h.body = offset + int64(used); !found {
		return h, ErrMalformed
	}
	return h, nil
}

// inflate returns the first size bytes of an object's data.
func (p *Pack) inflate(h header, size int64) (data []byte, err error) {
	err = inflating(io.NewSectionReader(p.data, h.body, 1<<40), func(r *bufio.Reader) error {
		data, err = readFull(r, size)
		return err
	})
	return data, err
}

func (p *Pack) size(offset int64) (int64, error) {
	h, err := p.header(offset)
	if err != nil || h.kind < offsetDelta {
		return h.size, err
	}
	start, err := p.inflate(h, min(h.size, 20))
	size, _ := deltaHead(start)
	return size, err
}

func (p *Pack) read(offset int64) (Object, error) {
	var deltas []header
	h, err := p.header(offset)
	for ; err == nil && h.kind >= offsetDelta && len(deltas) < maxChain; h, err = p.header(h.base) {
		deltas = append(deltas, h)
	}
	if err != nil || h.kind < 1 || h.kind > 4 {
		return Object{}, ErrMalformed
	}
	data, err := p.inflate(h, h.size)
	for i := len(deltas) - 1; i >= 0 && err == nil; i-- {
		var delta []byte
		if delta, err = p.inflate(deltas[i], deltas[i].size); err == nil {
			data, err = patch(data, delta)
		}
	}
	return Object{[]string{"commit", "tree", "blob", "tag"}[h.kind-1], data}, err
}

// deltaHead returns the size of a delta's result, or -1, and its instructions.
func deltaHead(delta []byte) (size int64, rest []byte) {
	_, first := binary.Uvarint(delta)
	result, second := binary.Uvarint(delta[max(first, 0):])
	if first <= 0 || second <= 0 {
		return -1, nil
	}
	return int64(result), delta[first+second:]
}

func patch(base, delta []byte) ([]byte, error) {
	size, delta := deltaHead(delta)
	if size < 0 || size > MaxObject {
		return nil, ErrMalformed
	}
	result := make([]byte, 0, size)
	for len(delta) > 0 {
		op, source := delta[0], base
		var span [2]int64 // where in source, and how much
		if delta = delta[1:]; op < 0x80 {
			source, span[1] = delta, int64(op)
			delta = delta[min(int(op), len(delta)):]
		}
		for bit := 0; op >= 0x80 && bit < 7 && len(delta) > 0; bit++ {
			if op>>bit&1 == 1 {
				span[bit/4] |= int64(delta[0]) << (bit % 4 * 8)
				delta = delta[1:]
			}
		}
		if span[1] == 0 {
			span[1] = 1 << 16
		}
		if span[0]+span[1] > int64(len(source)) || int64(len(result))+span[1] > size {
			return nil, ErrMalformed
		}
		result = append(result, source[span[0]:][:span[1]]...)
	}
	return result, nil
}
