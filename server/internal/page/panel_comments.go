package page

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"reasonix/agent/conversation"
	"reasonix/agent/markdown"
	"reasonix/agent/refusal"
	"reasonix/agent/review"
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
	for _, said := range comments {
		place := said.place()
		if said.Side == "old" {
			place = ui.T(ctx, "%s, before the change", place)
		} else if said.follow(ctx, c) {
			place = said.place()
		} else {
			place = ui.T(ctx, "%s, as it read then; it has changed since", place)
		}
		message += fmt.Sprintf("\n\n%s\n%s\n%s", place, markdown.Fenced("", s.Mask(said.Quote)), strings.TrimSpace(said.Text))
	}
	_, err = local{c, ctx}.Send(message, nil)
	return err
}

func (said comment) place() string {
	if said.End > said.Line {
		return fmt.Sprintf("%s:%d-%d", said.Path, said.Line, said.End)
	}
	return fmt.Sprintf("%s:%d", said.Path, said.Line)
}

// follow gives a comment the numbers that its lines have now, and reports whether they
// are still in the file. It looks no further than a page around where they were.
func (said *comment) follow(ctx context.Context, c *conversation.Conversation) bool {
	file, err := review.Browse(c, said.Path)
	if err != nil {
		return false
	}
	defer file.Close()
	first := max(1, said.Line-review.PageLines/2)
	text, _, _ := file.Page(ctx, first) // what cannot be read does not hold them
	lines, quoted := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), strings.Split(said.Quote, "\n")
	var found []int
	for i := 0; i+len(quoted) <= len(lines); i++ {
		if slices.Equal(lines[i:i+len(quoted)], quoted) {
			found = append(found, first+i)
		}
	}
	// Of several places that read alike, only the one where they were is sure.
	if len(found) == 1 {
		said.Line, said.End = found[0], found[0]+len(quoted)-1
	}
	return slices.Contains(found, said.Line)
}
