package markdown

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// emphasisParser reads *, _ and ~~. CommonMark wants a space outside a mark that
// has punctuation inside it, and Chinese and Japanese have no spaces, so beside
// their characters a mark needs none.
type emphasisParser struct{}

func (emphasisParser) Trigger() []byte { return []byte("*_~") }

func (emphasisParser) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	line, segment := block.PeekLine()
	if run := len(line) - len(bytes.TrimLeft(line, string(line[:1]))); run > maxDepth {
		block.Advance(run)
		return ast.NewTextSegment(segment.WithStop(segment.Start + run))
	}
	d := parser.ScanDelimiter(line, before, 1, mark(line[0]))
	// One tilde means "about" or a range far more often than a deletion.
	if d == nil || d.Char == '~' && (d.Length != 2 || before == '~') {
		return nil
	}
	after, size := utf8.DecodeRune(line[d.Length:])
	if d.Char != '_' && (isCJK(before) || isCJK(after)) {
		d.CanOpen = d.CanOpen || size > 0 && !util.IsSpaceRune(after)
		d.CanClose = d.CanClose || !util.IsSpaceRune(before)
	}
	d.Segment = segment.WithStop(segment.Start + d.Length)
	block.Advance(d.Length)
	pc.PushDelimiter(d)
	return d
}

func isCJK(r rune) bool {
	const punctuation, fullWidth = 0x3000, 0xff00
	return r&^0x3f == punctuation || r&^0x7f == fullWidth || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

// mark is the parser.DelimiterProcessor for one character.
type mark byte

func (m mark) IsDelimiter(b byte) bool { return b == byte(m) }

func (mark) CanOpenCloser(opener, closer *parser.Delimiter) bool { return opener.Char == closer.Char }

func (m mark) OnMatch(length int) ast.Node {
	if m == '~' {
		return gfm.NewStrikethrough()
	}
	return ast.NewEmphasis(length)
}
