// Package markdown reads and writes the Markdown that models and people exchange.
// Every surface draws the same tree, each in its own way.
package markdown

import (
	"regexp"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Parse returns the tree of a text. The time that this takes, and all that the tree
// holds, are in line with the text's size.
func Parse(source []byte) ast.Node { return parse(source, nil) }

func parse(source []byte, elsewhere definitions) ast.Node {
	return grammar().Parse(text.NewReader(source), parser.WithContext(newReferences(source, elsewhere)))
}

// Blocks returns the tree without what is inside paragraphs, several times as fast.
func Blocks(source []byte) ast.Node { return blockGrammar().Parse(text.NewReader(source)) }

// grammar is GitHub's, with maths and without HTML, which therefore is text.
var grammar = sync.OnceValue(func() parser.Parser {
	// Goldmark's own pattern wants a dot in the host, and so misses localhost.
	address := regexp.MustCompile(`^https?://[\w.:@-]*\w(?:[/?#][!#-&(-;=?-_a-~]*)?`)
	p := newBlockGrammar()
	p.AddOptions(
		parser.WithInlineParsers(inOrder(
			extension.NewTaskCheckBoxParser(), ration(parser.NewCodeSpanParser()), ration(mathParser{}),
			ration(parser.NewLinkParser()), ration(parser.NewAutoLinkParser()), ration(emphasisParser{}),
			extension.NewLinkifyParser(extension.WithLinkifyURLRegexp(address)),
		)...),
		parser.WithASTTransformers(inOrder(finish{})...),
	)
	return p
})

var blockGrammar = sync.OnceValue(newBlockGrammar)

func newBlockGrammar() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(inOrder(
			parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), shallow{parser.NewListParser()},
			parser.NewListItemParser(), parser.NewCodeBlockParser(), parser.NewATXHeadingParser(),
			parser.NewFencedCodeBlockParser(), shallow{parser.NewBlockquoteParser()}, mathBlockParser{},
			parser.NewParagraphParser(),
		)...),
		parser.WithParagraphTransformers(inOrder(
			fewDefinitions{parser.LinkReferenceParagraphTransformer}, denseTables{extension.NewTableParagraphTransformer()},
		)...),
	)
}

func inOrder(parts ...any) (ranked []util.PrioritizedValue) {
	for rank, part := range parts {
		ranked = append(ranked, util.Prioritized(part, rank))
	}
	return ranked
}
