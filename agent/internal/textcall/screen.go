package textcall

import "strings"

// openers are how the markup of a call begins.
var openers = []string{
	"<tool_call>", "<function=", "<function_calls>", "<minimax:tool_call>", "<invoke name=", mistralCalls,
	"<｜", "<‖", "<|DSML", "<||DSML", "< | DSML", "<|tool_call", harmonyStart, harmonyChannel,
}

// Screen keeps markup out of a reply that is shown as it streams, since an editor or
// a pipe cannot take back what it was sent. All from the first opener on is held,
// until the whole reply tells whether it was a call.
type Screen struct {
	held string // may turn out to be an opener
	shut bool
}

// Pass takes the next piece of the text, and returns what may be shown now.
func (s *Screen) Pass(piece string) string {
	if s.shut {
		return ""
	}
	text := s.held + piece
	s.held = ""
	for i := range len(text) {
		if text[i] != '<' && text[i] != '[' {
			continue
		}
		for _, opener := range openers {
			if s.shut = strings.HasPrefix(text[i:], opener); s.shut || strings.HasPrefix(opener, text[i:]) {
				s.held = text[i:]
				return text[:i]
			}
		}
	}
	return text
}
