//go:build unix

package sandbox

import (
	"encoding/json"
	"strconv"
	"strings"

	"reasonix/providers/phrase"
)

// violation is an entry of the macOS log, whose message reads
// "Sandbox: touch(501) deny(1) file-write-create /a/b" and has the profile's tag as its last line.
type violation struct{ operation, target, tag string }

func parseViolation(line []byte) (v violation) {
	var entry struct{ EventMessage string }
	json.Unmarshal(line, &entry) // the first line is a heading
	_, message, _ := strings.Cut(entry.EventMessage, " deny(")
	_, message, _ = strings.Cut(message, ") ")
	if end := strings.LastIndexByte(message, '\n'); end >= 0 {
		v.operation, v.target, _ = strings.Cut(message[:end], " ")
		v.tag = message[end+1:]
	}
	return v
}

func (v violation) record(c *Cmd) {
	switch d := &c.denials; {
	case strings.HasPrefix(v.operation, "file-write"):
		d.write(c.layout, v.target, v.operation == "file-write-create" || v.operation == "file-write-unlink")
	case v.operation != "network-outbound":
	case strings.HasPrefix(v.target, "/"):
		d.socket(v.target)
	default: // The log leaves the address out.
		if port, err := strconv.Atoi(v.target[strings.LastIndexByte(v.target, ':')+1:]); err == nil {
			d.add(&d.files, Denial{What: phrase.New("it connects to port %d without the proxy", port)})
		}
	}
}
