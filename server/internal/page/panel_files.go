package page

import (
	"errors"
	"io"
	"mime"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/a-h/templ"

	"reasonix/agent/conversation"
	"reasonix/agent/refusal"
	"reasonix/agent/review"
	"reasonix/tools/disk/textfile"
	"reasonix/web"
	"reasonix/web/diff"
	"reasonix/web/panel"
)

// linesAbove is how many lines come before a cited one that is far down its file.
const linesAbove = 100

// browse opens the file of the query. The caller closes it unless Problem is set.
func browse(r *http.Request, c *conversation.Conversation) panel.Files {
	f := panel.Files{Place: placeOf(r, c), State: c.State(), Path: r.FormValue("path")}
	if f.File, f.Problem = review.Browse(c, f.Path); f.Problem == nil {
		f.Path = f.File.Path
	}
	return f
}

// findFiles looks in the folder of the conversation in view, or of the one about to start.
func (p *Page) findFiles(r *http.Request, query string) (found web.FoundFiles) {
	const mostFiles = 8
	setup := p.opened(r).Setup
	if found.Conversation = r.FormValue("conversation"); found.Conversation != "" {
		c, err := p.Host.Get(found.Conversation)
		if err != nil {
			return found
		}
		defer c.Release()
		setup = c.Setup
	} else if r.FormValue("composer") != "true" {
		return found
	}
	if s, err := setup(); err == nil {
		found.Paths = s.FindFiles(r.Context(), query, mostFiles)
	}
	return found
}

func getFiles(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	f := browse(r, c)
	var content templ.Component = templ.NopComponent
	if f.Problem == nil {
		defer f.File.Close()
		if !f.Refresh && !f.Editing() {
			content, f.Problem = contentOf(r, f)
		}
	}
	return render(w, r, f.View(content))
}

func getFile(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	f := browse(r, c)
	if f.Problem != nil {
		return f.Problem
	}
	defer f.File.Close()
	content, err := contentOf(r, f)
	return renderOr(w, r, content, err)
}

func contentOf(r *http.Request, f panel.Files) (templ.Component, error) {
	if f.File.Info.IsDir() {
		entries, more, err := f.File.Entries()
		return f.Folder(entries, more), err
	}
	if _, isImage := textfile.MediaType(f.File); isImage {
		return f.Image(), nil
	}
	t := panel.Text{Excerpt: diff.Excerpt{
		Path: f.Path, First: max(number(r.FormValue("from")), 1), From: number(r.FormValue("line")), To: number(r.FormValue("end")),
	}}
	if max(t.From, t.To) > review.PageLines-linesAbove {
		t.First = max(t.From-linesAbove, 1)
	}
	var err error
	t.Text, t.Next, err = f.File.Page(r.Context(), t.First)
	if err == nil && t.Next > 0 && t.Next <= t.From { // long lines filled the page first
		t.First = t.From
		t.Text, t.Next, err = f.File.Page(r.Context(), t.First)
	}
	if errors.Is(err, textfile.ErrBinary) {
		return f.Binary(), nil
	}
	return f.Source(t), err
}

func getDownload(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	return sendFile(w, r, c, "application/octet-stream")
}

// getImage serves the pictures in an answer. An SVG file cannot act as an image, nor by itself
// under the headers of sendFile.
func getImage(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	if strings.EqualFold(path.Ext(r.FormValue("path")), ".svg") {
		return sendFile(w, r, c, "image/svg+xml")
	}
	return getDownload(w, r, c)
}

// sendFile sends a file so that no browser can take it for a page, a script or a
// style: the agent wrote it, and this origin holds the login. What is no bitmap gets otherType.
func sendFile(w http.ResponseWriter, r *http.Request, c *conversation.Conversation, otherType string) error {
	file, err := review.Browse(c, r.FormValue("path"))
	if err != nil {
		return err
	}
	defer file.Close()
	if file.Info.IsDir() {
		return refusal.Invalid.Errorf("A folder cannot be downloaded.")
	}
	mediaType, isImage := textfile.MediaType(file)
	if !isImage {
		mediaType = otherType
	}
	h := w.Header()
	h.Set("Content-Type", mediaType)
	h.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(file.Path)}))
	h.Set("Content-Security-Policy", "sandbox; default-src 'none'; frame-ancestors 'none'")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	http.ServeContent(w, r, "", time.Time{}, io.NewSectionReader(file, 0, file.Info.Size()))
	return nil
}
