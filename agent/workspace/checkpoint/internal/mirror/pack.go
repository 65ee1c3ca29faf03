package mirror

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"sync"

	"reasonix/providers/phrase"
)

// ErrDamaged says that a copy is not what was stored, as after a power cut.
var ErrDamaged = phrase.Errorf("its copy is damaged")

// ReadCopy returns the content that a state names in a pack, checked by its hash.
func ReadCopy(pack io.ReaderAt, state State) ([]byte, error) {
	if state.Size < 0 || state.Size > MaxFile {
		return nil, ErrDamaged
	}
	data := make([]byte, state.Size)
	if _, err := pack.ReadAt(data, state.Offset); err != nil && err != io.EOF {
		return nil, err
	}
	if sha256.Sum256(data) != state.Sum {
		return nil, ErrDamaged
	}
	return data, nil
}

// pack is the file of contents, laid end to end.
type pack struct {
	mu          sync.Mutex
	file        *os.File
	writer      *bufio.Writer
	start, size int64
}

func openPack(path string) (*pack, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	size, err := file.Seek(0, io.SeekEnd)
	return &pack{file: file, writer: bufio.NewWriterSize(file, 32<<10), start: size, size: size}, err
}

// put returns the offset of data, adding it unless offsets has it already. It
// reports false if that would take the pack past room. A failure to write shows
// at the next flush.
func (p *pack) put(data []byte, sum Sum, offsets map[Sum]int64, room int64) (int64, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if offset, ok := offsets[sum]; ok {
		return offset, true
	}
	if p.size+int64(len(data)) > room {
		return 0, false
	}
	p.writer.Write(data)
	offsets[sum] = p.size
	p.size += int64(len(data))
	return offsets[sum], true
}

func (p *pack) fits(size, room int64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.size+size <= room
}

// flush hands the pack to the system, which is enough to survive a crash of the
// process. Only a bulk copy is worth waiting for the disk.
func (p *pack) flush() error {
	if err := p.writer.Flush(); err != nil || p.size-p.start < 1<<20 {
		return err
	}
	return p.file.Sync()
}

func (p *pack) close() error {
	err := p.writer.Flush()
	if err != nil {
		p.file.Truncate(p.start) // Give a full disk its space back.
	}
	return errors.Join(err, p.file.Close())
}
