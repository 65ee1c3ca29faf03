package api

import (
	"net/http"
	"time"

	"reasonix/agent/refusal"
	"reasonix/server/internal/reply"
)

func (a api) workspaces(w http.ResponseWriter, _ *http.Request) error {
	return reply.List(w, "workspaces", a.host.Workspaces())
}

// model leaves out the address, headers and key of a configured one.
type model struct {
	Ref    string `json:"model"`
	Kind   string `json:"kind"`
	Window int    `json:"contextWindow"`
	Vision bool   `json:"vision"`
}

func (a api) models(w http.ResponseWriter, r *http.Request) error {
	cfg, err := a.host.Workspace(r.URL.Query().Get("workspace")).Config()
	if err != nil {
		return err
	}
	var models []model
	for _, m := range cfg.Models() {
		models = append(models, model{m.Ref, m.Kind, m.ContextWindow, m.Vision})
	}
	return reply.List(w, "models", models)
}

func (a api) usage(w http.ResponseWriter, _ *http.Request) error {
	report, err := a.host.Ledger.Report(time.Now())
	return reply.OK(w, report, err)
}

func (a api) search(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query().Get("q")
	if query == "" {
		return refusal.Invalid.Errorf("give the words to look for as ?q=")
	}
	return reply.List(w, "hits", a.host.Catalog.Search(r.Context(), "", query, nil))
}
