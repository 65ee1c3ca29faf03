package printout

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/parser"
)

// editable is how much of the end of the text a program can still redraw.
const editable = 8 << 10

// screen plays the part of a terminal that has no width and no colours. Unlike a real
// one it drops the rest of a line that is written over, so that a short state does not
// show the end of a longer one.
type screen struct {
	text []byte
	// at is the cursor and saved a place to return to, as offsets in text.
	at, saved int
	// state is that of the table of escape sequences, and parameters those read so far.
	state      parser.State
	parameters []byte
	redrawn    bool
}

func (s *screen) write(raw []byte) {
	for len(raw) > 0 {
		n := 0
		for s.state == parser.GroundState && n < len(raw) && (printable(raw[n]) || raw[n] == '\n' && s.at == len(s.text)) {
			n++
		}
		if n > 0 {
			s.print(raw[:n])
		} else {
			s.control(raw[0])
		}
		raw = raw[max(n, 1):]
	}
}

func printable(c byte) bool { return c >= ' ' && c != ansi.DEL || c == '\t' || c == 0 }

func (s *screen) print(text []byte) {
	end := s.lineEnd()
	s.redrawn = s.redrawn || end > s.at
	s.text = slices.Replace(s.text, s.at, end, text...)
	s.at += len(text)
}

func (s *screen) control(c byte) {
	// A line's end closes any sequence, so that a stray escape cannot swallow the rest.
	// Bytes past ASCII are text in some encoding, and never controls.
	if c == '\n' {
		s.state = parser.GroundState
		s.down()
		return
	} else if c >= utf8.RuneSelf {
		if s.state == parser.EscapeState {
			s.state = parser.GroundState
			s.print([]byte{c})
		}
		return
	}
	was := s.state
	state, action := parser.Table.Transition(s.state, c)
	switch s.state = state; {
	case action == parser.ExecuteAction && c == '\r':
		s.at = s.lineStart()
	case action == parser.ExecuteAction && c == '\b':
		s.left(1)
	case action == parser.ParamAction && len(s.parameters) < 16:
		s.parameters = append(s.parameters, c)
	case action == parser.DispatchAction && was == parser.EscapeState:
		s.move(map[byte]byte{'7': 's', '8': 'u', 'M': 'A'}[c], 0)
	case action == parser.DispatchAction && (was == parser.CsiEntryState || was == parser.CsiParamState):
		digits, _, _ := strings.Cut(string(s.parameters), ";")
		n, _ := strconv.Atoi(digits)
		s.move(c, min(n, editable))
	}
	if c == ansi.ESC {
		s.parameters = s.parameters[:0]
	}
}

// move carries out the control sequence that ends in command. Clearing the whole screen
// is not among them: a terminal keeps what it showed above.
func (s *screen) move(command byte, n int) {
	switch command {
	case 'A', 'F':
		for s.at, n = s.lineStart(), max(n, 1); n > 0 && s.at > 0; n-- {
			s.at--
			s.at = s.lineStart()
		}
	case 'B', 'E':
		for n = max(n, 1); n > 0 && s.lineEnd() < len(s.text); n-- {
			s.down()
		}
	case 'C':
		// No more than the sequence's own length, so that the text never outgrows its source.
		s.print(bytes.Repeat([]byte(" "), min(max(n, 1), 3)))
	case 'D':
		s.left(max(n, 1))
	case 'G':
		if n <= 1 {
			s.at = s.lineStart()
		}
	case 'K':
		if n > 0 {
			s.at = s.lineStart()
		}
		s.text = slices.Delete(s.text, s.at, s.lineEnd())
	case 'J':
		if n == 0 {
			s.text = s.text[:s.at]
		}
	case 's':
		s.saved = s.at
	case 'u':
		s.at = min(s.saved, len(s.text))
	}
}

func (s *screen) lineStart() int { return bytes.LastIndexByte(s.text[:s.at], '\n') + 1 }

func (s *screen) lineEnd() int {
	if i := bytes.IndexByte(s.text[s.at:], '\n'); i >= 0 {
		return s.at + i
	}
	return len(s.text)
}

func (s *screen) down() {
	if s.at = s.lineEnd() + 1; s.at > len(s.text) {
		s.text = append(s.text, '\n')
	}
}

func (s *screen) left(n int) {
	for ; n > 0 && s.at > 0 && s.text[s.at-1] != '\n'; n-- {
		_, size := utf8.DecodeLastRune(s.text[:s.at])
		s.at -= size
	}
}

// scroll gives up the text that can no longer be redrawn.
func (s *screen) scroll(take func([]byte)) {
	if n := len(s.text) - editable; n > editable {
		take(s.text[:n])
		s.drop(n)
	}
}

func (s *screen) drop(n int) {
	s.text, s.at, s.saved = slices.Delete(s.text, 0, n), max(0, s.at-n), max(0, s.saved-n)
}
