package markdown

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"

	"reasonix/agent/markdown"
)

// The sizes, in bytes, that steer where a Stream's window starts.
const (
	// A block longer than longBlock is cut inside.
	longBlock = 600
	// openText is how much of a paragraph waits for marks that may yet be closed.
	openText = 250
	// After decided bytes, the rest of a line cannot change which block it starts.
	decided = 80
	// A window longer than maxWindow that has no good place is cut at its end.
	maxWindow = 8 << 10
)

// cut is a place in the window before which nothing can change.
type cut struct {
	at int
	// within are the blocks that go on across it, from the document inwards.
	within []ast.Node
	// trim takes out of the tree what lies after it.
	trim func()
}

// findCut returns the latest cut that is worth making, or the zero one. Open are the
// blocks that were cut before.
func (s *Stream) findCut(document ast.Node, open []ast.Node) (best cut) {
	var within []ast.Node
	for n := document; n != nil; n = n.LastChild() {
		reopened := slices.Contains(open, n)
		long := len(s.window)-max(best.at, s.lead) > longBlock
		if !reopened && !(long && s.begun(n)) {
			break
		}
		within = append(slices.Clip(within), n)
		var c cut
		switch kindOf(n) {
		case ast.KindDocument, ast.KindList, ast.KindListItem, ast.KindBlockquote, gfm.KindTable:
			c = s.betweenChildren(within, firstReal(n, reopened))
		case ast.KindFencedCodeBlock:
			c = s.inCode(within)
		case ast.KindParagraph:
			if long {
				c = s.inText(within)
			}
		}
		if c.at > max(best.at, s.lead) {
			best = c
		}
		if !holdsBlocks(n) {
			break
		}
	}
	if best.at == 0 && len(s.window)-s.lead > maxWindow {
		return cut{len(s.window), []ast.Node{document}, func() {}}
	}
	return best
}

func holdsBlocks(n ast.Node) bool {
	return slices.Contains([]ast.NodeKind{ast.KindDocument, ast.KindList, ast.KindListItem, ast.KindBlockquote}, n.Kind())
}

// begun reports whether enough of a block's first line has come to be sure of its
// kind: "#" may yet become "#include".
func (s *Stream) begun(n ast.Node) bool {
	if n.Pos() < 0 || n.Pos() > len(s.window) {
		return false
	}
	rest := s.window[n.Pos():]
	return len(rest) > decided || bytes.IndexByte(rest, '\n') >= 0
}

// betweenChildren cuts before the last child that has surely begun.
func (s *Stream) betweenChildren(within []ast.Node, first ast.Node) cut {
	parent := within[len(within)-1]
	next := parent.LastChild()
	for first != nil && next != first && !s.begun(next) {
		next = next.PreviousSibling()
	}
	// The lead's own item does not count as one, but may have been added to.
	if first == nil || next.PreviousSibling() == nil || next == first && parent.Kind() != ast.KindList || !s.begun(next) {
		return cut{}
	}
	if parent.Kind() == ast.KindList {
		// The item before decides how far the next may be indented.
		within = append(within, next.PreviousSibling())
	}
	return cut{markdown.LineStart(s.window, next.Pos()), within, func() { removeFrom(next) }}
}

// inCode cuts before the last line of code, or at the end of a very long one. The
// line feed before the cut goes with the rest, which the lead gives a first line.
func (s *Stream) inCode(within []ast.Node) cut {
	lines := within[len(within)-1].Lines()
	if lines.Len() == 0 {
		return cut{}
	}
	last := lines.At(lines.Len() - 1)
	if last.Len() > longBlock {
		at := runeStart(s.window, last.Stop-decided)
		return cut{at, within, func() { lines.Set(lines.Len()-1, last.WithStop(at)) }}
	}
	if lines.Len() == 1 {
		return cut{}
	}
	return cut{markdown.LineStart(s.window, last.Start) - 1, within, func() { lines.SetSliced(0, lines.Len()-1) }}
}

// inText cuts a paragraph in plain text, if possible before a space.
func (s *Stream) inText(within []ast.Node) cut {
	limit := len(s.window) - openText
	for n := within[len(within)-1].LastChild(); n != nil; n = n.PreviousSibling() {
		t, ok := n.(*ast.Text)
		if !ok || t.Segment.Start >= limit {
			continue
		}
		at, end := t.Segment.Start, min(t.Segment.Stop, limit)
		if space := bytes.LastIndexByte(s.window[at:end], ' '); space >= 0 && end-at-space < decided {
			at += space
		} else if end-at > decided {
			at = runeStart(s.window, end-1)
		}
		return cut{at, within, func() {
			removeFrom(t.NextSibling())
			t.Segment = t.Segment.WithStop(at)
			t.SetSoftLineBreak(false)
			t.SetHardLineBreak(false)
		}}
	}
	return cut{}
}

func runeStart(source []byte, at int) int {
	for at > 0 && !utf8.RuneStart(source[at]) {
		at--
	}
	return at
}

// removeFrom takes a node and its later siblings out of the tree.
func removeFrom(n ast.Node) {
	for n != nil {
		next := n.NextSibling()
		n.Parent().RemoveChild(n.Parent(), n)
		n = next
	}
}
