package page

import (
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/providers/phrase"
	"reasonix/web/settings"
	"reasonix/web/ui"
)

// settingsBody makes what a settings screen shows beside the list of sections.
type settingsBody func(*Page, *http.Request) (templ.Component, error)

// settingsSection is one entry of that list.
type settingsSection struct {
	Slug, Icon, Label string
	Body              settingsBody
}

// settingsScreen serves a screen of a section. Whatever fails is shown inside the
// frame, so the other sections stay in reach.
func (p *Page) settingsScreen(slug string, body settingsBody) http.HandlerFunc {
	return p.handle(func(w http.ResponseWriter, r *http.Request) error {
		ctx, at := r.Context(), p.place(r)
		broken := p.brokenSettings(at.Workspace)
		view, err := body(p, r)
		if err != nil && broken.Equal(phrase.Of(err)) {
			view = templ.NopComponent
		} else if err != nil {
			view = settings.Failure(phrase.Of(err))
		}
		var links []settings.Link
		for _, section := range settingsSections(ctx) {
			link := settings.Link{Slug: section.Slug, Icon: section.Icon, Label: section.Label, Current: section.Slug == slug}
			if section.Slug == "trust" {
				waiting, _ := p.Host.Workspace(at.Workspace).Untrusted(p.Host.Catalog.Worktrees) // it fails only when broken says why
				link.Waiting = len(slices.DeleteFunc(waiting, workspace.Untrusted.Settled))
			}
			links = append(links, link)
		}
		return p.screen(w, r, "/settings", ui.T(ctx, "Settings"), settings.Frame(at, links, broken, view))
	})
}

// settingsChange serves a form of a section, and then goes back to the section.
func (p *Page) settingsChange(slug string, change func(*Page, *http.Request) error) http.HandlerFunc {
	return p.handle(func(w http.ResponseWriter, r *http.Request) error {
		if err := p.readSettingsForm(r); err != nil {
			return err
		}
		if err := change(p, r); err != nil {
			return err
		}
		if back := r.FormValue("back"); back != "" {
			return redirect(w, r, "/s/"+url.PathEscape(back))
		}
		return redirect(w, r, p.place(r).Path(slug))
	})
}

// readSettingsForm refuses a form about a workspace that is gone, for which
// p.workspace would give another one.
func (p *Page) readSettingsForm(r *http.Request) error {
	if err := readForm(r); err != nil {
		return err
	}
	if dir := r.FormValue("workspace"); dir != "" && dir != p.workspace(r) {
		return refusal.Invalid.Errorf("The workspace %s is no longer there, so nothing was changed.", dir)
	}
	return nil
}

func (p *Page) place(r *http.Request) settings.Place {
	home, _ := os.UserHomeDir() // without one, paths show in full
	return settings.Place{Workspace: p.workspace(r), UserHome: home}
}

func (p *Page) brokenSettings(workspace string) phrase.Phrase {
	_, err := p.Host.Workspace(workspace).Config()
	return phrase.Of(err)
}

func inProject(r *http.Request) bool { return r.FormValue("scope") == "project" }

// trimmed is a form's field without the space around it.
func trimmed(r *http.Request, name string) string { return strings.TrimSpace(r.FormValue(name)) }

// entries splits a field at commas and line ends.
func entries(r *http.Request, name string) []string {
	var list []string
	for entry := range strings.SplitSeq(strings.ReplaceAll(r.FormValue(name), ",", "\n"), "\n") {
		if entry = strings.TrimSpace(entry); entry != "" && !slices.Contains(list, entry) {
			list = append(list, entry)
		}
	}
	return list
}

// noLongerThere is the error for a link or form that names what has been removed.
func noLongerThere(r *http.Request) error {
	return refusal.NotFound.Errorf("%s is no longer in the settings.", r.FormValue("name"))
}

// checkSeen refuses a form that showed another version of what it changes.
func checkSeen(r *http.Request, version string) error {
	if seen := r.FormValue("seen"); seen != "" && seen != version {
		return refusal.Conflict.Errorf("Not saved: the file has been changed since you opened it. Open it in another tab, and make your change there.")
	}
	return nil
}
