package page

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"

	"reasonix/agent/conversation"
	"reasonix/agent/review"
	"reasonix/server/internal/reply"
	"reasonix/web/ui"
)

// queried is the path in the request's address, which is read without touching the body.
func queried(r *http.Request) string { return r.URL.Query().Get("path") }

func getDocument(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	document, err := review.OpenDocument(c, queried(r), r.FormValue("encoding"))
	return reply.OK(w, document, err)
}

// putDocument answers a save over a newer version with the dialog that shows both.
func putDocument(w http.ResponseWriter, r *http.Request, c *conversation.Conversation, draft review.Draft) error {
	document, err := review.SaveDraft(r.Context(), c, queried(r), draft)
	if overtaken, ok := errors.AsType[*review.Overtaken](err); ok {
		return renderStatus(w, r, http.StatusPreconditionFailed, placeOf(r, c).Overtaken(queried(r), draft.Text, overtaken))
	}
	return reply.OK(w, document, err)
}

func discardDraft(w http.ResponseWriter, r *http.Request, c *conversation.Conversation, draft review.Draft) error {
	return reply.Done(w, review.Discard(r.Context(), c, queried(r), draft))
}

// showFile ends a change by having files.js move the panel to a path.
func showFile(w http.ResponseWriter, name string, edit bool, err error) error {
	query := url.Values{"tab": {"files"}, "path": {path.Clean(name)}}
	if edit {
		query.Set("edit", "1")
	}
	if err == nil {
		w.Header().Set("X-Reasonix-Panel", "?"+query.Encode())
	}
	return reply.Done(w, err)
}

func getNewFile(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	return render(w, r, placeOf(r, c).NewFile(queried(r)))
}

func postNewFile(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	name := strings.TrimSpace(r.FormValue("name"))
	return showFile(w, name, !strings.HasSuffix(name, "/"), review.Create(r.Context(), c, name))
}

func getRenameFile(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	return render(w, r, placeOf(r, c).RenameFile(queried(r)))
}

func postRenameFile(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	name := strings.TrimSpace(r.FormValue("name"))
	return showFile(w, name, false, review.Rename(r.Context(), c, r.FormValue("path"), name))
}

// postDeleteFile takes the path from the form, which is sent again to confirm a loss.
func postDeleteFile(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	name := r.FormValue("path")
	return showFile(w, path.Dir(name), false, review.Delete(r.Context(), c, name))
}

// putUpload needs no dialog for a name that is taken, since what it replaces is kept.
func putUpload(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	raw, err := io.ReadAll(r.Body)
	if err != nil {
		return reply.Unreadable(err)
	}
	_, err = review.Save(r.Context(), c, queried(r), raw, func(string) bool { return true })
	return renderOr(w, r, ui.Toast(ui.T(r.Context(), "Uploaded %s", queried(r))), err)
}
