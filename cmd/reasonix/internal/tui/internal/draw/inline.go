package draw

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"

	"reasonix/agent/markdown"
)

func (d document) inlines(parent ast.Node, style Style) (spans []Span) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		spans = append(spans, d.inline(n, style)...)
	}
	return spans
}

func (d document) inline(node ast.Node, style Style) []Span {
	switch n := node.(type) {
	case *ast.Text:
		text := n.Value(d)
		if !n.IsRaw() {
			text = util.UnescapePunctuations(util.ResolveEntityNames(util.ResolveNumericReferences(text)))
		}
		if n.SoftLineBreak() || n.HardLineBreak() {
			return []Span{style.Of(string(text) + "\n")}
		}
		return []Span{style.Of(string(text))}
	case *ast.String:
		return []Span{style.Of(string(n.Value))}
	case *ast.CodeSpan:
		style = style.And(Accent)
	case *ast.Emphasis:
		if n.Level > 1 {
			return d.inlines(n, style.And(Bold))
		}
		style = style.And(Italic)
	case *gfm.Strikethrough:
		style = style.And(Struck)
	case *ast.AutoLink:
		return []Span{style.And(Underline).Of(string(n.Label(d)))}
	case *ast.Link:
		return d.link(n, string(n.Destination), style)
	case *ast.Image:
		return d.link(n, string(n.Destination), style)
	case *gfm.TaskCheckBox:
		if n.IsChecked {
			return []Span{Good.Of("[x] ")}
		}
		return []Span{Dim.Of("[ ] ")}
	case *markdown.Math:
		return []Span{style.And(Italic).Of(string(n.TeX))}
	}
	return d.inlines(node, style)
}

// link spells out where it leads, since its words could claim anything.
func (d document) link(n ast.Node, target string, style Style) []Span {
	spans := d.inlines(n, style.And(Underline))
	var label strings.Builder
	for _, span := range spans {
		label.WriteString(span.Text)
	}
	if label.String() == target {
		return spans
	}
	return append(spans, Dim.Of(" ("+target+")"))
}
