package scripted

import (
	"crypto/sha256"
)

const (
	bytesPerToken = 4
	cacheBlock    = 64
)

type digest = [sha256.Size]byte

// cache holds a digest of every prefix that has been sent.
type cache struct {
	prefixes map[digest]bool
	previous digest // of the whole of the latest request that was no aside
}

func tokens(r *Request) (n int) {
	for _, part := range r.parts {
		n += len(part)
	}
	return n / bytesPerToken
}

// bill sets a request's Cached and Extends, and caches it.
func (c *cache) bill(r *Request) {
	if c.prefixes == nil {
		c.prefixes = map[digest]bool{}
	}
	r.Extends = c.previous == digest{}
	hash, shared := sha256.New(), 0
	var content digest
	for _, part := range r.parts {
		hash.Write(part)
		hash.Sum(content[:0])
		r.Extends = r.Extends || content == c.previous
		prefix := sha256.Sum256(append([]byte(r.settings), content[:]...))
		if c.prefixes[prefix] {
			shared += len(part)
		}
		c.prefixes[prefix] = true
	}
	r.Cached = shared / bytesPerToken / cacheBlock * cacheBlock
	if !r.aside {
		c.previous = content
	}
}
