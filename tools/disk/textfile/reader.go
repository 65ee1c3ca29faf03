package textfile

import (
	"bufio"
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

// NewReader streams a file of any size as UTF-8, without its byte order mark, or
// fails with ErrBinary. Line ends stay as they are, and so do stray bytes in
// UTF-8: see Clean.
func NewReader(file io.ReaderAt) io.Reader { return &reader{file: file} }

// reader passes ASCII through and chooses a charset only on meeting something
// else, which may be megabytes into the file.
type reader struct {
	file    io.ReaderAt
	offset  int64
	decoded io.Reader // set once the charset is known
}

func (r *reader) Read(p []byte) (int, error) {
	if r.decoded != nil {
		return r.decoded.Read(p)
	}
	if r.offset == 0 && len(p) < headSize {
		r.decoded = bufio.NewReaderSize(NewReader(r.file), headSize)
		return r.decoded.Read(p)
	}
	n, err := r.file.ReadAt(p, r.offset)
	if r.offset == 0 {
		if set, bom, isText := inspect(p[:min(n, headSize)]); !isText {
			return 0, ErrBinary
		} else if set != nil {
			r.offset = int64(bom)
			r.decodeAs(set)
			return r.decoded.Read(p)
		}
	}
	ascii := asciiPrefix(p[:n])
	r.offset += int64(ascii)
	if ascii == n {
		return n, err
	}
	sample := samples.Get().(*[sampleSize]byte)
	defer samples.Put(sample)
	if n, err = r.file.ReadAt(sample[:], r.offset); err != nil && err != io.EOF {
		return ascii, err
	}
	r.decodeAs(unmarked(sample[:n]))
	return ascii, nil
}

func (r *reader) decodeAs(set *charset) {
	r.decoded = io.NewSectionReader(r.file, r.offset, math.MaxInt64-r.offset)
	if set != utf8Set {
		r.decoded = set.NewDecoder().Reader(r.decoded)
	}
}

// Clean returns b with U+FFFD for whatever is not UTF-8, just as File.Text has it.
func Clean(b []byte) string {
	if !utf8.Valid(b) {
		b, _ = utf8Set.NewDecoder().Bytes(b) // this decoder replaces and never fails
	}
	return string(b)
}

// MaxImage is the size in bytes of the largest image that is sent to a model.
const MaxImage = 5_000_000 * 3 / 4 // providers allow 5 MB of base64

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
