package host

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
	"reasonix/providers"
	"reasonix/tools/disk"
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

// Attach stores a file for a later Send. Its type is read from its content.
func (c *Conversation) Attach(name string, content io.Reader) (event.Attachment, error) {
	r := bufio.NewReader(http.MaxBytesReader(nil, io.NopCloser(content), MaxUpload))
	head, _ := r.Peek(512)
	attachment := event.Attachment{Name: fileName(name)}
	attachment.MediaType, _, _ = mime.ParseMediaType(http.DetectContentType(head))
	var err error
	attachment.Blob, attachment.Size, err = c.log.PutBlob(r)
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return event.Attachment{}, failf(ErrTooLarge, "%s is over 25 MB; put it in the workspace and refer to it with @", attachment.Name)
	}
	if attachment.IsImage() && attachment.Size > maxImage {
		attachment.MediaType = "application/octet-stream"
	}
	return attachment, err
}

// fileName reduces what a browser sent to a name that is safe in a folder and in
// a quoted reference.
func fileName(name string) string {
	name = document.OneLine(strings.NewReplacer(`"`, "'", ":", "-").Replace(path.Base(strings.ReplaceAll(name, `\`, "/"))))
	if !filepath.IsLocal(name) || name == "." {
		return "file"
	}
	return strings.ToValidUTF8(name[max(0, len(name)-200):], "")
}

// Blob opens an attachment.
func (c *Conversation) Blob(name string) (*os.File, error) {
	f, err := c.log.OpenBlob(name)
	if err != nil {
		return nil, failf(ErrNotFound, "this conversation has no attachment %q; upload it again", name)
	}
	return f, nil
}

func (c *Conversation) checkAttachments(attachments []event.Attachment) error {
	if len(attachments) > maxAttachments {
		return failf(ErrTooLarge, "a message takes %d attachments at most; send the rest in another", maxAttachments)
	}
	for _, attachment := range attachments {
		f, err := c.Blob(attachment.Blob)
		if err != nil {
			return failf(ErrInvalid, "%v", err)
		}
		f.Close()
	}
	return nil
}

// keepImages stores the pictures that a tool or a reference brought.
func (c *Conversation) keepImages(t *turn, images []providers.Image) []event.Attachment {
	var attachments []event.Attachment
	for _, image := range images {
		blob, size, err := c.log.PutBlob(bytes.NewReader(image.Data))
		if err != nil {
			c.notice(event.Warning, "image", err.Error())
			continue
		}
		attachments = append(attachments, event.Attachment{Blob: blob, MediaType: image.MediaType, Size: size})
	}
	if len(attachments) > 0 {
		c.warnIfBlind(t)
	}
	return attachments
}

func (c *Conversation) warnIfBlind(t *turn) {
	c.mu.Lock()
	model, err := c.current().model(t.setup.cfg)
	c.mu.Unlock()
	if err == nil && !model.Vision {
		c.notice(event.Warning, "image", model.Ref+" takes no images, so it only hears that there is one. Choose another model, or set vision = true if it does take them.")
	}
}

// writeTmp puts a file in the conversation's /tmp. Commands can plant links
// there, so it neither leaves the folder nor writes through what it finds.
func (c *Conversation) writeTmp(name string, content io.Reader) error {
	root, err := os.OpenRoot(c.tmp())
	if err != nil {
		return err
	}
	defer root.Close()
	if err := errors.Join(root.MkdirAll(filepath.Dir(name), 0o700), root.RemoveAll(name)); err != nil {
		return disk.Explain(err)
	}
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return disk.Explain(err)
	}
	_, err = io.Copy(f, content)
	return disk.Explain(errors.Join(err, f.Close()))
}
