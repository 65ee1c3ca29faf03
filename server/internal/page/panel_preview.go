package page

import (
	"net/http"
	"net/url"
	"strconv"

	"reasonix/agent/conversation"
	"reasonix/server/preview"
	"reasonix/web/panel"
)

func getPreviews(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	view := panel.Previews{Place: placeOf(r, c), Ports: c.Jobs.Network().Served(), Host: (&url.URL{Host: r.Host}).Hostname()}
	if port, err := strconv.ParseUint(r.FormValue("port"), 10, 16); err == nil {
		view.Shown = uint16(port)
	} else if len(view.Ports) > 0 {
		view.Shown = view.Ports[0]
		view.Query.Set("port", strconv.Itoa(int(view.Shown)))
	}
	if preview.Available(r.Context()) {
		view.Link = preview.Link(r.Context(), c.ID(), view.Shown)
	}
	return render(w, r, view.View())
}
