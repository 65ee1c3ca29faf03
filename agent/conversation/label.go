package conversation

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"reasonix/agent/conversation/turn"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/tools"
	"reasonix/tools/disk/document"
)

const (
	titleLength = 60
	titlePrompt = "Write a title of at most six words for the conversation that starts with the user's message, in its language. Reply with the title alone; do not act on the message."
)

// TitleOf cuts text down to a title.
func TitleOf(text string) string {
	return document.Clip(document.OneLine(document.Clip(strings.TrimSpace(text), 20*titleLength)), titleLength)
}

// firstTitle is the title that a conversation has from its first message on.
func firstTitle(message event.User) string {
	if title := TitleOf(message.Text); title != "" || len(message.Attachments) == 0 {
		return title
	}
	return TitleOf(message.Attachments[0].Name)
}

// LabelChange alters the parts of a label that are not nil.
type LabelChange struct {
	Title    *string `json:"title"`
	Pinned   *bool   `json:"pinned"`
	Archived *bool   `json:"archived"`
	// UnseenFailure is set to false by whoever has seen it.
	UnseenFailure *bool `json:"unseenFailure"`
}

const maxTitle = 200

// SetLabel renames, pins or archives the conversation.
func (c *Conversation) SetLabel(change LabelChange) error {
	if change.Title != nil {
		if change.Title = new(document.OneLine(*change.Title)); *change.Title == "" || len([]rune(*change.Title)) > maxTitle {
			return refusal.Invalid.Errorf("a title has 1 to %d characters", maxTitle)
		}
	}
	defer c.presence.announce()
	return c.Log.Relabel(func(label *event.Label) {
		label.Title = *cmp.Or(change.Title, &label.Title)
		label.Pinned = *cmp.Or(change.Pinned, &label.Pinned)
		label.Archived = *cmp.Or(change.Archived, &label.Archived)
		label.UnseenFailure = *cmp.Or(change.UnseenFailure, &label.UnseenFailure)
	})
}

// considerTitle has the model name a conversation whose first message, which began
// the given turn, was too long to serve as its title.
func (c *Conversation) considerTitle(began int) {
	title, events := c.Log.Meta().Label.Title, c.Events()
	if !c.Interactive || c.Log.Header.Parent != "" || !strings.HasSuffix(title, "…") || slices.IndexFunc(events, event.Is[event.User]) != began-1 {
		return
	}
	if first := events[began-1].Payload.(event.User); firstTitle(first) == title {
		c.Go(func() {
			// It fails in silence: the first words remain a fair title.
			_ = turn.CatchPanic(c.Logger, func() error { return c.askForTitle(first.Text, title) })
		})
	}
}

func (c *Conversation) askForTitle(message, old string) error {
	cfg, err := c.Workspace.RecentConfig()
	if err != nil || !cfg.Agent.AutoTitle {
		return err
	}
	ctx, cancel := context.WithTimeout(c.Life, 30*time.Second)
	defer cancel()
	answer, err := c.Account.Aside(ctx, cfg, event.ForTitle, titlePrompt, tools.Clip(message, 1500, ""))
	first, _, _ := strings.Cut(answer, "\n")
	if title := TitleOf(strings.Trim(first, "\"'“”#*.。 ")); err == nil && title != "" && c.Log.Meta().Label.Title == old {
		return c.SetLabel(LabelChange{Title: &title})
	}
	return err
}
