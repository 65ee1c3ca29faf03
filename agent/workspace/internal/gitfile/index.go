// Package gitfile reads git's own files: the index, objects and refs. Git itself cannot
// be asked outside the sandbox, and the Go libraries hold a whole pack's index in memory
// and take seconds over a large repository's. A command may have written anything here.
package gitfile

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash"
	"iter"
	"maps"
	"slices"
	"sort"
	"strings"

	"reasonix/agent/workspace/internal/confined"
)

// ErrMalformed says that a file is not as git writes it.
var ErrMalformed = errors.New("not in git's format")

// Hash is the size of a repository's object ids, which are held as raw bytes.
type Hash int

// HashOf returns the hash that a repository's config names.
func HashOf(config string) Hash {
	for line := range strings.Lines(strings.ToLower(config)) {
		if strings.Join(strings.Fields(line), "") == "objectformat=sha256" {
			return sha256.Size
		}
	}
	return sha1.Size
}

func (h Hash) new() hash.Hash {
	if h == sha256.Size {
		return sha256.New()
	}
	return sha1.New()
}

// Index is the staged files, by path and then stage.
type Index []Entry

// Entry is one stage of one path.
type Entry struct {
	Path string
	// fixed is what comes before the path in the file: ten numbers of four bytes, the id,
	// the flags and perhaps more flags.
	fixed string
}

const (
	modeAt, idAt = 24, 40
	extended     = 0x4000
	stageBits    = 0x3000
	lengthBits   = 0x0fff
)

func be32(s string) uint32 { return binary.BigEndian.Uint32([]byte(s[:4])) }
func be16(s string) int    { return int(s[0])<<8 | int(s[1]) }

func (e Entry) flagsAt() int { return idAt + (len(e.fixed)-idAt-2)&^3 }

// ID names the entry's blob.
func (e Entry) ID() string { return e.fixed[idAt:e.flagsAt()] }

// Vouches reports whether git made the entry from a file that is still as it was then.
// Written is when the index was: a file stamped as late may have changed unseen.
func (e Entry) Vouches(file confined.Info, written int64) bool {
	at := func(i int) int64 { return int64(be32(e.fixed[i:]))*1e9 + int64(be32(e.fixed[i+4:])) }
	return be16(e.fixed[e.flagsAt():])&(extended|stageBits) == 0 && at(8) == file.Stamp.Modified && int64(be32(e.fixed[36:])) == file.Size &&
		max(file.Stamp.Changed, file.Stamp.Modified) < written &&
		(file.Stamp.Inode == 0 || at(0) == file.Stamp.Changed && be32(e.fixed[20:]) == uint32(file.Stamp.Inode))
}

// ParseIndex reads versions 2 to 4. It calls shared for the file that a split index names.
func ParseIndex(data string, h Hash, shared func(name string) (string, error)) (Index, error) {
	if len(data) < 12+int(h) || data[:4] != "DIRC" || be32(data[4:]) < 2 || be32(data[4:]) > 4 {
		return nil, ErrMalformed
	}
	compressed, count, rest := data[7] == 4, int(be32(data[8:])), data[12:len(data)-int(h)]
	index, previous := make(Index, 0, min(count, len(rest)/idAt)), ""
	for range count {
		size := idAt + int(h) + 2
		if len(rest) > size && be16(rest[size-2:])&extended != 0 {
			size += 2
		}
		if len(rest) <= size {
			return nil, ErrMalformed
		}
		e, tail := Entry{fixed: rest[:size]}, rest[size:]
		if compressed {
			dropped, n := offsetNumber([]byte(tail[:min(len(tail), 8)]))
			if n == 0 || dropped > int64(len(previous)) {
				return nil, ErrMalformed
			}
			e.Path, tail = previous[:len(previous)-int(dropped)], tail[n:]
		}
		end := strings.IndexByte(tail, 0)
		next := end + 1
		if !compressed {
			next = (size+end+8)&^7 - size
		}
		if end < 0 || next > len(tail) || len(e.Path)+end > maxPath {
			return nil, ErrMalformed
		}
		e.Path += tail[:end]
		index, previous, rest = append(index, e), e.Path, tail[next:]
	}
	for ; len(rest) >= 8 && int(be32(rest[4:])) <= len(rest)-8; rest = rest[8+be32(rest[4:]):] {
		if link := rest[8 : 8+be32(rest[4:])]; rest[:4] == "link" && len(link) >= int(h) && strings.Trim(link[:h], "\x00") != "" {
			return index.join(link, h, shared)
		}
	}
	return index, nil
}

const maxPath = 32 << 10

// offsetNumber reads the numbers of version 4 and of deltas' offsets. N is 0 at a fault.
func offsetNumber(data []byte) (value int64, n int) {
	for i, b := range data[:min(len(data), 8)] {
		if value = value<<7 | int64(b&0x7f); b < 0x80 {
			return value, i + 1
		}
		value++
	}
	return 0, 0
}

// join applies a split index to the shared one.
func (index Index) join(link string, h Hash, shared func(string) (string, error)) (Index, error) {
	data, err := shared("sharedindex." + hex.EncodeToString([]byte(link[:h])))
	if err != nil {
		return nil, err
	}
	base, err := ParseIndex(data, h, func(string) (string, error) { return "", ErrMalformed })
	if err != nil {
		return nil, err
	}
	deleted, rest := bitmap(link[h:], len(base))
	replaced, _ := bitmap(rest, len(base))
	var joined Index
	for i, e := range base {
		if replaced[i] && len(index) > 0 {
			e.fixed, index = index[0].fixed, index[1:]
		}
		if !deleted[i] {
			joined = append(joined, e)
		}
	}
	joined = append(joined, index...)
	slices.SortStableFunc(joined, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return joined, nil
}

// bitmap expands the first bits of an EWAH bitmap, and returns what follows it.
func bitmap(data string, bits int) (set []bool, rest string) {
	set = make([]bool, bits)
	if len(data) < 12 || int(be32(data[4:])) > (len(data)-12)/8 {
		return set, ""
	}
	words, at, literals := data[8:8+8*int(be32(data[4:]))], 0, uint64(0)
	for rest = data[12+len(words):]; words != ""; words = words[8:] {
		word := binary.BigEndian.Uint64([]byte(words[:8]))
		repeats := uint64(1)
		if literals > 0 {
			literals--
		} else {
			repeats, literals, word = word>>1&0xffffffff, word>>33, -(word & 1)
		}
		for i := uint64(0); i < 64*repeats && at < bits; i, at = i+1, at+1 {
			set[at] = word>>(i%64)&1 == 1
		}
	}
	return set, rest
}

// Under returns the entries whose paths start with prefix.
func (index Index) Under(prefix string) Index {
	index = index[sort.Search(len(index), func(i int) bool { return index[i].Path >= prefix }):]
	return index[:sort.Search(len(index), func(i int) bool { return !strings.HasPrefix(index[i].Path, prefix) })]
}

// Find looks a name up among entries that Under gave for prefix.
func (index Index) Find(prefix, name string) (Entry, bool) {
	i, found := sort.Find(len(index), func(i int) int { return strings.Compare(name, index[i].Path[min(len(prefix), len(index[i].Path)):]) })
	if !found {
		return Entry{}, false
	}
	return index[i], true
}

// Staged is all that the index says of one path, less what it knows of the file on disk.
// It is empty for a path that is not there.
type Staged = string

// cut takes the entries of a path off the front.
func (index Index) cut(path string) (staged Staged, rest Index) {
	for ; len(index) > 0 && index[0].Path == path; index = index[1:] {
		fixed := []byte(index[0].fixed)
		flags := fixed[index[0].flagsAt():]
		flags[0], flags[1] = flags[0]&^(lengthBits>>8), 0
		staged += string(rune(len(fixed))) + string(fixed[modeAt:modeAt+4]) + string(fixed[idAt:])
	}
	return staged, index
}

// Staged returns what the index holds for a path.
func (index Index) Staged(path string) Staged {
	staged, _ := index[sort.Search(len(index), func(i int) bool { return index[i].Path >= path }):].cut(path)
	return staged
}

// Changes yields each path that another index has otherwise, with what both hold.
func (index Index) Changes(other Index) iter.Seq2[string, [2]Staged] {
	return func(yield func(string, [2]Staged) bool) {
		for a, b := index, other; len(a)+len(b) > 0; {
			if len(a) > 0 && len(b) > 0 && a[0].same(b[0]) {
				a, b = a[1:], b[1:]
				continue
			}
			first := a
			if len(a) == 0 || len(b) > 0 && b[0].Path < a[0].Path {
				first = b
			}
			var both [2]Staged
			both[0], a = a.cut(first[0].Path)
			if both[1], b = b.cut(first[0].Path); both[0] != both[1] && !yield(first[0].Path, both) {
				return
			}
		}
	}
}

func (e Entry) same(other Entry) bool {
	return e.Path == other.Path && e.fixed[idAt:] == other.fixed[idAt:] && e.fixed[modeAt:modeAt+4] == other.fixed[modeAt:modeAt+4] &&
		be16(e.fixed[e.flagsAt():])&stageBits == 0
}

// With returns the index with some paths staged otherwise. Git reads those files again,
// and the ones stamped since written, which a newer index would wrongly vouch for.
func (index Index) With(staged map[string]Staged, written int64) Index {
	var changed Index
	for _, e := range index {
		if _, replaced := staged[e.Path]; replaced {
			continue
		}
		if int64(be32(e.fixed[8:])) >= written/1e9 {
			e.fixed = e.fixed[:36] + "\x00\x00\x00\x00" + e.fixed[idAt:]
		}
		changed = append(changed, e)
	}
	blank := strings.Repeat("\x00", modeAt)
	for _, path := range slices.Sorted(maps.Keys(staged)) {
		for rest := staged[path]; rest != ""; {
			end := 5 + int(rest[0]) - idAt
			changed, rest = append(changed, Entry{path, blank + rest[1:5] + blank[:12] + rest[5:end]}), rest[end:]
		}
	}
	slices.SortStableFunc(changed, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return changed
}

// Encode writes the index without its caches, which git makes again.
func (index Index) Encode(h Hash) []byte {
	data, sparse := binary.BigEndian.AppendUint32([]byte("DIRC\x00\x00\x00\x02"), uint32(len(index))), false
	for _, e := range index {
		start := len(data)
		data = append(append(data, e.fixed...), e.Path...)
		flags := be16(e.fixed[e.flagsAt():])
		binary.BigEndian.PutUint16(data[start+e.flagsAt():], uint16(flags&^lengthBits|min(len(e.Path), lengthBits)))
		data = append(data, make([]byte, 8-(len(data)-start)%8)...)
		if sparse = sparse || strings.HasSuffix(e.Path, "/"); flags&extended != 0 {
			data[7] = 3
		}
	}
	if sparse {
		data = append(data, "sdir\x00\x00\x00\x00"...)
	}
	sum := h.new()
	sum.Write(data)
	return sum.Sum(data)
}
