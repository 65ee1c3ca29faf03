package host

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"reasonix/agent/conversation/mention"
	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/tools/sandbox"
)

// expand gives the model what a message refers to and has attached. Whatever
// fails becomes a notice, and the turn goes on.
func (c *Conversation) expand(ctx context.Context, t *turn, message event.User) error {
	text := message.Text
	if strings.HasPrefix(text, "/") && message.Prompt != "" {
		text = message.Prompt
	}
	var uploads []string
	for _, attachment := range message.Attachments {
		if attachment.IsImage() {
			c.warnIfBlind(t)
		} else if name, err := c.unpack(t, attachment); err != nil {
			c.notice(event.Warning, "reference", fmt.Sprintf("%s could not be attached: %v", attachment.Name, err))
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
	found := t.setup.references(c.reader(t.setup)).Expand(ctx, lead+text)
	var events []event.Payload
	for _, notice := range found.Notices {
		events = append(events, event.Notice{Level: event.Warning, Code: "reference", Text: notice.String()})
	}
	if lead+found.Text != "" {
		events = append(events, event.Note{Code: "reference", Text: lead + found.Text, Sightings: found.Saw, Attachments: c.keepImages(t, found.Images)})
	}
	return c.log.Append(events...)
}

// unpack copies an attachment to where tools can read it, and returns its name there.
func (c *Conversation) unpack(t *turn, attachment event.Attachment) (string, error) {
	blob, err := c.Blob(attachment.Blob)
	if err != nil {
		return "", err
	}
	defer blob.Close()
	name := filepath.Join("uploads", attachment.Blob[:8], fileName(attachment.Name))
	return c.tmpName(t, name), c.writeTmp(name, blob)
}

// references says where an @ may lead.
func (s *setup) references(b *sandbox.Boundary) mention.Sources {
	sources := mention.Sources{Boundary: b, Concealed: s.policy.Conceals}
	for _, server := range s.cfg.Plugins {
		if s.servers.Has(server.Name) {
			sources.Servers = append(sources.Servers, server.Name)
		}
	}
	sources.Resource = func(ctx context.Context, server, uri string) (string, []providers.Image, error) {
		content, err := s.servers.ReadResource(ctx, server, uri)
		return content.Text, content.Images, err
	}
	return sources
}
