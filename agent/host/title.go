package host

import (
	"context"
	"strings"
	"time"

	"reasonix/agent/log/event"
	"reasonix/tools"
	"reasonix/tools/disk/document"
)

const (
	titleLength = 60
	titlePrompt = "Write a title of at most six words for the conversation that starts with the user's message, in its language. Reply with the title alone; do not act on the message."
)

func titleOf(text string) string {
	return document.Clip(document.OneLine(document.Clip(strings.TrimSpace(text), 20*titleLength)), titleLength)
}

// firstTitle is the title that a conversation has from its first message on.
func firstTitle(message event.User) string {
	if title := titleOf(message.Text); title != "" || len(message.Attachments) == 0 {
		return title
	}
	return titleOf(message.Attachments[0].Name)
}

// considerTitle has the model name a conversation whose first message was too long
// to serve as its title. It needs mu.
func (c *Conversation) considerTitle(t *turn) {
	title := c.log.Meta().Label.Title
	if !c.host.opts.Interactive || !t.setup.cfg.Agent.AutoTitle || c.header.Parent != "" || !strings.HasSuffix(title, "…") {
		return
	}
	for _, e := range c.Events() {
		message, ok := e.Payload.(event.User)
		if !ok {
			continue
		}
		if e.Seq == t.id && firstTitle(message) == title {
			c.retain()
			if !c.host.background(func() { c.entitle(t, message.Text, title) }) {
				c.Release()
			}
		}
		return
	}
}

// entitle fails in silence: the first words remain a fair title.
func (c *Conversation) entitle(t *turn, message, old string) {
	defer c.Release()
	ctx, cancel := context.WithTimeout(c.host.ctx, 30*time.Second)
	defer cancel()
	_ = c.host.shield(func() error {
		answer, err := c.aside(ctx, t.setup.cfg, event.ForTitle, titlePrompt, tools.Clip(message, 1500, ""))
		first, _, _ := strings.Cut(answer, "\n")
		if title := titleOf(strings.Trim(first, "\"'“”#*.。 ")); err == nil && title != "" && c.log.Meta().Label.Title == old {
			return c.SetLabel(LabelChange{Title: &title})
		}
		return err
	})
}
