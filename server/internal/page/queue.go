package page

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"reasonix/agent/conversation"
	"reasonix/agent/refusal"
	"reasonix/web"
)

func getQueued(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	return renderQueued(w, r, c.State().Queue)
}

func renderQueued(w http.ResponseWriter, r *http.Request, queue []conversation.Queued) error {
	for _, queued := range queue {
		if queued.ID == chi.URLParam(r, "message") {
			return render(w, r, web.EditQueued(here(r), queued.Text))
		}
	}
	return refusal.Invalid.Errorf("That message has already been sent.")
}

func sendQueued(_ *http.Request, c *conversation.Conversation) error { return c.SendQueued() }

func editQueued(r *http.Request, c *conversation.Conversation) error {
	return c.EditQueued(r.Context(), chi.URLParam(r, "message"), typed(r))
}

func withdraw(r *http.Request, c *conversation.Conversation) error {
	return c.Withdraw(chi.URLParam(r, "message"))
}
