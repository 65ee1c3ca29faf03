package secret

import (
	"bytes"
	"io"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
)

const (
	// A line longer than maxLine is masked in pieces, which share overlap bytes.
	maxLine = 64 << 10
	overlap = 8 << 10
	// minHeld is the length from which an unfinished word may be part of a secret.
	minHeld = 8

	refreshAfter = 250 * time.Millisecond
)

// Writer masks a stream, wherever that is cut into writes. It holds a line back until
// its end. It is not safe for concurrent use.
type Writer struct {
	m  *Masker
	to io.Writer
	// line is the unfinished line, of which the first sent bytes have been passed on.
	line []byte
	sent int
	key  keyBlock
	// refreshed is when the masker last looked for new secrets on this stream's behalf.
	refreshed time.Time
}

// Writer returns a Writer to a destination that cannot fail. It must be closed.
func (m *Masker) Writer(to io.Writer) *Writer { return &Writer{m: m, to: to} }

func (w *Writer) Write(p []byte) (int, error) {
	if w.m == nil {
		return w.to.Write(p)
	}
	// The program may have just written the secret that it prints.
	if time.Since(w.refreshed) > refreshAfter {
		w.m.Refresh()
		w.refreshed = time.Now()
	}
	w.line = append(w.line, p...)
	if i := bytes.LastIndexByte(p, '\n'); i >= 0 {
		w.finish(len(w.line) - len(p) + i + 1)
	}
	if len(w.line)-w.sent > maxLine {
		w.release(len(w.line) - overlap)
	}
	return len(p), nil
}

// Flush passes on what is safe of an unfinished line, such as a prompt or a row of dots.
func (w *Writer) Flush() {
	if w.sent == len(w.line) {
		return
	}
	text := string(w.line)
	safe := w.m.known.Load().begun(text)
	if word := strings.LastIndexAny(text, " \t\r") + 1; len(strings.Trim(text[word:], ".#=-*")) >= minHeld || w.key.patience > 0 {
		safe = min(safe, word)
	}
	w.release(safe)
}

// Close passes on the rest.
func (w *Writer) Close() error {
	if len(w.line) > 0 {
		w.finish(len(w.line))
	}
	return nil
}

// finish passes on the first n bytes, after which no secret can go on.
func (w *Writer) finish(n int) {
	text := string(w.line[:n])
	if w.sent == 0 && strings.Contains(text, "\x1b") {
		text = w.uncoloured(text)
	}
	io.WriteString(w.to, w.m.cover(text, w.m.find(text, &w.key), w.sent, len(text)))
	w.line, w.sent = append(w.line[:0], w.line[n:]...), 0
}

// uncoloured takes the escapes out of the lines in which they could disguise a secret.
func (w *Writer) uncoloured(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if plain := ansi.Strip(strings.TrimSuffix(line, "\n")); strings.Contains(line, "\x1b") && w.m.Find(plain) != nil {
			line = plain + line[len(strings.TrimSuffix(line, "\n")):]
		}
		out.WriteString(line)
	}
	return out.String()
}

// release passes the unfinished line on up to an offset, or to the start of a secret that
// spans it. What was passed on stays, as the context of what follows.
func (w *Writer) release(upTo int) {
	text, key := string(w.line), w.key
	spans := w.m.find(text, &key)
	for _, s := range spans {
		if s.Start < upTo && (upTo < s.End || s.End == len(text)) && upTo-s.Start < maxLine/2 {
			upTo = s.Start
		}
	}
	if upTo <= w.sent {
		return
	}
	io.WriteString(w.to, w.m.cover(text, spans, w.sent, upTo))
	w.line, w.sent = w.line[max(0, upTo-overlap):], min(upTo, overlap)
}

// Reader returns the masked form of a stream.
func (m *Masker) Reader(from io.Reader) io.Reader {
	if m == nil {
		return from
	}
	r := &reader{from: from, chunk: make([]byte, 16<<10)}
	r.masking = &Writer{m: m, to: &r.masked, refreshed: time.Now()}
	return r
}

type reader struct {
	from    io.Reader
	chunk   []byte
	masking *Writer
	masked  bytes.Buffer
	err     error
}

func (r *reader) Read(p []byte) (int, error) {
	for r.masked.Len() == 0 {
		if r.err != nil {
			return 0, r.err
		}
		var n int
		n, r.err = r.from.Read(r.chunk)
		if r.masking.Write(r.chunk[:n]); r.err != nil {
			r.masking.Close()
		}
	}
	return r.masked.Read(p)
}
