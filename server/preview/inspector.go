package preview

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

// maxPreamble is how far into a document the start of its head is looked for.
const maxPreamble = 64 << 10

func wantsDocument(r *http.Request) bool {
	mode := r.Header.Get("Sec-Fetch-Mode")
	return (mode == "" || mode == "navigate") && strings.Contains(r.Header.Get("Accept"), "text/html")
}

// addInspector makes the first script of a document the one that tells the page of errors and
// of what the person points at. Nothing else is changed, and the rest streams on.
func addInspector(r *http.Response, page string) {
	kind := strings.ToLower(r.Header.Get("Content-Type"))
	if !wantsDocument(r.Request) || !strings.HasPrefix(kind, "text/html") || r.Header.Get("Content-Encoding") != "" ||
		r.Body == http.NoBody || r.StatusCode < http.StatusOK || r.StatusCode == http.StatusPartialContent {
		return
	}
	// A policy that lets only the app's marked scripts run must let this one too.
	_, nonce, _ := strings.Cut(r.Header.Get("Content-Security-Policy"), "'nonce-")
	nonce, _, _ = strings.Cut(nonce, "'")
	script := fmt.Sprintf(`<script src="%s" data-page="%s" nonce="%s"></script>`, inspectorPath, html.EscapeString(page), html.EscapeString(nonce))
	document, added := insert(r.Body, script)
	r.Body = struct {
		io.Reader
		io.Closer
	}{document, r.Body}
	if r.ContentLength >= 0 {
		r.ContentLength += int64(added)
		r.Header.Set("Content-Length", strconv.FormatInt(r.ContentLength, 10))
	}
}

// insert puts markup before all of a document but its doctype and the tags that open it.
func insert(document io.Reader, markup string) (changed io.Reader, added int) {
	var read bytes.Buffer
	tokens := html.NewTokenizer(io.TeeReader(io.LimitReader(document, maxPreamble), &read))
	at := 0
	for more := true; more; {
		kind := tokens.Next()
		raw := string(tokens.Raw())
		name, _ := tokens.TagName()
		opens := kind == html.StartTagToken && (string(name) == "html" || string(name) == "head")
		if more = opens || kind == html.DoctypeToken || kind == html.CommentToken || kind == html.TextToken && strings.Trim(raw, "\ufeff \t\r\n") == ""; more {
			at, more = at+len(raw), string(name) != "head"
		}
	}
	start := read.Bytes()
	if bytes.HasPrefix(start, []byte("\ufeff")) {
		at = max(at, len("\ufeff"))
	} else if bytes.HasPrefix(start, []byte{0xff, 0xfe}) || bytes.HasPrefix(start, []byte{0xfe, 0xff}) {
		markup = "" // It would be noise in UTF-16.
	}
	return io.MultiReader(bytes.NewReader(start[:at]), strings.NewReader(markup), bytes.NewReader(start[at:]), document), len(markup)
}
