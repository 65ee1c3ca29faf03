package markdown

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"

	"reasonix/agent/markdown"
	"reasonix/web/markdown/highlight"
)

// Patch changes one element of the page.
type Patch struct {
	TargetID string
	// Swap is one of htmx's ways: "beforeend" or "outerMorph".
	Swap string
	HTML string
}

// Stream renders a text while it is being written, into an element that starts
// empty. Its work and its patches grow in line with the text.
//
// It keeps only a window: the end of the text, which may still change. Whatever
// lies before the window is on the page for good. When the window starts inside a
// long block, it opens with a lead: made-up Markdown that puts the parser back
// into that block and those around it. Each of them is a level, whose element on
// the page ends in a slot for what the window adds to it.
//
// Markup that reaches further back than the window, such as a link's definition,
// takes effect only when the whole text goes through Render.
type Stream struct {
	writer *writer
	window []byte
	// lead is the length of the window's made-up start.
	lead int
	// levels run from the root inwards.
	levels []level
	ids    int
	dirty  bool
}

// level is an element on the page that may still grow.
type level struct {
	id   string
	kind ast.NodeKind
	// slot is the id of its last child, which holds shown, or "" until it has one.
	slot, shown string
}

// NewStream returns a Stream for the element with the id root.
func NewStream(root string, o Options) *Stream {
	s := &Stream{writer: newWriter(o), levels: []level{{id: root, kind: ast.KindDocument}}}
	s.writer.draft = true
	return s
}

// Resume begins a Stream with the lead of a section.
func (s *Stream) Resume(lead string) {
	s.writer.madeUp = len(lead)
	s.Write(lead)
}

// Write adds text, which must be whole characters.
func (s *Stream) Write(delta string) {
	s.window, s.dirty = append(s.window, delta...), s.dirty || delta != ""
}

// Flush returns the patches that bring the page up to date, in order.
func (s *Stream) Flush() (patches []Patch) {
	s.writer.colours = highlight.Budget{}
	for s.dirty {
		document := markdown.Parse(s.window)
		open := s.reopened(document)
		if c := s.findCut(document, open); c.at > s.lead {
			patches = append(patches, s.settle(open, c)...)
			continue
		}
		patches, s.dirty = append(patches, s.show(open)...), false
	}
	return patches
}

// reopened returns the node that the lead made for each level. The last may be
// missing, when what followed has turned a paragraph into something else.
func (s *Stream) reopened(document ast.Node) []ast.Node {
	open := []ast.Node{document}
	for _, l := range s.levels[1:] {
		n := firstReal(open[len(open)-1], true)
		if l.kind == ast.KindListItem {
			n = open[len(open)-1].FirstChild()
		}
		if n == nil || kindOf(n) != l.kind {
			break
		}
		open = append(open, n)
	}
	return open
}

// show fills the slots.
func (s *Stream) show(open []ast.Node) (patches []Patch) {
	for i := len(s.levels) - 1; i >= 0; i-- {
		l, content := &s.levels[i], s.content(open, i)
		switch added, grew := strings.CutPrefix(content, l.shown); {
		case content == l.shown:
		case l.slot == "":
			l.slot = s.newID()
			patches = append(patches, Patch{l.id, "beforeend", l.wrap(content)})
		case grew && utf8.ValidString(added):
			patches = append(patches, Patch{l.slot, "beforeend", added})
		default:
			patches = append(patches, Patch{l.slot, "outerMorph", l.wrap(content)})
		}
		l.shown = content
	}
	return patches
}

// content returns the HTML that the window adds to a level.
func (s *Stream) content(open []ast.Node, depth int) string {
	if depth >= len(open) {
		return ""
	}
	n := open[depth]
	s.writer.outline = nil
	var out strings.Builder
	if n.Kind() == ast.KindFencedCodeBlock {
		out.WriteString(s.writer.coloured(s.window, n))
	}
	first := firstReal(n, depth > 0)
	if depth+1 < len(open) {
		first = open[depth+1].NextSibling()
	}
	for child := first; child != nil; child = child.NextSibling() {
		out.WriteString(s.writer.html(s.window, child))
	}
	if depth == len(open)-1 && strings.HasSuffix(string(s.window[:s.lead]), filler) {
		return strings.Replace(out.String(), filler, "", 1)
	}
	return out.String()
}

// settle shows for the last time what lies before a cut, and moves the window there.
func (s *Stream) settle(open []ast.Node, c cut) []Patch {
	lead := c.lead(s.window)
	c.trim()
	levels := make([]level, len(c.within))
	for i, n := range c.within {
		if i < len(open) && n == open[i] {
			levels[i] = level{id: s.levels[i].id, kind: s.levels[i].kind}
			continue
		}
		levels[i] = level{id: s.newID(), kind: kindOf(n)}
		n.SetAttributeString("id", []byte(levels[i].id))
	}
	patches := s.show(open)
	s.writer.madeUp = 0
	s.levels, s.lead, s.window = levels, len(lead), append([]byte(lead), s.window[c.at:]...)
	return patches
}

func (s *Stream) newID() string {
	s.ids++
	return fmt.Sprintf("%s-%d", s.levels[0].id, s.ids)
}

// wrap puts content into the level's slot.
func (l level) wrap(content string) string {
	tag, attributes := "div", ` class="streamed" role="none"`
	switch l.kind {
	case ast.KindParagraph, ast.KindFencedCodeBlock:
		tag, attributes = "span", ""
	case gfm.KindTable:
		tag, attributes = "tbody", ""
	}
	return fmt.Sprintf(`<%s id="%s"%s>%s</%[1]s>`, tag, l.slot, attributes, content)
}

// kindOf does not tell apart the paragraphs of tight and loose lists.
func kindOf(n ast.Node) ast.NodeKind {
	if n.Kind() == ast.KindTextBlock {
		return ast.KindParagraph
	}
	return n.Kind()
}
