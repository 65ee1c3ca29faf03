package textfile

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"math"
	"net/http"
	"sync"
	"unicode/utf8"

	"reasonix/providers/phrase"
)

// ErrBinary is returned for a file that is not text.
var ErrBinary = phrase.Errorf("not a text file")

var samples = sync.Pool{New: func() any { return new([sampleSize]byte) }}

// Reader streams a file of any size as UTF-8, without its byte order mark, or fails with
// ErrBinary. Line ends stay as they are, and so do stray bytes in UTF-8: see Clean.
type Reader struct {
	// Encoding may be set before the first Read. Otherwise it stays zero while all is
	// ASCII, which may be for megabytes.
	Encoding Encoding

	file    io.ReaderAt
	started bool
	offset  int64
	decoded io.Reader // set once the encoding is known
}

// NewReader reads a file from its start.
func NewReader(file io.ReaderAt) *Reader { return &Reader{file: file} }

func (r *Reader) Read(p []byte) (int, error) {
	if r.decoded != nil {
		return r.decoded.Read(p)
	}
	buffer := p
	if !r.started && len(p) < headSize {
		buffer = make([]byte, headSize)
	}
	n, err := r.file.ReadAt(buffer, r.offset)
	if !r.started {
		e, bom, isText := inspect(buffer[:min(n, headSize)], r.Encoding)
		if !isText {
			return 0, ErrBinary
		}
		if r.started = true; e.codec != nil {
			r.offset = int64(bom)
			r.decodeAs(e)
		}
		if r.decoded != nil || len(buffer) > len(p) {
			return r.Read(p)
		}
	}
	ascii := asciiPrefix(p[:n])
	r.offset += int64(ascii)
	if ascii == n {
		return n, err
	}
	sample := samples.Get().(*[sampleSize]byte)
	defer samples.Put(sample)
	if n, err = r.file.ReadAt(sample[:], max(0, r.offset-lead)); err != nil && err != io.EOF {
		return ascii, err
	}
	r.decodeAs(detect(sample[:n]))
	return ascii, nil
}

func (r *Reader) decodeAs(e Encoding) {
	r.Encoding, r.decoded = e, io.NewSectionReader(r.file, r.offset, math.MaxInt64-r.offset)
	if e.Name != UTF8.Name {
		r.decoded = e.codec.NewDecoder().Reader(r.decoded)
	}
}

// Clean returns b with U+FFFD for whatever is not UTF-8, just as File.Text has it.
func Clean(b []byte) string {
	if !utf8.Valid(b) {
		b, _ = UTF8.codec.NewDecoder().Bytes(b) // this decoder replaces and never fails
	}
	return string(b)
}

// MaxImage is the size in bytes of the largest image that is read for a model, which
// gets a smaller copy.
const MaxImage = 20_000_000

// MediaType names the kind of a binary file, and reports whether it is an image
// in a format that models accept.
func MediaType(file io.ReaderAt) (mediaType string, isImage bool) {
	head := make([]byte, 512)
	n, _ := file.ReadAt(head, 0)
	mediaType = http.DetectContentType(head[:n])
	switch mediaType {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		return mediaType, true
	}
	return mediaType, false
}

// Hash identifies a file's content for tools.Sighting.
func Hash(content io.Reader) (string, error) {
	sum := sha256.New()
	_, err := io.Copy(sum, content)
	return hex.EncodeToString(sum.Sum(nil)[:16]), err
}
