package page

import (
	"context"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/a-h/templ"

	"reasonix/agent/log/catalog"
	"reasonix/agent/log/search"
	"reasonix/agent/slash"
	"reasonix/agent/workspace"
	"reasonix/providers/phrase"
	"reasonix/server/auth"
	"reasonix/web"
	"reasonix/web/assets"
)

// workspace is the folder that a request is about: the one it names if the host
// knows it, or else the one where the server started.
func (p *Page) workspace(r *http.Request) string {
	if dir := r.FormValue("workspace"); dir != "" && slices.Contains(p.Host.Workspaces(), dir) {
		return dir
	}
	return p.Host.Dir
}

// frame surrounds a screen about a workspace, on which the conversation current is
// open if there is one.
func (p *Page) frame(title, section, workspace, current string) web.Frame {
	return web.Frame{
		Title: title, Section: section, Live: url.Values{"assets": {assets.Version()}},
		Sidebar: web.Sidebar{
			Workspace: workspace, Workspaces: p.Host.Workspaces(), Version: p.Version, CanLogOut: p.Auth != auth.None,
			List: p.list(workspace, web.List{Current: current}, 1), Attached: listed(p.servers()...),
		},
	}
}

// screen answers with a whole page beside the sidebar, whose link to section is marked.
func (p *Page) screen(w http.ResponseWriter, r *http.Request, section, title string, body templ.Component) error {
	return render(w, r, web.Screen(p.frame(title, section, p.workspace(r), ""), body))
}

func (p *Page) getList(w http.ResponseWriter, r *http.Request) error {
	list := web.List{Current: r.FormValue("current"), Query: strings.TrimSpace(r.FormValue("q")), Archived: r.FormValue("archived") != ""}
	if list.Query != "" {
		list.Rows, list.Indexed = p.search(r.Context(), list.Query)
	} else {
		list = p.list(p.workspace(r), list, max(1, number(r.FormValue("pages"))))
	}
	return render(w, r, web.Conversations(list))
}

// rowsPerPage keeps the sidebar small however many conversations there are.
const rowsPerPage = 40

// list fills in a workspace's rows. What is at work is listed from every workspace,
// and neither that nor what is pinned or open is ever left for a later page.
func (p *Page) list(workspace string, list web.List, pages int) web.List {
	room := pages * rowsPerPage
	for _, s := range p.Host.Catalog.List() {
		// On its own page a failure is in plain sight.
		s.UnseenFailure = s.UnseenFailure && s.ID != list.Current
		atWork := (s.Status != catalog.Idle || s.NeedsPerson()) && !list.Archived
		filed := s.Workspace == workspace && s.Archived == list.Archived && (s.Messages > 0 || s.Shells || s.Title != "" || s.Problem != "" || s.ID == list.Current)
		switch {
		case atWork, filed && (s.Pinned || s.ID == list.Current):
		case !filed:
			continue
		case room <= 0:
			list.More = true
			continue
		}
		row := rowOf(s)
		if s.Workspace != workspace {
			row.Note = phrase.Verbatim(filepath.Base(s.Workspace))
		}
		list.Rows, room = append(list.Rows, row), room-1
	}
	return list
}

func rowOf(s catalog.Summary) web.Row {
	return web.Row{
		ID: s.ID, Label: s.Label, Updated: time.UnixMilli(s.Updated), Note: s.ProblemPhrase.Or(s.Problem),
		Running: s.Status == catalog.Running, Waiting: s.NeedsPerson(), Worktree: s.Worktree != "", Stalled: s.Stalled,
	}
}

func (p *Page) search(ctx context.Context, query string) (rows []web.Row, indexed search.Progress) {
	hits, indexed := p.Host.Catalog.SearchSoFar(ctx, query)
	for _, hit := range hits {
		row := rowOf(hit.Summary)
		if row.Query, row.At = query, hit.Seq; hit.Snippet != "" {
			row.Note = phrase.Verbatim(hit.Snippet)
		}
		rows = append(rows, row)
	}
	return rows, indexed
}

func (p *Page) getPalette(w http.ResponseWriter, r *http.Request) error {
	const mostRows = 6
	workspace, query := p.workspace(r), strings.TrimSpace(r.FormValue("q"))
	var commands []slash.Completion
	if r.FormValue("composer") == "true" {
		commands = p.completions(r, "/")
	}
	var rows []web.Row
	var indexed search.Progress
	if query == "" {
		rows = p.list(workspace, web.List{}, 1).Rows
	} else {
		rows, indexed = p.search(r.Context(), query)
	}
	return render(w, r, web.Offers(workspace, query, commands, rows[:min(len(rows), mostRows)], p.findFiles(r, query), indexed))
}

// opened is the workspace that a request is about.
func (p *Page) opened(r *http.Request) *workspace.Workspace { return p.Host.Workspace(p.workspace(r)) }

// titles has those of the conversations, by id.
func (p *Page) titles() map[string]string {
	titles := map[string]string{}
	for _, s := range p.Host.Catalog.List() {
		titles[s.ID] = s.Title
	}
	return titles
}
