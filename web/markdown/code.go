package markdown

import (
	"bytes"
	"fmt"
	"html"
	"strings"

	"github.com/yuin/goldmark/ast"

	"reasonix/agent/markdown"
)

const codeFrame = `<div class="code"><div class="code-head"><span>%s</span>` +
	`<button type="button" class="btn ghost small" data-copy>%s</button></div><pre><code%s>%s</code></pre></div>` + "\n"

func (w *writer) code(source []byte, n ast.Node) (string, string) {
	label := infoOf(source, n)
	// A diagram waits for the whole answer: drawing it would move the text below.
	diagram := !w.draft && strings.EqualFold(label, "mermaid")
	if !w.draft && strings.EqualFold(label, "math") {
		return mathApart(source, n)
	}
	block := fmt.Sprintf(codeFrame, html.EscapeString(label), html.EscapeString(w.T("Copy")), idOf(n), w.coloured(source, n))
	if diagram {
		const opening = `<rx-diagram data-label="%s" data-failed="%s">`
		return fmt.Sprintf(opening, html.EscapeString(w.T("Diagram")), html.EscapeString(w.T("This diagram cannot be drawn."))) + block, "</rx-diagram>\n"
	}
	return block, ""
}

func infoOf(source []byte, n ast.Node) string {
	if fence, ok := n.(*ast.FencedCodeBlock); ok && fence.Info != nil {
		return string(fence.Info.Value(source))
	}
	return ""
}

// coloured returns the lines of a code block. The last has no line feed, so that a
// copied command does not run as it is pasted.
func (w *writer) coloured(source []byte, n ast.Node) string {
	// A fence may say more than its language, as in "go:main.go" or "rust,ignore".
	language := infoOf(source, n)
	if end := strings.IndexAny(language, " :,{"); end >= 0 {
		language = language[:end]
	}
	text := strings.ReplaceAll(string(n.Lines().Value(source)), "\r\n", "\n")
	var out strings.Builder
	for i, line := range w.colours.Lines(language, strings.TrimSuffix(text, "\n")) {
		if i > 0 {
			out.WriteByte('\n')
		}
		for _, token := range line {
			out.WriteString(token.HTML())
		}
	}
	return out.String()
}

func mathInLine(_ []byte, n ast.Node) (string, string) {
	m := n.(*markdown.Math)
	return formula(m.TeX, m.Display), ""
}

func mathApart(source []byte, n ast.Node) (string, string) {
	return formula(n.Lines().Value(source), true), "\n"
}

// formula shows the TeX until maths.js has replaced it.
func formula(tex []byte, display bool) string {
	opening := "<rx-math>"
	if display {
		opening = `<rx-math class="display" tabindex="0">`
	}
	return opening + "<code>" + escape(bytes.TrimSpace(tex)) + "</code></rx-math>"
}
