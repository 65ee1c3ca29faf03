package turn

import (
	"context"
	"path/filepath"
	"strings"

	"reasonix/agent/conversation/journal"
	"reasonix/agent/conversation/mention"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace"
	"reasonix/providers"
	"reasonix/providers/phrase"
	"reasonix/tools/sandbox"
)

// expand gives the model what a message refers to and has attached. Whatever
// fails becomes a notice, and the turn goes on.
func (t *Turn) expand(ctx context.Context, message event.User) error {
	text := message.Text
	if strings.HasPrefix(text, "/") && message.Prompt != "" {
		text = message.Prompt
	}
	var uploads []string
	for _, attachment := range message.Attachments {
		if attachment.IsImage() {
			t.warnIfBlind()
		} else if name, err := t.unpack(attachment); err != nil {
			t.Log.Notice(event.Warning, "reference", phrase.New("%s could not be attached: %v", attachment.Name, err))
		} else {
			uploads = append(uploads, `@"`+name+`"`)
		}
	}
	lead := ""
	if len(uploads) > 0 {
		lead = "The user attached " + strings.Join(uploads, " ") + "\n\n"
	}
	if !strings.Contains(lead+text, "@") {
		return nil
	}
	found := References(t.setup, t.reader()).Expand(ctx, lead+text)
	for _, path := range found.Paths {
		t.enter(path)
	}
	var payloads []event.Payload
	for _, notice := range found.Notices {
		payloads = append(payloads, event.NewNotice(event.Warning, "reference", notice))
	}
	if lead+found.Text != "" {
		images, remarks := t.keepImages(found.Images)
		payloads = append(payloads, event.Note{Code: "reference", Text: lead + found.Text + remarks, Sightings: found.Saw, Attachments: images})
	}
	return t.Log.Append(payloads...)
}

// unpack copies an attachment to where tools can read it, and returns its name there.
func (t *Turn) unpack(attachment event.Attachment) (string, error) {
	blob, err := t.Log.Blob(attachment.Blob)
	if err != nil {
		return "", err
	}
	defer blob.Close()
	name := filepath.Join("uploads", attachment.Blob[:8], journal.FileName(attachment.Name))
	return t.scratchName(name), t.Scratch.write(name, blob)
}

// References says where an @ may lead.
func References(s *workspace.Setup, b *sandbox.Boundary) mention.Sources {
	sources, servers := mention.Sources{Boundary: b, Concealed: s.Policy.Conceals}, s.Workspace.Servers
	for _, server := range s.Config.Plugins {
		if servers.Has(server.Name) {
			sources.Servers = append(sources.Servers, server.Name)
		}
	}
	sources.Resource = func(ctx context.Context, server, uri string) (string, []providers.Image, error) {
		content, err := servers.ReadResource(ctx, server, uri)
		return content.Text, content.Images, err
	}
	return sources
}
