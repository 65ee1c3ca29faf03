package page

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"reasonix/agent/conversation"
	"reasonix/agent/markdown"
	"reasonix/agent/refusal"
	"reasonix/web/ui"
)

// comment is what a person said about some lines, as comments.js keeps it.
type comment struct {
	Path string `json:"path"`
	// Side is "old" when the numbers are those before the change.
	Side  string `json:"side"`
	Line  int    `json:"line"`
	End   int    `json:"end"`
	Quote string `json:"quote"`
	Text  string `json:"text"`
}

// sendComments sends them as one message. It quotes the lines, since their numbers
// may be out of date.
func sendComments(r *http.Request, c *conversation.Conversation) error {
	ctx := r.Context()
	var comments []comment
	if err := json.Unmarshal([]byte(r.FormValue("comments")), &comments); err != nil || len(comments) == 0 {
		return refusal.Invalid.Errorf("There are no comments to send.")
	}
	s, err := c.Setup()
	if err != nil {
		return err
	}
	message := ui.T(ctx, "Please address these review comments.")
	for _, c := range comments {
		place := fmt.Sprintf("%s:%d", c.Path, c.Line)
		if c.End > c.Line {
			place += fmt.Sprintf("-%d", c.End)
		}
		if c.Side == "old" {
			place = ui.T(ctx, "%s, before the change", place)
		}
		message += fmt.Sprintf("\n\n%s\n%s\n%s", place, markdown.Fenced("", s.Mask(c.Quote)), strings.TrimSpace(c.Text))
	}
	_, err = local{c, ctx}.Send(message, nil)
	return err
}
