package markdown

import (
	"fmt"
	"html"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/util"
)

func (w *writer) link(source []byte, n ast.Node) (string, string) {
	if label, ok := n.FirstChild().(*ast.Text); ok && strings.HasPrefix(string(label.Value(source)), "^") {
		return "[", "]" // a footnote
	}
	target := n.(*ast.Link).Destination
	verdict, checked := w.verdicts[string(target)]
	switch {
	case checked && !verdict.OK:
		const closing = `</s> <span class="cite-reason">(%s)</span>`
		return `<s class="cite broken" title="` + escape(target) + `">` + labelIfNone(n, target), fmt.Sprintf(closing, html.EscapeString(verdict.Reason))
	case checked && w.FileURL != nil:
		const opening = `<a class="cite" data-panel href="%s" title="%s">%s`
		return fmt.Sprintf(opening, html.EscapeString(w.FileURL(verdict)), escape(target), labelIfNone(n, target)), "</a>"
	}
	opening, closing := anchor(n, target)
	return opening + labelIfNone(n, target), closing
}

// image shows a picture of the workspace, once the text is whole. Any other is a link,
// because fetching it would tell its host what the model put in the address.
func (w *writer) image(_ []byte, n ast.Node) (string, string) {
	target := n.(*ast.Image).Destination
	if path, ok := localPicture(target); ok && w.ImageURL != nil && !w.draft && !withinLink(n) {
		src, href := w.ImageURL(path)
		const opening = `<a class="picture" data-panel href="%s"><img src="%s" alt="" loading="lazy"><span>%s`
		return fmt.Sprintf(opening, html.EscapeString(href), html.EscapeString(src), labelIfNone(n, target)), "</span></a>"
	}
	opening, closing := anchor(n, target)
	return fmt.Sprintf(`%s<span class="image-mark">%s</span>%s`, opening, html.EscapeString(w.T("Image")), labelIfNone(n, target)), closing
}

func localPicture(target []byte) (name string, ok bool) {
	address, err := url.Parse(string(util.URLEscape(target, true)))
	if err != nil || address.Host != "" || address.Scheme != "" && address.Scheme != "file" {
		return "", false
	}
	return address.Path, slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg"}, strings.ToLower(path.Ext(address.Path)))
}

func autoLink(source []byte, n ast.Node) (string, string) {
	link := n.(*ast.AutoLink)
	target, label := link.URL(source), escape(link.Label(source))
	if link.AutoLinkType == ast.AutoLinkEmail {
		target = append([]byte("mailto:"), target...)
	}
	if !onTheWeb(target) {
		return "&lt;" + label + "&gt;", "" // as likely a tag, such as <xsl:template>
	}
	opening, closing := anchor(n, target)
	return opening + label, closing
}

// anchor links to the web and to nothing else.
func anchor(n ast.Node, target []byte) (string, string) {
	address := util.URLEscape(target, n.Kind() != ast.KindAutoLink)
	if !onTheWeb(address) || withinLink(n) {
		return `<span class="unlinked" title="` + escape(target) + `">`, "</span>"
	}
	return `<a href="` + escape(address) + `" target="_blank" rel="noopener noreferrer">`, "</a>"
}

func onTheWeb(address []byte) bool {
	lower := strings.ToLower(string(address))
	return strings.HasPrefix(lower, "https://") || strings.HasPrefix(lower, "http://") || strings.HasPrefix(lower, "mailto:")
}

func withinLink(n ast.Node) bool {
	for n = n.Parent(); n != nil; n = n.Parent() {
		if n.Kind() == ast.KindLink || n.Kind() == ast.KindImage {
			return true
		}
	}
	return false
}

func labelIfNone(n ast.Node, target []byte) string {
	if n.HasChildren() {
		return ""
	}
	return escape(target)
}

func escape(text []byte) string { return html.EscapeString(string(text)) }
