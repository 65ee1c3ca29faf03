package panel

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"reasonix/agent/conversation"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/agent/review"
	"reasonix/agent/workspace/checkpoint"
	"reasonix/tools/disk/textfile"
	"reasonix/web/diff"
	"reasonix/web/markdown/highlight"
	"reasonix/web/ui"
)

// Files open by themselves until this many of them, or of their lines, are shown.
const (
	openFiles = 25
	openLines = 1500
)

// Changes is the tab that shows the changes of one scope.
type Changes struct {
	Place
	State conversation.State
	Scope review.Scope
	// Turns are those that changed files, the latest first.
	Turns []Turn
	// Review is empty when Problem says why there is none, or while Edits has what
	// the running turn has done so far.
	Review  review.Review
	Problem error
	Edits   []Change
	// InRepository is set when there is a git repository to commit to.
	InRepository bool
	Split        bool

	colours highlight.Budget
}

// Turn is a turn that can be reviewed.
type Turn struct {
	ID      int
	Message string
	Files   int
}

// Change is one changed file.
type Change struct {
	checkpoint.Diff
	// Unified stands in for the content while the turn runs.
	Unified string
}

// TurnsOf returns the ended turns that changed files, the latest first, and what the
// file tools have changed since the last turn ended.
func TurnsOf(events []event.Event) (turns []Turn, edits []Change) {
	messages := map[int]string{}
	list := func(turn int, changes *event.Changes) {
		if turns = slices.DeleteFunc(turns, func(t Turn) bool { return t.ID == turn }); changes.Any() {
			turns = append(turns, Turn{turn, firstLine(messages[turn]), len(changes.Files) + changes.More})
		}
	}
	for _, e := range event.Shown(events) {
		switch p := e.Payload.(type) {
		case event.User:
			messages[e.Seq] = p.Text
		case event.TurnEnd:
			edits = nil
			list(p.Turn, p.Changes)
		case event.Amended:
			list(p.Turn, p.Changes)
		case event.ToolResult:
			if p.Failed || p.Detail == nil || p.Detail.Diff == "" {
				continue
			}
			at := slices.IndexFunc(edits, func(c Change) bool { return c.Path == p.Detail.Path })
			if at < 0 {
				at, edits = len(edits), append(edits, Change{})
			}
			c := &edits[at]
			c.Path, c.Unified = p.Detail.Path, c.Unified+p.Detail.Diff
			c.Added, c.Removed = c.Added+p.Detail.Added, c.Removed+p.Detail.Removed
			if p.Detail.Created {
				c.Status = "added"
			}
		}
	}
	slices.SortFunc(turns, func(a, b Turn) int { return b.ID - a.ID })
	return turns, edits
}

func firstLine(text string) string {
	const most = 80
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if letters := []rune(line); len(letters) > most {
		return string(letters[:most]) + "…"
	}
	return line
}

// Files returns the changes to show.
func (c *Changes) Files() []Change {
	files := slices.Clone(c.Edits)
	for _, d := range c.Review.Files {
		files = append(files, Change{Diff: d})
	}
	return files
}

func (c *Changes) running() bool { return len(c.Edits) > 0 }
func (c *Changes) busy() bool    { return c.State.Status != catalog.Idle }
func (c *Changes) ofTurn() bool  { return c.Query.Get("scope") == "" }

// about returns the pairs that name the scope and a file in it.
func (c *Changes) about(path string, more ...string) []string {
	turn := ""
	if c.Scope.Turn != 0 {
		turn = strconv.Itoa(c.Scope.Turn)
	}
	return append([]string{"scope", c.Query.Get("scope"), "turn", turn, "path", path}, more...)
}

// source returns the address of a file's diff, which changes whenever that does.
func (c *Changes) source(ctx context.Context, f Change, skip int) string {
	version := digest(f.Before, f.After, []byte(f.Unified), strconv.AppendBool(nil, c.Split))
	return c.url(ctx, "/panel/diff", c.about(f.Path, "v", version, "skip", strconv.Itoa(skip))...)
}

func (c *Changes) title(ctx context.Context) string {
	switch at := slices.IndexFunc(c.Turns, func(t Turn) bool { return t.ID == c.Scope.Turn }); {
	case c.running():
		return ui.T(ctx, "The running turn")
	case at >= 0:
		return cmp.Or(c.Turns[at].Message, ui.T(ctx, "A turn"))
	}
	return ui.T(ctx, "A turn")
}

// opened reports for each file whether it starts open.
func (c *Changes) opened(files []Change) []bool {
	open, count, lines := make([]bool, len(files)), 0, 0
	for i, f := range files {
		size := f.Added + f.Removed
		fits := count < openFiles && lines+size <= openLines && f.Status != "deleted" && !c.restored(f)
		if open[i] = fits || len(files) == 1 || f.Path == c.Query.Get("path"); open[i] {
			count, lines = count+1, lines+size
		}
	}
	return open
}

func (c *Changes) restored(f Change) bool { return slices.Contains(c.Review.Restored, f.Path) }

func totals(files []Change) (added, removed int) {
	for _, f := range files {
		added, removed = added+f.Added, removed+f.Removed
	}
	return added, removed
}

// lines returns the differing lines, or nil for a file that is not text.
func (f Change) lines() *diff.Diff {
	if f.Unified != "" {
		return diff.Parse(f.Path, f.Unified)
	}
	before, errBefore := textfile.Decode(f.Before)
	after, errAfter := textfile.Decode(f.After)
	if errBefore != nil || errAfter != nil {
		return nil
	}
	return diff.Compare(f.Path, before.Text, after.Text)
}

// unseen says what changed in a file whose lines did not.
func (f Change) unseen(ctx context.Context) string {
	switch {
	case f.BeforeMode.IsDir() || f.AfterMode.IsDir():
		return ui.T(ctx, "A folder.")
	case string(f.Before) != string(f.After):
		return ui.T(ctx, "Only the line ends or the encoding changed.")
	case len(f.After) == 0:
		return ui.T(ctx, "The file is empty.")
	}
	return ui.T(ctx, "The content is the same.")
}

// picture returns content as the address of an image, or "" if it is none.
func picture(content []byte) templ.SafeURL {
	if kind := http.DetectContentType(content); strings.HasPrefix(kind, "image/") {
		return inline(kind, content)
	}
	return ""
}

// inline is safe as the source of an img, where even SVG runs nothing.
func inline(mediaType string, content []byte) templ.SafeURL {
	return templ.SafeURL("data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(content))
}
