package journal

import (
	"bufio"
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
	"reasonix/tools/disk/document"
)

// MaxUpload is the most bytes that an attachment may have.
const MaxUpload = 25 << 20

const (
	maxAttachments = 20
	// maxImage is the largest picture that providers take. A larger one is
	// attached as a plain file.
	maxImage = 5 << 20
)

// Attach stores a file for a later message. Its type is read from its content.
func (j *Journal) Attach(name string, content io.Reader) (event.Attachment, error) {
	r := bufio.NewReader(http.MaxBytesReader(nil, io.NopCloser(content), MaxUpload))
	head, _ := r.Peek(512)
	attachment := event.Attachment{Name: FileName(name)}
	attachment.MediaType, _, _ = mime.ParseMediaType(http.DetectContentType(head))
	var err error
	attachment.Blob, attachment.Size, err = j.PutBlob(r)
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return event.Attachment{}, refusal.TooLarge.Errorf("%s is over 25 MB; put it in the workspace and refer to it with @", attachment.Name)
	}
	if attachment.IsImage() && attachment.Size > maxImage {
		attachment.MediaType = "application/octet-stream"
	}
	return attachment, err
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
