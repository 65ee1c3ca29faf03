package courier

import (
	"bytes"
	"strings"
	"sync"
)

const maxTail = 16 << 10

// Tail keeps the end of a program's messages, with each redrawn line in its last state. It
// is safe for concurrent use.
type Tail struct {
	mu   sync.Mutex
	text []byte
	// returned is set after a carriage return, which only what follows makes a redrawing.
	returned bool
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range p {
		if t.returned && c != '\n' && c != '\r' {
			t.text = t.text[:bytes.LastIndexByte(t.text, '\n')+1]
		}
		if t.returned = c == '\r'; !t.returned {
			t.text = append(t.text, c)
		}
	}
	t.text = t.text[max(0, len(t.text)-maxTail):]
	return len(p), nil
}

func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(string(t.text), ""))
}
