package draw

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"

	"reasonix/agent/markdown"
)

// Markdown draws a whole text.
func Markdown(width int, text string) (lines []string) {
	joined := true
	for _, section := range markdown.Split(text) {
		if !joined {
			lines = append(lines, "")
		}
		source, tree := section.Parse()
		lines, joined = append(lines, document(source).blocks(width, tree, true)...), section.CodeGoesOn
	}
	return lines
}

// Settled returns the length of the blocks at the start of a growing text that
// nothing after them can change.
func Settled(text string) int {
	// Half a line may yet turn out to belong to the block above it.
	text = text[:strings.LastIndexByte(text, '\n')+1]
	last := markdown.Blocks([]byte(text)).LastChild()
	if last == nil || last.PreviousSibling() == nil || last.Pos() < 0 {
		return 0
	}
	// A table is cut from the end of a paragraph, and may read differently without it.
	if last.Kind() == gfm.KindTable && last.PreviousSibling().Kind() == ast.KindParagraph {
		return 0
	}
	return strings.LastIndexByte(text[:last.Pos()], '\n') + 1
}

// document is the source that a tree's nodes point into.
type document []byte

func (d document) blocks(width int, parent ast.Node, spaced bool) (lines []string) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		block := d.block(width, n)
		if spaced && len(lines) > 0 && len(block) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, block...)
	}
	return lines
}

func (d document) block(width int, node ast.Node) []string {
	switch n := node.(type) {
	case *ast.Heading:
		style := Bold
		if n.Level == 1 {
			style = Bold.And(Underline)
		}
		return Wrap(width, d.inlines(n, style)...)
	case *ast.Blockquote:
		bar := Dim.Paint("│") + " "
		return Hang(bar, bar, d.blocks(width-2, n, true))
	case *ast.List:
		return d.list(width, n)
	case *ast.ThematicBreak:
		return []string{Dim.Paint(strings.Repeat("─", max(1, min(width, 24))))}
	case *gfm.Table:
		return d.table(width, n)
	case *ast.LinkReferenceDefinition:
		// Its links may have been printed before it was known.
		return Verbatim(width, Dim.Of(string(n.Lines().Value(d))))
	}
	if node.IsRaw() {
		// Code has no bar beside it, so that it can be copied.
		return Indent(Verbatim(width-2, Accent.Of(string(node.Lines().Value(d)))))
	}
	return Wrap(width, d.inlines(node, Normal)...)
}

func (d document) list(width int, list *ast.List) (lines []string) {
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		marker := "• "
		if list.IsOrdered() {
			marker, number = fmt.Sprintf("%d. ", number), number+1
		}
		if len(lines) > 0 && !list.IsTight {
			lines = append(lines, "")
		}
		indent := ansi.StringWidth(marker)
		body := d.blocks(width-indent, item, !list.IsTight)
		if len(body) == 0 {
			body = []string{""}
		}
		lines = append(lines, Hang(marker, strings.Repeat(" ", indent), body)...)
	}
	return lines
}
