package page

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"reasonix/agent/conversation"
	"reasonix/agent/review"
	"reasonix/web"
	"reasonix/web/ui"
)

func (p *Page) getAddFolder(w http.ResponseWriter, r *http.Request) error {
	beside, _ := filepath.Split(p.workspace(r))
	return render(w, r, web.AddFolder(beside, foldersLike(beside)))
}

func getFolders(w http.ResponseWriter, r *http.Request) error {
	return render(w, r, web.Suggestions(foldersLike(r.FormValue("dir"))))
}

// foldersLike completes the last name of a path. A path that is still being typed
// often leads nowhere, which is no failure.
func foldersLike(typed string) []string {
	const most = 50
	parent, start := filepath.Split(typed)
	entries, _ := os.ReadDir(parent)
	var folders []string
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() && strings.HasPrefix(name, start) && (start != "" || name[0] != '.') && len(folders) < most {
			folders = append(folders, parent+name)
		}
	}
	return folders
}

func (p *Page) postWorkspace(w http.ResponseWriter, r *http.Request) error {
	dir, err := p.Host.AddWorkspace(r.FormValue("dir"))
	if err != nil {
		return err
	}
	return redirect(w, r, "/?workspace="+url.QueryEscape(dir))
}

func getMerge(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	return render(w, r, web.Merge(here(r), c.State().Summary))
}

func postMerge(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	_, err := review.MergeWorktree(r.Context(), c, "")
	return renderOr(w, r, ui.Toast(ui.T(r.Context(), "Merged into the workspace.")), err)
}

func getDiscard(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	ctx := r.Context()
	text := ui.T(ctx, "The branch %s and all the work on it are removed for good. The conversation stays.", c.State().Worktree)
	return render(w, r, ui.Confirm(ui.T(ctx, "Discard the worktree?"), text, ui.T(ctx, "Discard"), here(r)))
}

func discardWorktree(r *http.Request, c *conversation.Conversation) error {
	return review.DiscardWorktree(r.Context(), c)
}
