package mirror

import (
	"bufio"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"os"
	"sort"
	"strings"
)

// manifest is the file that says what each folder holds. It starts with a random id,
// which names its pack and shows a process that it was replaced. Each record after that
// is a length, a checksum and a folder's listing, of which the last counts. Only where
// those lie stays in memory.
type manifest struct {
	file    *os.File
	id      [16]byte
	size    int64
	folders map[string]extent
	// marked has the few folders with marks.
	marked map[string]marks
	// live is the bytes of both files that are still in use.
	live int64
}

type extent struct{ at, size, live int64 }

type marks uint8

const (
	removed marks = 1 << iota
	// partial lists only the names that were asked for, those that are absent included.
	partial
	// restless has a file with another name, whose changes no watcher is told of.
	restless
	checkout // has a .git
	lacking  // has a file that there was no room for
)

const (
	recordHeader = 8
	// folderHeader is the marks, the size of the copies and the length of the path.
	folderHeader = 1 + 8 + 4
	// entryHeader is what precedes an entry's name and sum.
	entryHeader = 2 + 3 + 4 + 5*8
)

var le = binary.LittleEndian

// catchUp opens the file, and reads what other processes added since m was last used, or
// all of it if m is nil or was of another. It cuts off a torn record.
func catchUp(m *manifest, path string) (*manifest, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	var id [16]byte
	if _, err = file.ReadAt(id[:], 0); err != nil {
		rand.Read(id[:])
		_, err = file.WriteAt(id[:], 0)
	}
	size, failed := file.Seek(0, io.SeekEnd)
	if m == nil || m.id != id || m.size > size {
		m = &manifest{id: id, size: int64(len(id)), folders: map[string]extent{}, marked: map[string]marks{}}
	}
	if m.file, err = file, errors.Join(err, failed); err == nil && m.size < size {
		m.replay(size)
		err = file.Truncate(m.size)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return m, nil
}

func (m *manifest) replay(size int64) {
	r := bufio.NewReaderSize(io.NewSectionReader(m.file, m.size, size-m.size), 256<<10)
	var head [recordHeader]byte
	var body []byte
	for {
		_, err := io.ReadFull(r, head[:])
		length := int64(le.Uint32(head[:]))
		if err != nil || length < folderHeader || m.size+recordHeader+length > size {
			return
		}
		body = append(body[:0], make([]byte, length)...)
		if _, err := io.ReadFull(r, body); err != nil || crc32.ChecksumIEEE(body) != le.Uint32(head[4:]) {
			return
		}
		m.note(body)
	}
}

// note takes in the record that comes next in the file.
func (m *manifest) note(body []byte) {
	skipped := folderHeader + int64(le.Uint32(body[9:]))
	dir, mark, size := string(body[folderHeader:skipped]), marks(body[0]), recordHeader+int64(len(body))
	m.live -= m.folders[dir].live
	delete(m.folders, dir)
	delete(m.marked, dir)
	if mark&removed == 0 {
		m.folders[dir] = extent{m.size + recordHeader + skipped, int64(len(body)) - skipped, size + int64(le.Uint64(body[1:]))}
		if m.live += m.folders[dir].live; mark != 0 {
			m.marked[dir] = mark
		}
	}
	m.size += size
}

// complete reports whether all of a folder's names are known.
func (m *manifest) complete(dir string) bool {
	_, listed := m.folders[dir]
	return listed && m.marked[dir]&partial == 0
}

// listing returns a folder's entries in order of name.
func (m *manifest) listing(dir string) ([]entry, error) {
	at := m.folders[dir]
	data := make([]byte, at.size)
	if _, err := m.file.ReadAt(data, at.at); err != nil {
		return nil, err
	}
	entries, text := make([]entry, 0, len(data)/(entryHeader+len(Sum{}))), string(data)
	for len(data) > 0 {
		e := entry{racy: data[2]&2 != 0, linked: data[2]&4 != 0, lent: data[4]}
		e.Exists, e.Gap, e.Mode = data[2]&1 != 0, Gap(data[3]), fs.FileMode(le.Uint32(data[5:]))
		number := func(i int) int64 { return int64(le.Uint64(data[9+8*i:])) }
		e.Size, e.Offset, e.stamp.Modified, e.stamp.Changed, e.stamp.Inode = number(0), number(1), number(2), number(3), uint64(number(4))
		end := entryHeader + int(le.Uint16(data))
		e.name = text[entryHeader:end]
		end += copy(e.Sum[:], data[end:])
		entries, data, text = append(entries, e), data[end:], text[end:]
	}
	return entries, nil
}

func find(entries []entry, name string) entry {
	if i, found := sort.Find(len(entries), func(i int) int { return strings.Compare(name, entries[i].name) }); found {
		return entries[i]
	}
	return entry{name: name}
}

func (f *folder) encode(body []byte) []byte {
	mark, copied := f.marks, int64(0)
	body = append(le.AppendUint32(append(body, make([]byte, 9)...), uint32(len(f.path))), f.path...)
	for i := range f.entries {
		e := &f.entries[i]
		if !e.Exists && mark&partial == 0 {
			continue
		}
		if e.HasContent() && e.lent == 0 {
			copied += e.Size
		}
		mark |= when(e.linked, restless) | when(e.name == ".git" && e.Exists && e.Gap != hidden, checkout) | when(e.Gap == Huge || e.Gap == Postponed, lacking)
		body = append(le.AppendUint16(body, uint16(len(e.name))), when[byte](e.Exists, 1)|when[byte](e.racy, 2)|when[byte](e.linked, 4), byte(e.Gap), e.lent)
		body = le.AppendUint32(body, uint32(e.Mode))
		for _, number := range [...]int64{e.Size, e.Offset, e.stamp.Modified, e.stamp.Changed, int64(e.stamp.Inode)} {
			body = le.AppendUint64(body, uint64(number))
		}
		body = append(append(body, e.name...), e.Sum[:]...)
	}
	body[0] = byte(mark)
	le.PutUint64(body[1:], uint64(copied))
	return body
}

func when[T ~uint8](set bool, bit T) T {
	if set {
		return bit
	}
	return 0
}

// record stores some folders. After an error m is no longer to be trusted.
func (m *manifest) record(folders ...*folder) error {
	start := m.size
	out := bufio.NewWriterSize(io.NewOffsetWriter(m.file, start), int(min(int64(len(folders))<<12, 1<<20)))
	var body []byte
	for _, f := range folders {
		if body = append(body[:0], f.record...); f.record == nil {
			body = f.encode(body)
		}
		if len(body) > math.MaxInt32 {
			return fs.ErrInvalid
		}
		out.Write(le.AppendUint32(le.AppendUint32(out.AvailableBuffer(), uint32(len(body))), crc32.ChecksumIEEE(body)))
		out.Write(body)
		m.note(body)
	}
	err := out.Flush()
	if err != nil {
		m.file.Truncate(start) // Give a full disk its space back.
	}
	return err
}
