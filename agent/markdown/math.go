package markdown

import (
	"bytes"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxFormula is how far the end of a formula within a line is looked for.
const maxFormula = 2000

// The kinds of node for formulas. The lines of a block are its TeX.
var (
	KindMath      = ast.NewNodeKind("Math")
	KindMathBlock = ast.NewNodeKind("MathBlock")
)

// Math is TeX within a line, between $, $$, \( \) or \[ \].
type Math struct {
	ast.BaseInline
	TeX     []byte
	Display bool
}

func (*Math) Kind() ast.NodeKind              { return KindMath }
func (m *Math) Dump(source []byte, level int) { ast.DumpHelper(m, source, level, nil, nil) }

// mathBlock is TeX on lines of its own, up to closer.
type mathBlock struct {
	ast.BaseBlock
	closer []byte
}

func (*mathBlock) Kind() ast.NodeKind              { return KindMathBlock }
func (*mathBlock) IsRaw() bool                     { return true }
func (m *mathBlock) Dump(source []byte, level int) { ast.DumpHelper(m, source, level, nil, nil) }

// closerOf returns the mark that ends the formula which line opens, or nil.
func closerOf(line []byte) []byte {
	for _, pair := range [][2]string{{"$$", "$$"}, {"$", "$"}, {`\(`, `\)`}, {`\[`, `\]`}} {
		if bytes.HasPrefix(line, []byte(pair[0])) {
			return []byte(pair[1])
		}
	}
	return nil
}

type mathParser struct{}

func (mathParser) Trigger() []byte { return []byte(`$\`) }

func (mathParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	closer := closerOf(line)
	if closer == nil {
		return nil
	}
	tex, rest, closed := cutUnescaped(line[len(closer):min(len(line), maxFormula)], closer)
	if !closed {
		// The parser goes back by itself, and the ration counts how far.
		block.Advance(min(len(line)-1, maxFormula))
		return nil
	}
	switch {
	case util.IsBlank(tex) || bytes.ContainsRune(tex, '`'),
		len(closer) == 1 && !betweenDollars(block.PrecendingCharacter(), tex, rest),
		closer[len(closer)-1] == ']' && !bytes.ContainsAny(tex, `\^_=+`): // escaped brackets
		return nil
	}
	block.Advance(len(tex) + 2*len(closer))
	return &Math{TeX: tex, Display: string(closer) == "$$" || string(closer) == `\]`}
}

func cutUnescaped(line, mark []byte) (before, after []byte, found bool) {
	for i := 0; i < len(line); i++ {
		if bytes.HasPrefix(line[i:], mark) {
			return line[:i], line[i+len(mark):], true
		}
		if line[i] == '\\' {
			i++
		}
	}
	return nil, nil, false
}

// betweenDollars tells $x$ from prices ($5 and $10) and variables ($HOME/$USER).
func betweenDollars(before rune, tex, rest []byte) bool {
	switch {
	case before == '$' || before < utf8.RuneSelf && util.IsAlphaNumeric(byte(before)),
		util.IsSpace(tex[0]) || util.IsSpace(tex[len(tex)-1]),
		len(rest) > 0 && (util.IsAlphaNumeric(rest[0]) || bytes.ContainsAny(rest[:1], "{(_$")):
		return false
	}
	return bytes.ContainsRune(tex, '\\') || !bytes.ContainsFunc(tex, isCJK)
}

// mathBlockParser keeps the lines of a formula from being read as lists or headings.
type mathBlockParser struct{}

func (mathBlockParser) Trigger() []byte { return []byte(`$\`) }

func (mathBlockParser) Open(_ ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, segment := reader.PeekLine()
	at := max(pc.BlockOffset(), 0)
	closer := closerOf(line[at:])
	if string(closer) != "$$" && string(closer) != `\]` {
		return nil, parser.NoChildren
	}
	first := line[at+len(closer):]
	if bytes.Contains(first, closer) || !util.IsBlank(first) && !bytes.ContainsAny(first, `\^_=`) {
		return nil, parser.NoChildren
	}
	block := &mathBlock{closer: closer}
	block.Lines().Append(text.NewSegment(segment.Stop-len(first), segment.Stop))
	reader.AdvanceToEOL()
	return block, parser.NoChildren
}

// Continue also ends at a blank line, which TeX does not allow in a formula, so
// that one left open does not swallow the answer.
func (mathBlockParser) Continue(n ast.Node, reader text.Reader, _ parser.Context) parser.State {
	line, segment := reader.PeekLine()
	if util.IsBlank(line) {
		return parser.Close
	}
	closer := n.(*mathBlock).closer
	tex, rest, closed := cutUnescaped(line, closer)
	if !closed {
		n.Lines().Append(segment)
		reader.AdvanceToEOL()
		return parser.Continue | parser.NoChildren
	}
	n.Lines().Append(segment.WithStop(segment.Stop - len(rest) - len(closer)))
	reader.Advance(len(tex) + len(closer))
	return parser.Close
}

func (mathBlockParser) Close(ast.Node, text.Reader, parser.Context) {}
func (mathBlockParser) CanInterruptParagraph() bool                 { return true }
func (mathBlockParser) CanAcceptIndentedLine() bool                 { return false }
