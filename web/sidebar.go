package web

import (
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"reasonix/agent/log/event"
	"reasonix/agent/log/search"
	"reasonix/providers/phrase"
	"reasonix/web/ui"
)

// Sidebar is the left column.
type Sidebar struct {
	// Workspace is the folder whose conversations are listed, among Workspaces.
	Workspace  string
	Workspaces []string
	List       List
	Attached   []AttachedServer
	Version    string
	CanLogOut  bool
	// Composing is set beside a composer, where the palette offers slash commands.
	Composing bool
}

// List is the part of the sidebar that changes.
type List struct {
	// Rows are those that matter most, newest first; More is set if it is not all.
	Rows []Row
	More bool
	// Current is the id of the open conversation.
	Current string
	// Query is what was searched for, and Archived is set for the archive.
	Query    string
	Archived bool
	// Indexed is how many conversations a search has covered.
	Indexed search.Progress
}

// Row is one conversation in the list.
type Row struct {
	ID               string
	Label            event.Label
	Updated          time.Time
	Running, Waiting bool
	Worktree         bool
	// Stalled is set if a restart broke off its turn.
	Stalled bool
	// Note is a second line: what a search matched, or another workspace's name.
	Note phrase.Phrase
	// Query is what a search for it was, and At the number of the event that matched.
	Query string
	At    int
}

func (r Row) address(ctx context.Context) string {
	if r.Query == "" {
		return ui.URL(ctx, "/s/", r.ID)
	}
	return ui.URL(ctx, "/s/", r.ID, "?at=", strconv.Itoa(r.At), "&q=", url.QueryEscape(r.Query))
}

type rowGroup struct {
	name string
	rows []Row
}

// groups files the rows under their headings, the most urgent first.
func (l List) groups(ctx context.Context, now time.Time) []rowGroup {
	switch {
	case len(l.Rows) == 0:
		return nil
	case l.Query != "":
		return []rowGroup{{ui.T(ctx, "Search results"), l.Rows}}
	case l.Archived:
		return []rowGroup{{ui.T(ctx, "Archived"), l.Rows}}
	}
	groups := []rowGroup{
		{name: ui.T(ctx, "Needs you")}, {name: ui.T(ctx, "Running")}, {name: ui.T(ctx, "Pinned")}, {name: ui.T(ctx, "Today")},
		{name: ui.T(ctx, "Yesterday")}, {name: ui.T(ctx, "Last 7 days")}, {name: ui.T(ctx, "Last 30 days")}, {name: ui.T(ctx, "Older")},
	}
	now = now.In(ui.ViewerOf(ctx).Zone)
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	for _, row := range l.Rows {
		within := func(days int) bool { return !row.Updated.Before(today.AddDate(0, 0, -days)) }
		i := slices.Index([]bool{row.Waiting, row.Running, row.Label.Pinned, within(0), within(1), within(7), within(30), true}, true)
		groups[i].rows = append(groups[i].rows, row)
	}
	return slices.DeleteFunc(groups, func(g rowGroup) bool { return len(g.rows) == 0 })
}

// Title is what a conversation is called, also before it has a name.
func Title(ctx context.Context, label event.Label) string {
	if label.Title == "" {
		return ui.T(ctx, "Untitled")
	}
	return strings.ReplaceAll(label.Title, " (fork)", " "+ui.T(ctx, "(fork)"))
}

// inWorkspace is the address of a screen for one workspace.
func inWorkspace(ctx context.Context, path, workspace string) string {
	return ui.URL(ctx, path, "?workspace=", url.QueryEscape(workspace))
}

func folderName(path string) string { return filepath.Base(path) }
