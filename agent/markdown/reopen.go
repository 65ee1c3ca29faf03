package markdown

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
)

// Reopen returns the Markdown that puts a parser back into the quotes and list items among
// some nested blocks, and the margin that a line inside them then has. Each begins with an
// empty heading, which nothing can continue.
func Reopen(within []ast.Node) (lead, margin string) {
	for _, n := range within {
		switch n := n.(type) {
		case *ast.Blockquote:
			margin += "> "
			lead += margin + "#\n"
		case *ast.ListItem:
			lead += margin + marker(n) + "#\n"
			margin += strings.Repeat(" ", n.Offset)
		}
	}
	return lead, margin
}

// marker returns a list marker as wide as the item's own, and with its number.
func marker(item *ast.ListItem) string {
	list := item.Parent().(*ast.List)
	mark := string(list.Marker)
	if list.IsOrdered() {
		number := list.Start
		for n := item.PreviousSibling(); n != nil; n = n.PreviousSibling() {
			number++
		}
		digits := fmt.Sprintf("%09d", number)
		mark = digits[len(digits)-min(max(item.Offset-2, 1), 9):] + mark
	}
	gap := min(max(item.Offset-len(mark), 1), 4)
	return strings.Repeat(" ", max(item.Offset-len(mark)-gap, 0)) + mark + strings.Repeat(" ", gap)
}

// Rule returns the line that goes under a table's header.
func Rule(table *gfm.Table) string {
	var line strings.Builder
	for _, align := range table.Alignments {
		switch align {
		case gfm.AlignCenter:
			line.WriteString("|:-:")
		case gfm.AlignRight:
			line.WriteString("|-:")
		default:
			line.WriteString("|-")
		}
	}
	return line.String() + "|"
}

// maxOpener is how much of a fence's first line is repeated.
const maxOpener = 80

// Opener returns a fence's first line from the margin on, and of a long one the start.
func Opener(source []byte, fence *ast.FencedCodeBlock, margin int) string {
	line, _, _ := bytes.Cut(source[LineStart(source, min(fence.Pos(), len(source))):], []byte("\n"))
	at := max(bytes.IndexAny(line, "`~"), 0)
	return strings.Repeat(" ", min(max(at-margin, 0), 3)) + string(line[at:min(len(line), at+maxOpener)])
}

// LineStart returns where the line that holds an offset starts.
func LineStart(source []byte, at int) int { return bytes.LastIndexByte(source[:at], '\n') + 1 }
