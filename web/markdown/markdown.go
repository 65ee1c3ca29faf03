// Package markdown turns a model's Markdown into HTML that is safe to show: raw
// HTML stays text, no link runs a script, no image is fetched from elsewhere, and nothing
// has an inline style. Maths and diagrams are marked for the browser to draw.
package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"reasonix/agent/log/event"
	"reasonix/agent/markdown"
	"reasonix/web/markdown/highlight"
)

// Options fit the HTML to a page.
type Options struct {
	// Citations are the verdicts on the links to the workspace, and FileURL gives
	// the address of a good one. Such a link without a verdict is plain text.
	Citations []event.Citation
	FileURL   func(event.Citation) string
	// ImageURL gives the addresses of a picture in the workspace and of its place in the
	// viewer. Without it, such a picture is plain text.
	ImageURL func(path string) (src, href string)
	// T translates the labels of controls.
	T func(english string) string
}

// Render returns the HTML of a whole text, for an element of class "prose".
func Render(text string, o Options) string {
	source := []byte(text)
	return newWriter(o).html(source, markdown.Parse(source))
}

// RenderSection is Render for the first of some sections of a text.
func RenderSection(sections []markdown.Section, o Options) string {
	w, s := newWriter(o), sections[0]
	source, document := s.Parse()
	if w.madeUp = len(s.Lead); s.CodeGoesOn {
		w.cutCode, w.sections = document, sections
		for w.cutCode.HasChildren() {
			w.cutCode = w.cutCode.LastChild()
		}
	}
	return w.html(source, document)
}

// writer renders the nodes that goldmark would render unsafely, or not at all.
type writer struct {
	Options
	renderer renderer.Renderer
	verdicts map[string]event.Citation
	colours  highlight.Budget
	// draft is set while the text is still being written.
	draft bool
	// outline holds the levels of the headings that the next one may fall under.
	outline []int
	// madeUp is the length of a section's lead. Code that opens there began in an earlier one.
	madeUp int
	// cutCode is the code block that goes on after the first of sections.
	cutCode  ast.Node
	sections []markdown.Section
}

func newWriter(o Options) *writer {
	if o.T == nil {
		o.T = func(english string) string { return english }
	}
	w := &writer{Options: o, verdicts: map[string]event.Citation{}}
	for _, c := range o.Citations {
		w.verdicts[c.Target] = c
	}
	// Models mean their line breaks, and a space in place of one is wrong in Chinese.
	standard := html.NewRenderer(html.WithHardWraps())
	w.renderer = renderer.NewRenderer(renderer.WithNodeRenderers(util.Prioritized(standard, 2), util.Prioritized(w, 1)))
	return w
}

func (w *writer) html(source []byte, n ast.Node) string {
	var out strings.Builder
	w.renderer.Render(&out, source, n) // a Builder never fails
	return out.String()
}

// RegisterFuncs makes writer a renderer.NodeRenderer.
func (w *writer) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	for kind, tags := range w.elements() {
		var closers []string
		r.Register(kind, func(out util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
			if entering {
				opening, closing := tags(source, n)
				out.WriteString(opening)
				closers = append(closers, closing)
			} else {
				out.WriteString(closers[len(closers)-1])
				closers = closers[:len(closers)-1]
			}
			return ast.WalkContinue, nil
		})
	}
}
