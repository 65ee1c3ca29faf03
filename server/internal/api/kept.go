package api

import (
	"net/http"

	"reasonix/agent/salvage"
	"reasonix/server/internal/reply"
)

func (a api) listKept(w http.ResponseWriter, _ *http.Request) error {
	entries, _ := a.host.Home.Kept.List()
	return reply.List(w, "kept", salvage.Summaries(entries...))
}

func (a api) showKept(w http.ResponseWriter, r *http.Request) error {
	shown, err := salvage.Show(r.Context(), a.host.Shared, r.PathValue("entry"))
	return reply.OK(w, shown.Detail(), err)
}

func (a api) restoreKept(w http.ResponseWriter, r *http.Request) error {
	done, err := salvage.Restore(r.Context(), a.host.Shared, r.PathValue("entry"))
	return reply.OK(w, done.Outcome(), err)
}

func (a api) eraseKept(w http.ResponseWriter, r *http.Request) error {
	return reply.Done(w, a.host.Home.Kept.Erase(r.Context(), r.PathValue("entry")))
}
