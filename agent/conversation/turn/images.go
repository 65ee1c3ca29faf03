package turn

import (
	"bytes"
	"fmt"

	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/providers/phrase"
	"reasonix/providers/picture"
)

// keepImages stores the pictures that a tool or a reference brought, each fit for any
// model. The remarks tell the model of those that were scaled or left out.
func (t *Turn) keepImages(images []providers.Image) (attachments []event.Attachment, remarks string) {
	for _, image := range images {
		fitted, err := picture.Fit(image.Data, picture.Side)
		if err != nil {
			t.Log.Notice(event.Warning, "image", phrase.New("An image is not shown to the model: %v", err))
			remarks += fmt.Sprintf("\n[An image is left out: %v.]", err)
			continue
		}
		blob, size, err := t.Log.PutBlob(bytes.NewReader(fitted.Data))
		if err != nil {
			t.Log.Notice(event.Warning, "image", phrase.Of(err))
			continue
		}
		if fitted.To != fitted.From {
			remarks += fmt.Sprintf("\n[An image of %d×%d pixels is shown at %d×%d.]", fitted.From.X, fitted.From.Y, fitted.To.X, fitted.To.Y)
		}
		attachments = append(attachments, event.Attachment{Blob: blob, MediaType: fitted.MediaType, Size: size})
	}
	if len(attachments) > 0 {
		t.warnIfBlind()
	}
	return attachments, remarks
}

func (t *Turn) warnIfBlind() {
	if model, err := t.Log.Model(t.setup.Config); err == nil && !model.Vision {
		t.Log.Notice(event.Warning, "image", phrase.New("%s takes no images, so it only hears that there is one. Choose another model, or set vision = true if it does take them.", model.Ref))
	}
}
