package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"

	"reasonix/agent/markdown"
)

// filler stands for the start of a line that was cut. It is no markup, and every
// lexer takes it for part of a name.
const filler = "ǂ"

// lead returns the Markdown that opens again the blocks that go on across the cut.
func (c cut) lead(source []byte) string {
	lead, margin := markdown.Reopen(c.within)
	switch n := c.within[len(c.within)-1].(type) {
	case *gfm.Table:
		lead += margin + strings.Repeat("|a", len(n.Alignments)) + "|\n" + margin + markdown.Rule(n) + "\n"
	case *ast.FencedCodeBlock:
		fence := markdown.Opener(source, n, len(margin))
		// From the middle of a line, a lexer would slowly get everything wrong.
		if source[c.at] != '\n' {
			marks := strings.TrimLeft(fence, " ")
			fence = strings.TrimSuffix(fence, strings.TrimLeft(marks, marks[:1]))
		}
		lead += margin + fence + "\n" + margin + filler
	case *ast.Paragraph, *ast.TextBlock:
		lead += margin + filler
	}
	return lead
}

// firstReal returns a block's first child, or in a reopened one the first that the
// lead did not make up.
func firstReal(n ast.Node, reopened bool) ast.Node {
	first := n.FirstChild()
	if first == nil || !reopened || n.Kind() == ast.KindDocument || kindOf(n) == ast.KindParagraph {
		return first
	}
	return first.NextSibling()
}
