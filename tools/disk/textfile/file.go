package textfile

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding"

	"reasonix/providers/phrase"
)

// ErrUnsure is wrapped by the error of a change that needs the file's encoding named.
var ErrUnsure = phrase.Errorf("the file's encoding is not certain")

// File is the whole content of a text file.
type File struct {
	// Text is valid UTF-8 with LF line ends and no byte order mark.
	Text     string
	Encoding Encoding

	raw     []byte
	bom     int
	decoded string // Text with the file's own line ends
	// damaged is set when the file has no byte order mark and Encoding cannot read all of it.
	damaged bool
}

// Decode returns raw as text, or ErrBinary.
func Decode(raw []byte) (*File, error) { return DecodeAs(raw, Encoding{}) }

// DecodeAs is Decode for a file whose encoding may be known.
func DecodeAs(raw []byte, named Encoding) (*File, error) {
	e, bom, isText := inspect(raw[:min(len(raw), headSize)], named)
	if !isText {
		return nil, ErrBinary
	}
	if e.codec == nil {
		rest := raw[max(0, asciiPrefix(raw)-lead):]
		e = detect(rest[:min(len(rest), sampleSize)])
	}
	decoded, _ := e.codec.NewDecoder().Bytes(raw[bom:]) // decoders replace, and never fail
	f := &File{Encoding: e, raw: raw, bom: bom, decoded: string(decoded)}
	f.damaged = bom == 0 && (e.Legacy() || !utf8.Valid(raw)) && strings.ContainsRune(f.decoded, utf8.RuneError)
	f.Text = strings.ReplaceAll(f.decoded, "\r\n", "\n")
	return f, nil
}

// Save returns the file's bytes with text in place of Text. What stays the same keeps its
// bytes, and what is new takes the file's encoding and line ends.
func (f *File) Save(text string) ([]byte, error) {
	return f.Apply(udiff.Lines(f.Text, strings.ReplaceAll(text, "\r\n", "\n")))
}

// Apply returns the file's bytes after edits, which are in order and speak of
// Text. New text takes the file's encoding and the line end in use where it lands.
func (f *File) Apply(edits []udiff.Edit) ([]byte, error) {
	out := make([]byte, 0, len(f.raw))
	at := cursor{file: f, raw: f.bom, decoder: f.Encoding.codec.NewDecoder(), scratch: make([]byte, 4<<10)}
	kept := 0
	for edit := range byLine(f.Text, edits) {
		edit = narrow(f.Text, edit)
		at.advance(edit.Start)
		text, err := f.encode(strings.ReplaceAll(edit.New, "\n", at.lineEnd()))
		if err != nil {
			return nil, err
		}
		start := at.raw
		at.advance(edit.End)
		if (start < at.raw || text != "") && (f.maySplit(start) || f.maySplit(at.raw)) {
			return nil, f.unsure()
		}
		out, kept = append(append(out, f.raw[kept:start]...), text...), at.raw
	}
	return append(out, f.raw[kept:]...), nil
}

// byLine pairs the old and new lines of each edit, so that a line that is merely
// changed keeps its own end.
func byLine(text string, edits []udiff.Edit) iter.Seq[udiff.Edit] {
	return func(yield func(udiff.Edit) bool) {
		for _, e := range edits {
			for {
				oldEnd, newEnd := strings.IndexByte(text[e.Start:e.End], '\n'), strings.IndexByte(e.New, '\n')
				if oldEnd < 0 || newEnd < 0 {
					break
				}
				if !yield(udiff.Edit{Start: e.Start, End: e.Start + oldEnd, New: e.New[:newEnd]}) {
					return
				}
				e.Start, e.New = e.Start+oldEnd+1, e.New[newEnd+1:]
			}
			if !yield(e) {
				return
			}
		}
	}
}

// narrow drops what an edit leaves as it is at either end, so that those bytes
// are copied even if they could not be decoded.
func narrow(text string, e udiff.Edit) udiff.Edit {
	for e.Start < e.End {
		_, size := utf8.DecodeRuneInString(text[e.Start:e.End])
		rest, same := strings.CutPrefix(e.New, text[e.Start:e.Start+size])
		if !same {
			break
		}
		e.Start, e.New = e.Start+size, rest
	}
	for e.Start < e.End {
		_, size := utf8.DecodeLastRuneInString(text[e.Start:e.End])
		rest, same := strings.CutSuffix(e.New, text[e.End-size:e.End])
		if !same {
			break
		}
		e.End, e.New = e.End-size, rest
	}
	return e
}

// unsure says why only ASCII may be changed, or is nil.
func (f *File) unsure() error {
	switch {
	case f.damaged:
		return phrase.Errorf("%w: some of its bytes are not %s, so only ASCII text that touches none of them can be changed", ErrUnsure, f.Encoding.Name)
	case f.Encoding.Doubtful:
		return phrase.Errorf("%w: %s is only a guess, and the wrong one would garble this change", ErrUnsure, f.Encoding.Name)
	}
	return nil
}

// maySplit reports whether an offset could lie inside a character of an unknown
// encoding. In Shift JIS and Big5, a second byte can look like a letter.
func (f *File) maySplit(at int) bool {
	return 0 < at && at < len(f.raw) && f.raw[at-1] >= utf8.RuneSelf && f.raw[at] >= '@' && f.unsure() != nil
}

// encode refuses text that the file's encoding may not hold.
func (f *File) encode(text string) (string, error) {
	if asciiPrefix([]byte(text)) < len(text) && f.unsure() != nil {
		return "", f.unsure()
	}
	return f.Encoding.encode(text)
}

// cursor is one position in the three forms of a file. It only moves forwards.
type cursor struct {
	file               *File
	text, decoded, raw int
	decoder            *encoding.Decoder
	scratch            []byte
	// The line end is remembered so that many edits of one long line stay cheap.
	eol      string
	eolUntil int
}

func (c *cursor) advance(to int) {
	f, from := c.file, c.decoded
	for ; c.text < to; c.text++ {
		if f.Text[c.text] == '\n' && f.decoded[c.decoded] == '\r' {
			c.decoded++
		}
		c.decoded++
	}
	// A decoder stops when its output is full and says how much input that took.
	for left := c.decoded - from; left > 0; {
		wrote, read, _ := c.decoder.Transform(c.scratch[:min(left, len(c.scratch))], f.raw[c.raw:], true)
		if wrote == 0 {
			return
		}
		left, c.raw = left-wrote, c.raw+read
	}
}

// lineEnd returns the end of the current line, or of the last line that has one.
func (c *cursor) lineEnd() string {
	if c.eol != "" && c.decoded <= c.eolUntil {
		return c.eol
	}
	text := c.file.decoded
	lf := c.decoded + strings.IndexByte(text[c.decoded:], '\n')
	c.eol, c.eolUntil = "\n", lf
	if lf < c.decoded {
		lf, c.eolUntil = strings.LastIndexByte(text, '\n'), len(text)
	}
	if lf > 0 && text[lf-1] == '\r' {
		c.eol = "\r\n"
	}
	return c.eol
}
