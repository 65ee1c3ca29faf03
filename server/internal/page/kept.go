package page

import (
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"

	"reasonix/agent/kept"
	"reasonix/agent/salvage"
	"reasonix/server/internal/reply"
	view "reasonix/web/kept"
	"reasonix/web/ui"
)

func (p *Page) getKept(w http.ResponseWriter, r *http.Request) error {
	entries, problems := p.Host.Home.Kept.List()
	return p.screen(w, r, "/kept", ui.T(r.Context(), "Kept"), view.View{Titles: p.titles()}.List(entries, problems, max(number(r.FormValue("skip")), 0)))
}

func (p *Page) getKeptEntry(w http.ResponseWriter, r *http.Request) error {
	shown, err := salvage.Show(r.Context(), p.Host.Shared, chi.URLParam(r, "entry"))
	if err != nil {
		return err
	}
	return p.screen(w, r, "/kept", ui.T(r.Context(), "Kept"), view.View{Titles: p.titles()}.Entry(shown))
}

// getKeptNotice words the toast that kept.js asks for, which may be after a page has loaded.
func (p *Page) getKeptNotice(w http.ResponseWriter, r *http.Request) error {
	entry, err := p.Host.Home.Kept.Get(chi.URLParam(r, "entry"))
	switch {
	case err != nil:
		return done(w)
	case r.FormValue("restored") != "":
		return render(w, r, ui.Toast(ui.Say(r.Context(), salvage.Brought(entry))))
	}
	return render(w, r, view.Toast(entry))
}

func (p *Page) restoreKept(w http.ResponseWriter, r *http.Request) error {
	restored, err := salvage.Restore(r.Context(), p.Host.Shared, chi.URLParam(r, "entry"))
	if err != nil {
		return err
	}
	// What it replaced is listed, and a second Restore beside the first would only confuse.
	w.Header().Del(reply.KeptHeader)
	w.Header().Set("X-Reasonix-Restored", restored.ID)
	if restored.Kind == kept.Conversation {
		return redirect(w, r, "/s/"+restored.Conversation)
	}
	if !strings.Contains(r.Header.Get("HX-Current-URL"), ui.URL(r.Context(), "/s/")) {
		w.Header().Set("HX-Refresh", "true") // Only a conversation's screen follows by itself.
	}
	return done(w)
}

func (p *Page) confirmErase(w http.ResponseWriter, r *http.Request) error {
	entry, err := p.Host.Home.Kept.Get(chi.URLParam(r, "entry"))
	if err != nil {
		return err
	}
	ctx := r.Context()
	text := ui.T(ctx, "The copy from “%s” is removed from the disk, and can never be restored. Content that another entry holds too stays with that one.", ui.Say(ctx, entry.Why))
	return render(w, r, ui.Confirm(ui.T(ctx, "Erase it for good?"), text, ui.T(ctx, "Erase"), here(r)))
}

func (p *Page) eraseKept(w http.ResponseWriter, r *http.Request) error {
	if err := p.Host.Home.Kept.Erase(r.Context(), chi.URLParam(r, "entry")); err != nil {
		return err
	}
	return redirect(w, r, "/kept")
}

// confirmLoss asks whether to send a request again, and lose what cannot be kept.
func confirmLoss(w http.ResponseWriter, r *http.Request, refused *kept.UnkeptError) error {
	if !fromScript(r) {
		reply.Error(w, refused)
		return nil
	}
	query := r.URL.Query()
	query.Set("lose", refused.Token())
	return renderStatus(w, r, http.StatusUnprocessableEntity, view.Loss(refused.Lost, here(r)+"?"+query.Encode(), r.PostForm))
}
