package mirror

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
)

// manifest is the file that says what each path holds. It starts with a random
// id, by which a process notices that it was replaced. Each record after that is
// a length, a checksum, an entry and a path; a path's last record counts.
type manifest struct {
	path    string
	id      [16]byte
	size    int64
	records int
	damaged bool
	entries map[string]*known
	offsets map[Sum]int64
}

// known is an entry with the number of the last scan that met its path.
type known struct {
	entry
	seen int
}

// sighting is a path and what it was found to hold.
type sighting struct {
	path string
	entry
}

const recordHeader = 8

// catchUp reads what other processes added since m was last used, or all of the
// file if m is nil or was of another. It cuts off a torn record.
func catchUp(m *manifest, path string, packSize int64) (*manifest, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var id [16]byte
	if _, err := file.ReadAt(id[:], 0); err != nil {
		rand.Read(id[:])
		if _, err := file.WriteAt(id[:], 0); err != nil {
			return nil, err
		}
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	if m == nil || m.id != id || m.size > size {
		m = &manifest{path: path, id: id, size: int64(len(id)), entries: map[string]*known{}, offsets: map[Sum]int64{}}
	}
	data := make([]byte, size-m.size)
	if _, err := file.ReadAt(data, m.size); err != nil {
		return nil, err
	}
	for len(data) > 0 {
		s, length := decodeRecord(data)
		if length == 0 {
			return m, file.Truncate(m.size)
		}
		if s.HasContent() && s.Offset+s.Size > packSize {
			s.Gap, m.damaged = Postponed, true
		}
		m.set(s)
		data, m.size = data[length:], m.size+int64(length)
	}
	return m, nil
}

func decodeRecord(data []byte) (s sighting, length int) {
	if len(data) < recordHeader {
		return s, 0
	}
	size, body := binary.LittleEndian.Uint32(data), data[recordHeader:]
	if int64(size) > int64(len(body)) || crc32.ChecksumIEEE(body[:size]) != binary.LittleEndian.Uint32(data[4:]) {
		return s, 0
	}
	n, err := binary.Decode(body[:size], binary.LittleEndian, &s.entry)
	if err != nil {
		return s, 0
	}
	s.path = string(body[n:size])
	return s, recordHeader + int(size)
}

func appendRecord(data []byte, s sighting) []byte {
	start := len(data)
	data, _ = binary.Append(append(data, make([]byte, recordHeader)...), binary.LittleEndian, &s.entry) // An entry has a fixed size.
	data = append(data, s.path...)
	body := data[start+recordHeader:]
	binary.LittleEndian.PutUint32(data[start:], uint32(len(body)))
	binary.LittleEndian.PutUint32(data[start+4:], crc32.ChecksumIEEE(body))
	return data
}

func (m *manifest) get(path string) entry {
	if k := m.entries[path]; k != nil {
		return k.entry
	}
	return entry{}
}

func (m *manifest) set(s sighting) {
	m.records++
	if !s.Exists {
		delete(m.entries, s.path)
		return
	}
	m.entries[s.path] = &known{entry: s.entry}
	if s.HasContent() {
		m.offsets[s.Sum] = s.Offset
	}
}

// record stores the sightings that are news, and returns the bytes added.
func (m *manifest) record(sightings []sighting) (int64, error) {
	var data []byte
	var news []int
	for i, s := range sightings {
		if s.entry != m.get(s.path) {
			data, news = appendRecord(data, s), append(news, i)
		}
	}
	if len(news) == 0 {
		return 0, nil
	}
	file, err := os.OpenFile(m.path, os.O_WRONLY, 0)
	if err != nil {
		return 0, err
	}
	if _, err = file.WriteAt(data, m.size); err != nil {
		file.Truncate(m.size) // Half a scan would misreport the other half.
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return 0, err
	}
	for _, i := range news {
		m.set(sightings[i])
	}
	m.size += int64(len(data))
	return int64(len(data)), nil
}
