package api

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"reasonix/agent/conversation"
	"reasonix/agent/refusal"
	"reasonix/agent/review"
	"reasonix/providers/phrase"
	"reasonix/server/internal/reply"
)

// filePath is what follows /files/. The router's own value may or may not be unescaped.
func filePath(r *http.Request) string {
	_, path, _ := strings.Cut(r.URL.Path, "/files/")
	return path
}

func getFile(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	file, err := review.Browse(c, filePath(r))
	if err != nil {
		return err
	}
	defer file.Close()
	if file.Info.IsDir() {
		return refusal.Invalid.Errorf("%s is a folder; name a file", file.Path)
	}
	version, err := file.Version()
	if err != nil {
		return err
	}
	w.Header().Set("ETag", `"`+version+`"`)
	// Whatever it holds, it must never run as a page of this origin.
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", "attachment")
	http.ServeContent(w, r, "", time.Time{}, io.NewSectionReader(file, 0, file.Info.Size()))
	return nil
}

func putFile(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	// A proxy that compresses marks a tag as weak, though it still names the same bytes.
	tags := strings.FieldsFunc(strings.ReplaceAll(strings.Join(r.Header.Values("If-Match"), ","), "W/", ""), func(c rune) bool { return strings.ContainsRune(`", `, c) })
	creates := len(tags) == 0
	if creates && r.Header.Get("If-None-Match") != "*" {
		return &reply.Problem{Status: http.StatusPreconditionRequired, Code: "no_precondition",
			Cause: phrase.New("send If-Match with the file's ETag or, for a new file, If-None-Match: *")}
	}
	raw, err := io.ReadAll(r.Body)
	if err != nil {
		return reply.Unreadable(err)
	}
	version, err := review.Save(r.Context(), c, filePath(r), raw, func(version string) bool {
		return creates == (version == "") && (creates || slices.Contains(tags, version) || slices.Contains(tags, "*"))
	})
	if errors.Is(err, review.ErrStale) {
		return &reply.Problem{Status: http.StatusPreconditionFailed, Code: "stale", Cause: phrase.Of(err)}
	} else if err != nil {
		return err
	}
	if w.Header().Set("ETag", `"`+version+`"`); creates {
		w.WriteHeader(http.StatusCreated)
		return nil
	}
	return reply.Done(w, nil)
}

type renaming struct {
	Path string `json:"path"`
}

func renameFile(w http.ResponseWriter, r *http.Request, c *conversation.Conversation, to renaming) error {
	return reply.Done(w, review.Rename(r.Context(), c, filePath(r), to.Path))
}

func deleteFile(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	return reply.Done(w, review.Delete(r.Context(), c, filePath(r)))
}
