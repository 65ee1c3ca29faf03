package markdown

import (
	"fmt"
	"html"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"

	"reasonix/agent/markdown"
)

// element returns the HTML that goes before and after a node's children.
type element func(source []byte, n ast.Node) (opening, closing string)

func (w *writer) elements() map[ast.NodeKind]element {
	return map[ast.NodeKind]element{
		ast.KindHeading:                 w.heading,
		ast.KindTextBlock:               paragraph,
		ast.KindLinkReferenceDefinition: definition,
		ast.KindCodeBlock:               w.code,
		ast.KindFencedCodeBlock:         w.code,
		ast.KindLink:                    w.link,
		ast.KindImage:                   w.image,
		ast.KindAutoLink:                autoLink,
		gfm.KindTaskCheckBox:            w.checkBox,
		gfm.KindStrikethrough:           fixed("<del>", "</del>"),
		gfm.KindTable:                   w.table,
		gfm.KindTableHeader:             fixed("<thead><tr>", "</tr></thead><tbody>"),
		gfm.KindTableRow:                fixed("<tr>", "</tr>"),
		gfm.KindTableCell:               cell,
		markdown.KindMath:               mathInLine,
		markdown.KindMathBlock:          mathApart,
	}
}

func fixed(opening, closing string) element {
	return func([]byte, ast.Node) (string, string) { return opening, closing }
}

// idOf returns the id attribute that a Stream gave a node, or "".
func idOf(n ast.Node) string {
	if id, ok := n.AttributeString("id"); ok {
		return fmt.Sprintf(` id="%s"`, id)
	}
	return ""
}

// paragraph makes a tight list look like a loose one, so that nothing moves when a
// later blank line turns one into the other.
func paragraph(_ []byte, n ast.Node) (string, string) { return "<p" + idOf(n) + ">", "</p>\n" }

// heading tells screen readers a level that fits under the page's own title and
// skips none, whichever levels the model chose.
func (w *writer) heading(_ []byte, n ast.Node) (string, string) {
	if !n.HasChildren() {
		return "", ""
	}
	level := n.(*ast.Heading).Level
	for len(w.outline) > 0 && w.outline[len(w.outline)-1] >= level {
		w.outline = w.outline[:len(w.outline)-1]
	}
	w.outline = append(w.outline, level)
	return fmt.Sprintf(`<h%d aria-level="%d">`, level, len(w.outline)+1), fmt.Sprintf("</h%d>\n", level)
}

// definition shows a footnote of one word, which Markdown takes for an address.
func definition(_ []byte, n ast.Node) (string, string) {
	d := n.(*ast.LinkReferenceDefinition)
	if len(d.Label) == 0 || d.Label[0] != '^' {
		return "", ""
	}
	return "<p>" + html.EscapeString(fmt.Sprintf("[%s]: %s %s", d.Label, d.Destination, d.Title)), "</p>\n"
}

func (w *writer) checkBox(_ []byte, n ast.Node) (string, string) {
	label, checked := w.T("Not done"), ""
	if n.(*gfm.TaskCheckBox).IsChecked {
		label, checked = w.T("Done"), " checked"
	}
	return fmt.Sprintf(`<input type="checkbox" aria-label="%s" disabled%s>`, html.EscapeString(label), checked), ""
}

func (w *writer) table(_ []byte, n ast.Node) (string, string) {
	const opening = `<div class="table" role="group" tabindex="0" aria-label="%s"><table%s>`
	return fmt.Sprintf(opening, html.EscapeString(w.T("Table")), idOf(n)), "</tbody></table></div>\n"
}

func cell(_ []byte, n ast.Node) (string, string) {
	tag, class := "td", ""
	if n.Parent().Kind() == gfm.KindTableHeader && n.HasChildren() {
		tag = "th"
	}
	if align := n.(*gfm.TableCell).Alignment; align == gfm.AlignCenter || align == gfm.AlignRight {
		class = ` class="align-` + align.String() + `"`
	}
	return "<" + tag + class + ">", "</" + tag + ">"
}
