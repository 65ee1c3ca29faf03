package textfile

import (
	"errors"
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding"
)

// File is the whole content of a text file.
type File struct {
	// Text is valid UTF-8 with LF line ends and no byte order mark.
	Text string

	raw     []byte
	bom     int
	set     *charset
	decoded string // Text with the file's own line ends
	// foreign is set when the file has no byte order mark and set cannot read all of it.
	foreign bool
}

// Decode returns raw as text, or ErrBinary.
func Decode(raw []byte) (*File, error) {
	set, bom, isText := inspect(raw[:min(len(raw), headSize)])
	if !isText {
		return nil, ErrBinary
	}
	if set == nil {
		rest := raw[asciiPrefix(raw):]
		set = unmarked(rest[:min(len(rest), sampleSize)])
	}
	decoded, err := set.NewDecoder().Bytes(raw[bom:])
	if err != nil {
		return nil, fmt.Errorf("decode as %s: %w", set.name, err)
	}
	f := &File{raw: raw, bom: bom, set: set, decoded: string(decoded)}
	f.foreign = bom == 0 && !utf8.Valid(raw) && strings.ContainsRune(f.decoded, utf8.RuneError)
	f.Text = strings.ReplaceAll(f.decoded, "\r\n", "\n")
	return f, nil
}

// Apply returns the file's bytes after edits, which are in order and speak of
// Text. New text takes the file's encoding and the line end in use where it lands.
func (f *File) Apply(edits []udiff.Edit) ([]byte, error) {
	out := make([]byte, 0, len(f.raw))
	at := cursor{file: f, raw: f.bom, decoder: f.set.NewDecoder(), scratch: make([]byte, 4<<10)}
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
			return nil, errForeign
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

var errForeign = errors.New("the file is not all UTF-8 or GBK, so only ASCII text that does not touch an unreadable character can be changed; " +
	"use a command, or convert the file with iconv first")

// maySplit reports whether an offset could lie inside a character of an unknown
// encoding. In Shift JIS and Big5, a second byte can look like a letter.
func (f *File) maySplit(at int) bool {
	return f.foreign && 0 < at && at < len(f.raw) && f.raw[at-1] >= utf8.RuneSelf && f.raw[at] >= '@'
}

// encode refuses text that the file's encoding may not hold.
func (f *File) encode(text string) (string, error) {
	encoder := f.set.NewEncoder()
	for _, r := range text {
		switch {
		case r < utf8.RuneSelf:
		case f.foreign:
			return "", errForeign
		case f.set == gbk || f.set == gb18030:
			// Other languages' files can pass for GBK, and would get their own letters wrong.
			if _, err := encoder.String(string(r)); err != nil || unicode.IsLetter(r) && !unicode.Is(unicode.Han, r) {
				return "", fmt.Errorf("the file reads as %s, in which %q (%U) cannot safely be written; use an escape or another character, or convert the file with iconv first", f.set.name, r, r)
			}
		}
	}
	return encoder.String(text)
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
