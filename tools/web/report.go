package web

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"mime"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/charmap"

	"reasonix/providers"
	"reasonix/tools"
	"reasonix/tools/disk/textfile"
)

// maxErrorPage is how much of the page that comes with an error status is kept.
const maxErrorPage = 2000

// report words a page for the model.
func (p *page) report(ctx context.Context, call *tools.Call, redirected bool) (string, error) {
	text, err := p.content(ctx, call)
	if p.StatusCode >= 300 {
		return strings.ToValidUTF8(text[:min(len(text), maxErrorPage)], ""), fmt.Errorf("%s answered %s", p.Request.URL.Host, p.Status)
	} else if err != nil {
		return "", err
	}
	call.Detail.Count = strings.Count(text, "\n") + 1
	text = cmp.Or(text, "(The page has no text. It may need JavaScript.)")
	if redirected {
		text = fmt.Sprintf("[Redirected to %s]\n\n%s", p.Request.URL.Redacted(), text)
	}
	if p.cut != "" {
		text += fmt.Sprintf("\n\n[Incomplete: %s.]", p.cut)
	}
	return text, nil
}

func (p *page) content(ctx context.Context, call *tools.Call) (string, error) {
	sniffed, isImage := textfile.MediaType(bytes.NewReader(p.body))
	kind, _, _ := mime.ParseMediaType(cmp.Or(p.Header.Get("Content-Type"), sniffed))
	if isImage && p.StatusCode < 300 && p.cut == "" && len(p.body) <= textfile.MaxImage {
		call.Images = append(call.Images, providers.Image{MediaType: sniffed, Data: p.body})
		return fmt.Sprintf("[%s, %d bytes]", sniffed, len(p.body)), nil
	}
	isHTML := kind == "text/html" || kind == "application/xhtml+xml"
	if !isHTML && !strings.HasPrefix(kind, "text/") && !strings.HasPrefix(sniffed, "text/") {
		return "", fmt.Errorf("this is %s, which cannot be shown as text; download it with a command", cmp.Or(kind, sniffed))
	}
	text, err := p.text()
	if err != nil || !isHTML {
		return text, err
	}
	return markdown(ctx, text, p.Request.URL)
}

// xmlEncoding finds the label in an XML prolog, where the library does not look.
var xmlEncoding = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.-]+)`) })

// text decodes the body by the charset that it declares. Many pages in UTF-8 are
// labelled as something else, and one with no label is read as a file would be.
func (p *page) text() (string, error) {
	body, kind := p.body, p.Header.Get("Content-Type")
	if prolog := xmlEncoding().FindSubmatch(body); prolog != nil && !strings.Contains(strings.ToLower(kind), "charset=") {
		kind = "text/xml; charset=" + string(prolog[1])
	}
	// The library gives charmap's own value only when it finds no label.
	if declared, _, _ := charset.DetermineEncoding(body, kind); declared != charmap.Windows1252 && !utf8.Valid(body) {
		body, _ = declared.NewDecoder().Bytes(body) // It replaces what it cannot read.
	}
	file, err := textfile.Decode(body)
	if err != nil {
		return "", fmt.Errorf("%w; download it with a command", err)
	}
	return file.Text, nil
}
