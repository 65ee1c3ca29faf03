package journal

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"mime"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"

	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/providers/picture"
	"reasonix/tools/disk/document"
)

// MaxUpload is the most bytes that an attachment may have.
const MaxUpload = 25 << 20

const maxAttachments = 20

// Attach stores a file for a later message. Its type is read from its content. An
// image is made fit for any model, or else attached as a plain file.
func (j *Journal) Attach(name string, content io.Reader) (event.Attachment, error) {
	r := bufio.NewReader(http.MaxBytesReader(nil, io.NopCloser(content), MaxUpload))
	head, _ := r.Peek(512)
	attachment := event.Attachment{Name: FileName(name)}
	attachment.MediaType, _, _ = mime.ParseMediaType(http.DetectContentType(head))
	var err error
	if content = r; attachment.IsImage() {
		content, attachment.MediaType, err = fitImage(r)
	}
	if err == nil {
		attachment.Blob, attachment.Size, err = j.PutBlob(content)
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return event.Attachment{}, refusal.TooLarge.Errorf("%s is over 25 MB; put it in the workspace and refer to it with @", attachment.Name)
	}
	return attachment, err
}

func fitImage(upload io.Reader) (content io.Reader, mediaType string, err error) {
	data, err := io.ReadAll(upload)
	if err != nil {
		return nil, "", err
	}
	if fitted, err := picture.Fit(data, picture.Side); err == nil {
		return bytes.NewReader(fitted.Data), fitted.MediaType, nil
	}
	return bytes.NewReader(data), "application/octet-stream", nil
}

// FileName reduces what a browser sent to a name that is safe in a folder and in
// a quoted reference.
func FileName(name string) string {
	name = document.OneLine(strings.NewReplacer(`"`, "'", ":", "-").Replace(path.Base(strings.ReplaceAll(name, `\`, "/"))))
	if !filepath.IsLocal(name) || name == "." {
		return "file"
	}
	return strings.ToValidUTF8(name[max(0, len(name)-200):], "")
}

// Blob opens an attachment.
func (j *Journal) Blob(name string) (*os.File, error) {
	f, err := j.OpenBlob(name)
	if err != nil {
		return nil, refusal.NotFound.Errorf("this conversation has no attachment %q; upload it again", name)
	}
	return f, nil
}

// CheckAttachments refuses too many, and any that Attach did not store.
func (j *Journal) CheckAttachments(attachments []event.Attachment) error {
	if len(attachments) > maxAttachments {
		return refusal.TooLarge.Errorf("a message takes %d attachments at most; send the rest in another", maxAttachments)
	}
	for _, attachment := range attachments {
		f, err := j.Blob(attachment.Blob)
		if err != nil {
			return refusal.Invalid.Mark(errors.Unwrap(err))
		}
		f.Close()
	}
	return nil
}

// CopyBlobs stores in another journal the attachments that its events name.
func (j *Journal) CopyBlobs(to *Journal) error {
	for _, e := range to.Events() {
		for _, attachment := range e.Attachments() {
			blob, err := j.OpenBlob(attachment.Blob)
			if err != nil {
				continue
			}
			_, _, err = to.PutBlob(blob)
			blob.Close()
			if err != nil {
				return err
			}
		}
	}
	return nil
}
