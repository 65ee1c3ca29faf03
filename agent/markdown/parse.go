// Package markdown reads and writes the Markdown that models and people exchange.
// Every surface draws the same tree, each in its own way.
package markdown

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Goldmark takes quadratic time on some input. Past these limits markup stays text.
const (
	maxDepth = 32   // of quotes and lists within one another
	maxMarks = 2000 // of one kind in a paragraph
)

// Parse returns the tree of a text.
func Parse(source []byte) ast.Node { return grammar().Parse(text.NewReader(source)) }

// grammar is GitHub's, with maths and without HTML, which therefore is text.
var grammar = sync.OnceValue(func() parser.Parser {
	// Goldmark's own pattern wants a dot in the host, and so misses localhost.
	address := regexp.MustCompile(`^https?://[\w.:@-]*\w(?:[/?#][!#-&(-;=?-_a-~]*)?`)
	return parser.NewParser(
		parser.WithBlockParsers(inOrder(
			parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), shallow{parser.NewListParser()},
			parser.NewListItemParser(), parser.NewCodeBlockParser(), parser.NewATXHeadingParser(),
			parser.NewFencedCodeBlockParser(), shallow{parser.NewBlockquoteParser()}, mathBlockParser{},
			parser.NewParagraphParser(),
		)...),
		parser.WithInlineParsers(inOrder(
			extension.NewTaskCheckBoxParser(), ration(parser.NewCodeSpanParser()), ration(mathParser{}),
			ration(parser.NewLinkParser()), ration(parser.NewAutoLinkParser()), ration(emphasisParser{}),
			extension.NewLinkifyParser(extension.WithLinkifyURLRegexp(address)),
		)...),
		parser.WithParagraphTransformers(inOrder(
			parser.LinkReferenceParagraphTransformer, denseTables{extension.NewTableParagraphTransformer()},
		)...),
		parser.WithASTTransformers(inOrder(extension.NewTableASTTransformer())...),
	)
})

func inOrder(parts ...any) (ranked []util.PrioritizedValue) {
	for rank, part := range parts {
		ranked = append(ranked, util.Prioritized(part, rank))
	}
	return ranked
}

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

// rationed tries a parser at most maxMarks times in each block.
type rationed struct {
	parser.InlineParser
	tries parser.ContextKey
}

func ration(p parser.InlineParser) rationed { return rationed{p, parser.NewContextKey()} }

func (r rationed) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	tries, _ := pc.Get(r.tries).(int)
	if tries == maxMarks {
		return nil
	}
	pc.Set(r.tries, tries+1)
	return r.InlineParser.Parse(parent, block, pc)
}

func (r rationed) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	pc.Set(r.tries, 0)
	if closer, ok := r.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, pc)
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
