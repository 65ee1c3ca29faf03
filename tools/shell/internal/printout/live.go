package printout

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"reasonix/tools/disk/textfile"
)

// Live takes a stream for a watcher, who can only be given more text. A line that is
// redrawn comes again, as it stands when the watcher asks. The zero value is ready.
type Live struct {
	screen screen
	// sent is what the watcher has of the line that is on the screen.
	sent    []byte
	skipped bool
}

// Write takes the next piece, which may end anywhere.
func (l *Live) Write(raw []byte) {
	l.screen.write(raw)
	l.screen.scroll(func([]byte) { l.skipped = true })
}

// Take returns what is new.
func (l *Live) Take() string {
	shown, lead := WholeCharacters(l.screen.text), ""
	fresh, continues := bytes.CutPrefix(shown, l.sent)
	if l.skipped {
		for fresh, lead = shown, "\n…\n"; len(fresh) > 0 && !utf8.RuneStart(fresh[0]); {
			fresh = fresh[1:]
		}
	} else if !continues && len(fresh) > 0 {
		lead = "\n"
	} else if !continues {
		return ""
	}
	text, _ := textfile.Mixed(fresh)
	done := bytes.LastIndexByte(shown, '\n') + 1
	l.sent, l.skipped = append(l.sent[:0], shown[done:]...), false
	l.screen.drop(done)
	return lead + strings.ReplaceAll(text, "\x00", "␀")
}
