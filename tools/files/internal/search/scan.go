package search

import (
	"bytes"
	"context"
	"io"
)

const (
	bufferSize = 128 << 10
	// A line longer than maxLine is searched in pieces that share overlap bytes.
	maxLine = 4 << 20
	overlap = 4 << 10
)

// Line is a line that matches, or one near it.
type Line struct {
	Number int
	// Text has no line end. It is valid only until the callback returns.
	Text []byte
	// Partial is set when the line is so long that Text is a piece from within it.
	Partial bool
	Match   bool
}

// Scan reports, in order, each line of r that matches and as many lines on either
// side of it as around says.
func (p *Pattern) Scan(ctx context.Context, r io.Reader, around int, report func(Line)) error {
	s := p.scanners.Get().(*scanner)
	defer p.scanners.Put(s)
	s.stop = ctx.Done()
	s.progress = progress{around: around, report: report, line: 1}
	for filled := 0; ctx.Err() == nil; {
		n, err := io.ReadFull(r, s.buf[filled:])
		filled += n
		if err == io.EOF || err == io.ErrUnexpectedEOF {
			s.search(s.buf[:filled])
			break
		} else if err != nil {
			return err
		}
		filled = copy(s.buf, s.buf[s.drain():filled])
	}
	return ctx.Err()
}

type scanner struct {
	*automaton
	needles []needle
	buf     []byte
	progress
}

// progress is the state of one scan.
type progress struct {
	around   int
	report   func(Line)
	from     int // where in the buffer the search resumes; what precedes is context
	line     int // the number of the line there
	reported int // the last line reported
	owed     int // how many lines after the last match are still to be reported
	split    int // the last line that was searched in pieces
}

// drain searches the whole lines of a full buffer and returns how many of its
// bytes are no longer needed.
func (s *scanner) drain() int {
	end := bytes.LastIndexByte(s.buf, '\n') + 1
	if end <= s.from && len(s.buf) < maxLine {
		s.buf = append(s.buf, make([]byte, len(s.buf))...)
		return 0
	}
	if end <= s.from {
		line := s.line
		s.search(s.buf)
		s.from, s.line, s.split = 0, line, line
		return len(s.buf) - overlap
	}
	s.search(s.buf[:end])
	s.moveTo(s.buf, end)
	keep, _ := back(s.buf, end, s.around)
	if end-keep > maxLine/2 {
		keep = end
	}
	s.from = end - keep
	return keep
}

func (s *scanner) search(block []byte) {
	for i := range s.needles {
		s.needles[i].next = -1
	}
	for at := s.from; at < len(block); {
		if s.owed == 0 {
			if at = s.candidate(block, at); at == len(block) {
				return
			}
		}
		text, next := lineAt(block, at)
		if match := s.matches(text); match || s.owed > 0 {
			s.moveTo(block, at)
			s.emit(block, text, match)
		}
		at = next
	}
}

// candidate returns the start of the next line that could match, or len(block).
func (s *scanner) candidate(block []byte, at int) int {
	if len(s.needles) == 0 {
		return at
	}
	first := len(block)
	for i := range s.needles {
		n := &s.needles[i]
		if n.next < at {
			n.next = n.find(block, at)
		}
		first = min(first, n.next)
	}
	if first == len(block) {
		return first
	}
	return at + bytes.LastIndexByte(block[at:first], '\n') + 1
}

// moveTo counts lines only when a number is needed; most files never need one.
func (s *scanner) moveTo(block []byte, at int) {
	s.line += bytes.Count(block[s.from:at], []byte{'\n'})
	s.from = at
}

// emit reports the current line, after any context that it is due.
func (s *scanner) emit(block, text []byte, match bool) {
	if s.line == s.reported {
		return
	}
	at, lines := back(block, s.from, min(s.around, s.line-s.reported-1))
	for ; lines > 0; lines-- {
		var before []byte
		before, at = lineAt(block, at)
		s.report(Line{Number: s.line - lines, Text: before, Partial: s.line-lines == s.split})
	}
	s.report(Line{Number: s.line, Text: text, Partial: s.line == s.split, Match: match})
	s.reported = s.line
	if s.owed--; match {
		s.owed = s.around
	}
}

func lineAt(block []byte, at int) (text []byte, next int) {
	text, next = block[at:], len(block)
	if i := bytes.IndexByte(text, '\n'); i >= 0 {
		text, next = text[:i], at+i+1
	}
	if n := len(text); n > 0 && text[n-1] == '\r' {
		text = text[:n-1]
	}
	return text, next
}

// back goes up to limit lines back from the start of a line.
func back(block []byte, at, limit int) (start, lines int) {
	for ; lines < limit && at > 0; lines++ {
		at = bytes.LastIndexByte(block[:at-1], '\n') + 1
	}
	return at, lines
}
