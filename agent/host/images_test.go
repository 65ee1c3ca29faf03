package host

import (
	"image"
	"image/png"
	"strings"
	"testing"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/slash"
	"reasonix/providers/scripted"
)

// blank is a PNG file.
func blank(width, height int) string {
	var file strings.Builder
	png.Encode(&file, image.NewGray(image.Rect(0, 0, width, height)))
	return file.String()
}

// The scripted model fails the test on an image that is damaged or too large.
func TestImagesAreMadeFitWhereverTheyEnter(t *testing.T) {
	t.Parallel()
	wide := blank(4000, 40)
	cut := wide[:len(wide)-30]
	model := scripted.New(t, together(scripted.Call("read_file", args{"path": "cut.png"}), scripted.Call("read_file", args{"path": "wide.png"})))
	r := newRig(t, model, "", func(r *rig) { r.providerExtra = "vision = true" })
	r.write("wide.png", wide)
	r.write("cut.png", cut)
	c := r.new(conversation.New{})
	var attachments []event.Attachment
	for _, file := range []string{wide, cut} {
		attachment, err := c.Log.Attach("upload.png", strings.NewReader(file))
		r.must(err)
		attachments = append(attachments, attachment)
	}
	_, err := slash.Send(t.Context(), c.Conversation, conversation.Input{Text: "See @wide.png and @cut.png", Attachments: attachments})
	r.must(err)
	c.done()
	if results := model.Last().Results(); len(model.Last().Images()) != 3 || !strings.Contains(results[0], "damaged") || !strings.Contains(results[1], "4000×40 pixels is shown at 2000×20") {
		t.Errorf("%d images, and the results %q", len(model.Last().Images()), results)
	}
}
