package endpoint

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"time"

	"reasonix/providers"
	"reasonix/providers/internal/sse"
)

// listed is a model with the names that servers give its window.
type listed struct {
	ID         string `json:"id"`
	OpenRouter int    `json:"context_length"`
	Groq       int    `json:"context_window"`
	VLLM       int    `json:"max_model_len"`
	Anthropic  int    `json:"max_input_tokens"`
	LlamaCpp   struct {
		Window int `json:"n_ctx"`
	} `json:"meta"`
}

// Models implements providers.Lister.
func (e *Endpoint) Models(ctx context.Context) ([]providers.Model, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, min(e.cfg.IdleTimeout, 20*time.Second), errSilent)
	defer cancel()
	if e.KeyRoute != "" {
		resp, err := e.send(ctx, outgoing{route: e.KeyRoute})
		if err != nil {
			return nil, err
		}
		resp.Body.Close()
	}
	resp, err := e.send(ctx, outgoing{route: "models", query: e.format.ListQuery})
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, sse.MaxEvent))
	if err != nil {
		return nil, e.broken(ctx, err)
	}
	var page struct {
		Data  []listed        `json:"data"`
		Error json.RawMessage `json:"error"`
	}
	if json.Unmarshal(body, &page) != nil && json.Unmarshal(body, &page.Data) != nil {
		return nil, e.notAnAPI()
	}
	if Present(page.Error) {
		return nil, e.reported(body)
	}
	models := make([]providers.Model, len(page.Data))
	for i, m := range page.Data {
		models[i] = providers.Model{ID: m.ID, Window: cmp.Or(m.OpenRouter, m.Groq, m.VLLM, m.Anthropic, m.LlamaCpp.Window)}
	}
	slices.SortFunc(models, func(a, b providers.Model) int { return cmp.Compare(a.ID, b.ID) })
	return models, nil
}

// Present reports whether a JSON field holds anything.
func Present(field json.RawMessage) bool {
	switch string(field) {
	case "", "null", `""`, "{}", "false":
		return false
	}
	return true
}
