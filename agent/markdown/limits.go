package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// Goldmark takes quadratic time on some input, and a few bytes can stand for many.
// Past these limits markup stays text.
const (
	maxDepth       = 32   // of quotes and lists within one another, and of emphasis and links
	maxMarks       = 2000 // of one kind in a paragraph
	maxDefinitions = 1000 // lines in a paragraph that defines links
	maxRereads     = 4    // of a paragraph, in search of marks that close
	maxExpansion   = 4    // of a text, by the addresses that its references stand for
	// slack is the bytes that a short text counts as having besides.
	slack = 1 << 10
)

// shallow opens no block below maxDepth.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	if depth > maxDepth {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}

// rationed gives up on a block once a parser has used its tries, or has read too much
// of it in vain.
type rationed struct {
	parser.InlineParser
	meter parser.ContextKey
}

func ration(p parser.InlineParser) rationed { return rationed{p, parser.NewContextKey()} }

func (r rationed) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	m := pc.ComputeIfAbsent(r.meter, func() any { return &meter{} }).(*meter)
	if m.block != parent {
		lines := parent.Lines()
		*m = meter{Reader: block, block: parent, end: lines.At(lines.Len() - 1).Stop}
		m.allowed = maxRereads * (m.end - lines.At(0).Start + slack)
	}
	if m.tries == maxMarks || m.allowed < 0 {
		return nil
	}
	m.tries, m.start = m.tries+1, m.at()
	m.furthest = m.start
	node := r.InlineParser.Parse(parent, m, pc)
	used := m.start
	if node != nil {
		used = m.at()
	}
	m.allowed -= max(m.furthest, m.at()) - used
	return node
}

func (r rationed) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	if closer, ok := r.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, pc)
	}
}

// meter is a block's reader, which notes how far one try of a parser has looked.
type meter struct {
	text.Reader
	block           ast.Node
	tries, allowed  int
	start, furthest int
	end             int
}

func (m *meter) at() int {
	_, position := m.Position()
	return position.Start
}

func (m *meter) SetPosition(line int, position text.Segment) {
	m.furthest = max(m.furthest, m.at())
	m.Reader.SetPosition(line, position)
}

func (m *meter) PeekLine() ([]byte, text.Segment) {
	line, segment := m.Reader.PeekLine()
	if len(line) == 0 {
		m.furthest = m.end
	} else if line[0] == '<' && segment.Start > m.start {
		// The end of an address in angle brackets is looked for without moving.
		m.furthest = max(m.furthest, segment.Stop)
	}
	return line, segment
}

// Value would otherwise go through every line of the block, for each pair of brackets.
func (m *meter) Value(segment text.Segment) []byte {
	if value := segment.Value(m.Source()); bytes.IndexByte(value, '\n') < 0 {
		m.allowed -= len(value)
		return value
	}
	m.allowed -= m.block.Lines().Len() + segment.Len()
	return m.Reader.Value(segment)
}

// references looks up the definitions of links, until they have added too much to the text.
type references struct {
	parser.Context
	elsewhere definitions
	allowed   int
}

// definitions are those of a whole text, by their normalised labels.
type definitions map[string]parser.Reference

func newReferences(source []byte, elsewhere definitions) *references {
	return &references{parser.NewContext(), elsewhere, maxExpansion * (len(source) + slack)}
}

func (r *references) Reference(label string) (parser.Reference, bool) {
	found, ok := r.elsewhere[label]
	if !ok {
		found, ok = r.Context.Reference(label)
	}
	if !ok {
		return nil, false
	}
	size := len(found.Destination()) + len(found.Title())
	if size > r.allowed {
		return nil, false
	}
	r.allowed -= size
	return found, true
}

// fewDefinitions leaves a very long paragraph alone, since each definition taken from
// it moves all of its lines.
type fewDefinitions struct{ parser.ParagraphTransformer }

func (f fewDefinitions) Transform(p *ast.Paragraph, reader text.Reader, pc parser.Context) {
	if p.Lines().Len() <= maxDefinitions {
		f.ParagraphTransformer.Transform(p, reader, pc)
	}
}

// denseTables refuses a table whose short rows would be padded with far more cells
// than it has bytes.
type denseTables struct{ parser.ParagraphTransformer }

func (d denseTables) Transform(p *ast.Paragraph, reader text.Reader, pc parser.Context) {
	columns, size := 0, 0
	for _, line := range p.Lines().Sliced(0, p.Lines().Len()) {
		columns, size = max(columns, bytes.Count(line.Value(reader.Source()), []byte("|"))), size+line.Len()
	}
	if columns*p.Lines().Len() <= 2*size {
		d.ParagraphTransformer.Transform(p, reader, pc)
	}
}

// finish unwraps what lies below maxDepth in a paragraph, and unescapes the pipes in a
// table's code, which goldmark would do by comparing each with every other.
type finish struct{}

func (f finish) Transform(document *ast.Document, reader text.Reader, _ parser.Context) {
	f.visit(document, reader.Source(), 0, false)
}

func (f finish) visit(parent ast.Node, source []byte, depth int, inTable bool) {
	for n := parent.FirstChild(); n != nil; {
		switch {
		case !n.HasChildren():
		case n.Type() != ast.TypeInline:
			f.visit(n, source, 0, n.Kind() == gfm.KindTableCell)
		case n.Kind() == ast.KindCodeSpan:
			if inTable {
				unescapePipes(n, source)
			}
		case depth < maxDepth:
			f.visit(n, source, depth+1, inTable)
		default:
			first := n.FirstChild()
			for n.HasChildren() {
				parent.InsertBefore(parent, n, n.FirstChild())
			}
			parent.RemoveChild(parent, n)
			n = first
			continue
		}
		n = n.NextSibling()
	}
}

func unescapePipes(code ast.Node, source []byte) {
	for n := code.FirstChild(); n != nil; n = n.NextSibling() {
		t := n.(*ast.Text)
		if at := bytes.Index(source[t.Segment.Start:t.Segment.Stop], []byte(`\|`)); at >= 0 {
			code.InsertAfter(code, t, ast.NewRawTextSegment(t.Segment.WithStart(t.Segment.Start+at+1)))
			t.Segment = t.Segment.WithStop(t.Segment.Start + at)
		}
	}
}
