// Package printout turns what a command prints into what the model should read, in
// constant memory: the text that a terminal would be left showing, and of a long one the
// start, the end and the failures in between.
package printout

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"reasonix/tools"
	"reasonix/tools/disk/textfile"
)

const (
	// Max is the most characters of a Printout's text, its notes aside.
	Max = tools.MaxResult - 2000
	// side is enough bytes for half of Max in any script.
	side = utf8.UTFMax * Max / 2
)

// Printout takes a stream. The zero value is ready.
type Printout struct {
	screen screen
	// head and tail are the two ends of what has left the screen, which is total bytes.
	head, tail []byte
	total      int64
	failures   failures
}

// Write takes the next piece, which may end anywhere.
func (p *Printout) Write(raw []byte) {
	for piece := range slices.Chunk(raw, editable) {
		p.screen.write(piece)
		p.screen.scroll(p.add)
	}
}

func (p *Printout) add(text []byte) {
	p.total += int64(len(text))
	p.failures.add(text)
	n := min(len(text), side-len(p.head))
	p.head = append(p.head, text[:n]...)
	if p.tail = append(p.tail, text[n:]...); len(p.tail) > 2*side {
		p.tail = append(p.tail[:0], p.tail[len(p.tail)-side:]...)
	}
}

// Text returns the output so far, with marker in place of its middle if it is too long.
func (p *Printout) Text(marker string) (text string, cut bool) {
	now := Printout{head: slices.Clone(p.head), tail: slices.Clone(p.tail), total: p.total, failures: p.failures.clone()}
	now.add(p.screen.text)
	raw := slices.Concat(now.head, now.tail)
	if cut = int64(len(raw)) < now.total || utf8.RuneCount(raw) > Max; cut {
		raw = now.abridge(raw, marker)
	}
	text, encoding := textfile.Mixed(raw)
	var notes []string
	if encoding.Assumed {
		notes = append(notes, encoding.Note()+" For another, pipe through iconv -f.")
	}
	if p.screen.redrawn && !strings.Contains(text, "\n") {
		notes = append(notes, "Text before a carriage return is left out.")
	}
	if text = strings.ReplaceAll(text, "\x00", "␀"); notes != nil {
		text = strings.TrimSuffix(text, "\n") + "\n[" + strings.Join(notes, " ") + "]\n"
	}
	return text, cut
}

// abridge takes the two ends joined. They shrink by what the failures need.
func (p *Printout) abridge(ends []byte, marker string) []byte {
	const shortHead, shortTail = Max / 5, Max - Max/5 - maxQuoted - 200
	head, tail := first(ends, shortHead), last(ends, shortTail)
	quoted := p.failures.between(int64(len(head)), p.total-int64(len(tail)))
	if len(quoted) == 0 {
		return slices.Concat(endLine(first(ends, Max/2)), []byte(marker+"\n"), last(ends, Max/2))
	}
	return slices.Concat(endLine(head), []byte(marker+"\n[What looks like a failure in the part that was cut:]\n"), quoted, []byte("[The end of the output:]\n"), tail)
}

// shortLine is the most that is given up in order to cut between lines.
const shortLine = 300

// first returns up to n characters from the start.
func first(text []byte, n int) []byte {
	end := 0
	for ; n > 0 && end < len(text); n-- {
		_, size := utf8.DecodeRune(text[end:])
		end += size
	}
	if i := bytes.LastIndexByte(text[:end], '\n'); i >= 0 && end-i < shortLine {
		end = i + 1
	}
	return text[:end]
}

// last returns up to n characters from the end.
func last(text []byte, n int) []byte {
	start := len(text)
	for ; n > 0 && start > 0; n-- {
		_, size := utf8.DecodeLastRune(text[:start])
		start -= size
	}
	if i := bytes.IndexByte(text[start:], '\n'); i >= 0 && i < shortLine {
		start += i + 1
	}
	return text[start:]
}

func endLine(text []byte) []byte {
	return append(slices.Clone(bytes.TrimSuffix(text, []byte("\n"))), '\n')
}

// WholeCharacters drops a last character of UTF-8 that is cut short.
func WholeCharacters(raw []byte) []byte {
	for i := len(raw) - 1; i >= max(0, len(raw)-utf8.UTFMax); i-- {
		if utf8.RuneStart(raw[i]) {
			if !utf8.FullRune(raw[i:]) {
				return raw[:i]
			}
			break
		}
	}
	return raw
}
