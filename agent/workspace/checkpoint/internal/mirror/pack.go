package mirror

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"sync"

	"reasonix/agent/workspace/internal/gitfile"
	"reasonix/providers/phrase"
)

// ErrDamaged says that a copy is not what was stored, as after a power cut.
var ErrDamaged = phrase.Errorf("its copy is damaged")

// ReadCopy returns the content that a state names in a pack, checked by its hash.
func ReadCopy(pack io.ReaderAt, state State) ([]byte, error) {
	if state.Size < 0 || state.Size > gitfile.MaxObject {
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

// put makes e the entry of some content, which it adds unless old has it. A failure to
// write shows at the next flush.
func (p *pack) put(e *entry, data []byte, old *entry) {
	sum := Sum(sha256.Sum256(data))
	offset := old.Offset
	if !old.HasContent() || old.lent != 0 || old.Sum != sum {
		p.mu.Lock()
		p.writer.Write(data)
		offset, p.size = p.size, p.size+int64(len(data))
		p.mu.Unlock()
	}
	e.Gap, e.Size, e.Sum, e.Offset, e.lent = 0, int64(len(data)), sum, offset, 0
}

func (p *pack) close() error {
	err := p.writer.Flush()
	if err != nil {
		p.file.Truncate(p.start) // Give a full disk its space back.
	}
	return errors.Join(err, p.file.Close())
}
