package page

import (
	"net/http"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"

	"reasonix/agent/conversation"
	"reasonix/web/panel"
)

// shownOutput is how many bytes of a job's output the panel shows.
const shownOutput = 32 << 10

// panelTab is what the panel shows for ?tab=SLUG. Its view is in web/panel.
type panelTab struct {
	slug, label string
	serve       conversationHandler
}

func placeOf(r *http.Request, c *conversation.Conversation) panel.Place {
	query := r.URL.Query()
	refresh := query.Has("refresh")
	query.Del("refresh")
	place := panel.Place{Conversation: c.ID(), Query: query, Refresh: refresh}
	for _, tab := range panelTabs(r.Context()) {
		if tab.slug == "terminal" && !c.Console.Offered() {
			continue
		}
		place.AddTab(r.Context(), tab.slug, tab.label, tab.slug == tabOf(r).slug)
	}
	return place
}

func tabOf(r *http.Request) panelTab {
	tabs := panelTabs(r.Context())
	return tabs[max(0, slices.IndexFunc(tabs, func(tab panelTab) bool { return tab.slug == r.URL.Query().Get("tab") }))]
}

func getPanel(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	return tabOf(r).serve(w, r, c)
}

func getActivity(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	return render(w, r, panel.Activity{Place: placeOf(r, c), State: c.State(), Events: c.Events()}.View())
}

func getJobOutput(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	output, err := c.Jobs.Output(chi.URLParam(r, "job"))
	if len(output) > shownOutput {
		output = "…" + strings.ToValidUTF8(output[len(output)-shownOutput:], "")
	}
	return renderOr(w, r, panel.JobOutput(output), err)
}

func stopJob(r *http.Request, c *conversation.Conversation) error {
	return c.Jobs.Stop(chi.URLParam(r, "job"))
}
