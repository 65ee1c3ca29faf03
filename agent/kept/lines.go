package kept

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// digestLines gives a short digest of each line, and notes what each stands for. With
// digests, an entry can tell its action's lines without holding them, for one may be a key.
func digestLines(text string, lines map[string]string) string {
	var digests strings.Builder
	for line := range strings.Lines(text) {
		digest := fmt.Sprintf("%.6x\n", sha256.Sum256([]byte(line)))
		lines[digest] = line
		digests.WriteString(digest)
	}
	return digests.String()
}

// noteLines records how an action has left its files, and reports whether they lost any line.
func (s *Store) noteLines(nodes []node) (lost bool) {
	for i, n := range nodes {
		now, lines := peek(n.Path), map[string]string{}
		was, err := s.read(n.Sum)
		if now.Type != File || now.Content == nil || n.Type != "" && (n.Type != File || err != nil) {
			lost = lost || n.Sum != ""
			continue
		}
		nodes[i].After = new(digestLines(string(now.Content), lines))
		edits := udiff.Lines(digestLines(string(was), lines), *nodes[i].After)
		lost = lost || slices.ContainsFunc(edits, func(e udiff.Edit) bool { return e.End > e.Start })
	}
	return lost
}

// byLine returns a file as it is now, less the changes of the node's action. It reports
// false if nothing else has changed since, or the changes cannot be told apart.
func (s *Store) byLine(n node) (text string, merged bool) {
	if n.After == nil {
		return "", false
	}
	var kept []byte
	var err error
	if n.Sum != "" {
		kept, err = s.read(n.Sum)
	}
	lines, found := map[string]string{}, peek(n.Path)
	was, now := digestLines(string(kept), lines), digestLines(string(found.Content), lines)
	if err != nil || found.Type != File || found.Content == nil || now == *n.After {
		return "", false
	}
	edits, ok := udiff.Merge(udiff.Lines(*n.After, was), udiff.Lines(*n.After, now))
	digests, err := udiff.Apply(*n.After, edits)
	for digest := range strings.Lines(digests) {
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		text += lines[digest]
	}
	return text, ok && err == nil && (s.Sound == nil || s.Sound(string(n.Path), text))
}
