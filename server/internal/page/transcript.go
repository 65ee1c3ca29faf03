package page

import (
	"context"
	"io"
	"mime"
	"net/http"
	"net/url"
	"time"
	"unicode/utf8"

	"github.com/go-chi/chi/v5"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/web"
	"reasonix/web/transcript"
	"reasonix/web/ui"
)

// observe exchanges what a transcript and the view around it know of each other.
func (p *Page) observe(ctx context.Context, t *transcript.Transcript, view *web.Conversation) {
	view.Began = t.Began()
	t.Await(view.Pending)
	t.Supervise(ui.Language(ctx), view.Pending, func(id string) []event.Event {
		child, err := p.Host.Get(id)
		if err != nil {
			return nil
		}
		defer child.Release()
		return child.Events()
	})
}

func getOlder(w http.ResponseWriter, r *http.Request, c anywhere) error {
	return render(w, r, c.transcript().Before(r.FormValue("before")))
}

func getGap(w http.ResponseWriter, r *http.Request, c anywhere) error {
	return render(w, r, c.transcript().Gap(r.FormValue("from"), r.FormValue("before")))
}

func getPart(w http.ResponseWriter, r *http.Request, c anywhere) error {
	part := c.transcript().Part(r.Context(), chi.URLParam(r, "part"))
	if part == nil {
		return refusal.Invalid.Errorf("that part is no longer in the conversation; reload the page")
	}
	return render(w, r, part)
}

// outputPage is the size in bytes of one page of a cut result.
const outputPage = 48 << 10

func getOutput(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	name := r.FormValue("name")
	file, err := c.Scratch.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	pages := max(1, int((info.Size()+outputPage-1)/outputPage))
	page := min(pages, max(1, number(r.FormValue("page"))))
	content, err := io.ReadAll(io.NewSectionReader(file, int64(page-1)*outputPage, outputPage+utf8.UTFMax))
	if err != nil {
		return err
	}
	content = content[characterAt(content, 0):characterAt(content, outputPage)]
	return render(w, r, transcript.OutputPage(here(r)+"?name="+url.QueryEscape(name)+"&page=", string(content), page, pages))
}

// characterAt is the offset of the first character that starts at or after at.
func characterAt(text []byte, at int) int {
	for at < len(text) && !utf8.RuneStart(text[at]) {
		at++
	}
	return min(at, len(text))
}

// getBlob shows a picture, judged by its bytes, and offers all else as a download,
// so that no attachment can run as a page.
func getBlob(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	file, err := c.Log.Blob(chi.URLParam(r, "blob"))
	if err != nil {
		return err
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, 512))
	if err != nil {
		return err
	}
	kind, disposition := http.DetectContentType(head), "inline"
	if !(event.Attachment{MediaType: kind}).IsImage() {
		kind, disposition = "application/octet-stream", "attachment"
	}
	w.Header().Set("Content-Type", kind)
	w.Header().Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": r.FormValue("name")}))
	w.Header().Set("Cache-Control", "private, max-age=86400")
	http.ServeContent(w, r, "", time.Time{}, file)
	return nil
}
