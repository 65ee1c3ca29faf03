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
	return render(w, r, web.Merge(here(r), c.State().Summary, review.Sharing(c.Catalog, c.Log.Header)))
}

func postMerge(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	_, err := review.MergeWorktree(r.Context(), c, "")
	return renderOr(w, r, ui.Toast(ui.T(r.Context(), "Merged into the workspace.")), err)
}

// postDiscard asks first only where that moves other conversations too.
func postDiscard(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	if sharing := review.Sharing(c.Catalog, c.Log.Header); len(sharing) > 0 && fromScript(r) && r.FormValue("all") == "" {
		return render(w, r, web.Discard(here(r)+"?all=1", sharing))
	}
	if err := review.DiscardWorktree(r.Context(), c); err != nil {
		return err
	}
	return done(w)
}
