package terminal

import (
	"bytes"
	"strconv"
	"strings"
)

const (
	esc  = 0x1b
	bell = 0x07
	// maxSequence is the most that is held back while a sequence waits for its end.
	maxSequence = 256 << 10
)

// next returns the length of the text or the escape sequence that a stream starts with, or
// 0 if that sequence has not all come. ECMA-48 gives the grammar.
func next(stream []byte) int {
	if stream[0] != esc {
		if end := bytes.IndexByte(stream, esc); end > 0 {
			return end
		}
		return len(stream)
	}
	if len(stream) == 1 {
		return 0
	}
	start, final := 1, byte('0')
	switch stream[1] {
	case '[':
		start, final = 2, '@'
	case ']', 'P', 'X', '^', '_':
		return endOfString(stream)
	}
	for i := start; i < len(stream); i++ {
		if c := stream[i]; c < ' ' || c > '~' {
			return i
		} else if c >= final {
			return i + 1
		}
	}
	return 0
}

func endOfString(stream []byte) int {
	for i := 2; i < len(stream); i++ {
		switch c := stream[i]; {
		case c == bell, c == 0x18, c == 0x1a:
			return i + 1
		case c != esc:
		case i+1 == len(stream):
			return 0
		case stream[i+1] == '\\':
			return i + 2
		default:
			return i
		}
	}
	return 0
}

// asks reports whether a terminal would answer a sequence. The answer arrives as typing, so
// a question must be put once only.
func asks(sequence []byte) bool {
	if len(sequence) < 2 || sequence[0] != esc {
		return false
	}
	body := string(sequence[2:])
	switch sequence[1] {
	case 'Z':
		return true
	case 'P':
		return strings.HasPrefix(body, "$q") || strings.HasPrefix(body, "+q")
	case ']':
		// A title or a link may end in a question mark too.
		code, _, _ := strings.Cut(body, ";")
		number, _ := strconv.Atoi(code)
		return number > 2 && number != 8 && strings.Contains(body, ";?")
	case '[':
		switch sequence[len(sequence)-1] {
		case 'c', 'n', 't':
			return true
		case 'p':
			return strings.HasSuffix(body, "$p")
		case 'q':
			return body[0] == '>'
		case 'u':
			return body[0] == '?'
		}
	}
	return false
}

// switched returns the DEC modes that a sequence turns on or off.
func switched(sequence []byte) (modes []int, on bool) {
	list, ok := bytes.CutPrefix(sequence, []byte("\x1b[?"))
	if on = bytes.HasSuffix(list, []byte("h")); !ok || !on && !bytes.HasSuffix(list, []byte("l")) {
		return nil, false
	}
	for number := range strings.SplitSeq(string(list[:len(list)-1]), ";") {
		mode, _ := strconv.Atoi(number)
		modes = append(modes, mode)
	}
	return modes, on
}
