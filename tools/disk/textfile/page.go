package textfile

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	// glimpse is how many characters are shown of a line that fits on no page,
	// unless it is asked for by column.
	glimpse = 2000
	// maxCounted is how many bytes past a page are read to count the file's lines.
	maxCounted = 64 << 20
)

// Position is a place in a file. Lines and columns count from 1, columns in characters.
type Position struct{ Line, Column int }

// Range selects part of a file.
type Range struct {
	// From may leave Column at zero.
	From Position
	// Lines is the most lines to return, or zero for as many as fit.
	Lines int
	// Budget is the most characters to return, give or take a note on a long line.
	Budget int
	// Through, if set, changes the text of the lines, and not their number, before they are cut.
	Through func(io.Reader) io.Reader
	// Encoding may be left zero.
	Encoding Encoding
}

// Page is part of a file, each line after its number and a tab.
type Page struct {
	Text  string
	Lines int
	// More is set when lines follow the page.
	More bool
	// Gap is the first place, from the start of the range, that the page leaves
	// out. It is zero if there is none.
	Gap Position
	// Total is the number of lines in the file, or -1 if that is too far to count.
	Total int
	// Encoding is zero if all that was read is ASCII.
	Encoding Encoding
}

// ReadPage reads a range of a text file, in memory bounded by the budget.
func ReadPage(ctx context.Context, file io.ReaderAt, want Range) (page Page, err error) {
	text := NewReader(file)
	text.Encoding = want.Encoding
	defer func() { page.Encoding = text.Encoding }()
	r := lineReader{Reader: bufio.NewReaderSize(cancellable{ctx, text}, want.Budget*utf8.UTFMax+2)}
	for r.line+1 < want.From.Line && r.next() {
	}
	if want.Through == nil || !r.more() {
		page = r.fill(want)
	} else {
		changed := lineReader{Reader: bufio.NewReaderSize(want.Through(r.Reader), r.Size()), line: r.line}
		if page = changed.fill(want); !page.More {
			return finish(page, changed.line, changed.err)
		}
		// The rest is only counted, which needs no change.
		rest, err := ReadPage(ctx, file, Range{From: Position{Line: want.From.Line}, Lines: page.Lines, Budget: want.Budget, Encoding: text.Encoding})
		return finish(page, rest.Total, err)
	}
	for limit := r.consumed + maxCounted; r.consumed < limit && r.next(); {
	}
	if r.more() {
		return finish(page, -1, nil)
	}
	return finish(page, r.line, r.err)
}

func finish(page Page, total int, err error) (Page, error) {
	if err != io.EOF && err != nil {
		return Page{}, err
	}
	page.Total = total
	return page, nil
}

func (r *lineReader) fill(want Range) (page Page) {
	var out strings.Builder
	leaveOut := func(at Position) {
		if page.Gap.Line == 0 {
			page.Gap = at
		}
	}
	column := want.From.Column
	r.skipCharacters(column - 1)
	for room := want.Budget; r.next(); column = 0 {
		text := Clean(r.text)
		size := utf8.RuneCountInString(text)
		number := strconv.Itoa(r.line)
		shown, longest := size, want.Budget-len(number)-2
		if size > longest {
			if shown = longest; column == 0 {
				shown = min(glimpse, longest)
			}
		}
		if room -= len(number) + shown + 2; page.Lines > 0 && (room < 0 || page.Lines == want.Lines) {
			page.More = true
			leaveOut(Position{r.line, 1})
			break
		}
		if shown < size {
			rest := Position{r.line, max(column, 1) + shown}
			leaveOut(rest)
			note := fmt.Sprintf("… [line continues at offset=%d column=%d]", rest.Line, rest.Column)
			text, room = string([]rune(text)[:shown])+note, room-len(note)
		}
		out.WriteString(number + "\t" + text + "\n")
		page.Lines++
	}
	page.Text = out.String()
	return page
}

// lineReader reads lines of any length by keeping only the start of a long one.
type lineReader struct {
	*bufio.Reader
	text     []byte
	line     int
	cut      bool // the rest of the current line is still unread
	consumed int64
	err      error
}

func (r *lineReader) next() bool {
	if !r.more() {
		return false
	}
	r.read()
	r.text = bytes.TrimSuffix(bytes.TrimSuffix(r.text, []byte("\n")), []byte("\r"))
	r.line++
	return true
}

func (r *lineReader) more() bool {
	for r.cut {
		r.read()
	}
	if r.err == nil {
		_, r.err = r.Peek(1)
	}
	return r.err == nil
}

func (r *lineReader) read() {
	r.text, r.err = r.ReadSlice('\n')
	r.consumed += int64(len(r.text))
	if r.cut = r.err == bufio.ErrBufferFull; r.cut {
		r.err = nil
	}
}

// skipCharacters moves into the next line, but leaves it its last character, so that
// it still counts as a line.
func (r *lineReader) skipCharacters(n int) {
	for ; n > 0 && r.more(); n-- {
		ahead, _ := r.Peek(utf8.UTFMax + 1)
		c, size := utf8.DecodeRune(ahead)
		if c == '\n' || size == len(ahead) {
			return
		}
		r.Discard(size)
	}
}

type cancellable struct {
	ctx context.Context
	io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Reader.Read(p)
}
