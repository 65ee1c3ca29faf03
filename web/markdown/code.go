package markdown

import (
	"bytes"
	"fmt"
	"html"
	"strings"

	"github.com/yuin/goldmark/ast"

	"reasonix/agent/markdown"
)

const (
	codeFrame  = `<div class="code%s">%s<pre><code%s>%s</code></pre></div>` + "\n"
	codeHead   = `<div class="code-head"><span>%s</span>%s</div>`
	copyButton = `<button type="button" class="btn ghost small" data-copy%s>%s</button>`
)

func (w *writer) code(source []byte, n ast.Node) (string, string) {
	label, class, head := infoOf(source, n), "", ""
	if n == w.cutCode {
		class = " cut"
	}
	if n.Pos() >= 0 && n.Pos() < w.madeUp {
		class += " resumed"
	} else {
		head = fmt.Sprintf(codeHead, html.EscapeString(label), w.copyButton(n))
	}
	// A diagram waits for the whole answer: drawing it would move the text below.
	drawable := !w.draft && class == ""
	diagram := drawable && strings.EqualFold(label, "mermaid")
	if drawable && strings.EqualFold(label, "math") {
		return mathApart(source, n)
	}
	block := fmt.Sprintf(codeFrame, class, head, idOf(n), w.coloured(source, n))
	if diagram {
		const opening = `<rx-diagram data-label="%s" data-failed="%s">`
		return fmt.Sprintf(opening, html.EscapeString(w.T("Diagram")), html.EscapeString(w.T("This diagram cannot be drawn."))) + block, "</rx-diagram>\n"
	}
	return block, ""
}

// copyButton carries the code itself if only the start of it lies beside the button.
func (w *writer) copyButton(n ast.Node) string {
	value := ""
	if n == w.cutCode {
		code, whole := markdown.WholeCode(w.sections)
		if !whole {
			return ""
		}
		value = `="` + html.EscapeString(plainCode(code)) + `"`
	}
	return fmt.Sprintf(copyButton, value, html.EscapeString(w.T("Copy")))
}

// plainCode has no last line feed, so that a copied command does not run as it is pasted.
func plainCode(lines string) string {
	return strings.TrimSuffix(strings.ReplaceAll(lines, "\r\n", "\n"), "\n")
}

func infoOf(source []byte, n ast.Node) string {
	if fence, ok := n.(*ast.FencedCodeBlock); ok && fence.Info != nil {
		return string(fence.Info.Value(source))
	}
	return ""
}

// coloured returns the lines of a code block.
func (w *writer) coloured(source []byte, n ast.Node) string {
	// A fence may say more than its language, as in "go:main.go" or "rust,ignore".
	language := infoOf(source, n)
	if end := strings.IndexAny(language, " :,{"); end >= 0 {
		language = language[:end]
	}
	var out strings.Builder
	for i, line := range w.colours.Lines(language, plainCode(string(n.Lines().Value(source)))) {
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
