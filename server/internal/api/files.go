package api

import (
	"bytes"
	"cmp"
	"net/http"
	"time"

	"reasonix/agent/conversation"
	"reasonix/agent/log/export"
	"reasonix/agent/refusal"
	"reasonix/server/internal/reply"
)

func upload(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	name := r.URL.Query().Get("name")
	if name == "" {
		return refusal.Invalid.Errorf("give the file's name as ?name=, and its content as the body")
	}
	attachment, err := c.Log.Attach(name, r.Body)
	if err != nil {
		return err
	}
	reply.JSON(w, http.StatusCreated, attachment)
	return nil
}

func download(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	file, err := c.Log.Blob(r.PathValue("blob"))
	if err != nil {
		return err
	}
	defer file.Close()
	// Whatever it holds, it must never run as a page of this origin.
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", "attachment")
	http.ServeContent(w, r, "", time.Time{}, file)
	return nil
}

func (a api) export(w http.ResponseWriter, r *http.Request) error {
	var text bytes.Buffer
	format := cmp.Or(r.URL.Query().Get("format"), "markdown")
	if err := export.Write(&text, a.host.Catalog, r.PathValue("id"), format); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/markdown; charset=utf-8")
	if format == "json" {
		w.Header().Set("Content-Type", "application/json")
	}
	text.WriteTo(w)
	return nil
}
