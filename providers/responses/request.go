package responses

import (
	"fmt"

	"reasonix/providers"
	"reasonix/providers/internal/endpoint"
	"reasonix/providers/internal/wire"
)

// head is a request without its input.
type head struct {
	Model       string   `json:"model"`
	Stream      bool     `json:"stream"`
	Store       bool     `json:"store"`
	Include     []string `json:"include,omitempty"`
	Temperature *float64 `json:"temperature,omitempty"`
	MaxTokens   int      `json:"max_output_tokens,omitempty"`
	Reasoning   struct {
		Effort  string `json:"effort,omitempty"`
		Summary string `json:"summary,omitempty"`
	} `json:"reasoning,omitzero"`
	CacheKey     string `json:"prompt_cache_key,omitempty"`
	Tools        []tool `json:"tools,omitempty"`
	Instructions string `json:"instructions,omitempty"`
}

type tool struct {
	Type string `json:"type"`
	providers.ToolSchema
	// Strict is on unless it is sent, and would make every argument required.
	Strict bool `json:"strict"`
}

func (p *provider) encode(req providers.Request, options *endpoint.Options) *wire.Body {
	// Reasoning that was encrypted for another account fails with this code.
	s := style{model: p.cfg.Model, vision: p.cfg.Vision, reasoning: options.Try("invalid_encrypted_content")}
	body := wire.Open(p.head(req, options), "input")
	key, encode := fmt.Sprint(kind, s), s.encode
	for _, m := range req.Messages {
		body.Item(m.Wire(key, encode))
	}
	return body.Close()
}

func (p *provider) head(req providers.Request, options *endpoint.Options) *head {
	h := &head{Model: p.cfg.Model, Stream: true, Instructions: req.System}
	if options.Use("include") {
		h.Include = []string{"reasoning.encrypted_content"}
	}
	takes := p.Efforts("none", "low", "medium", "high", "xhigh")
	if p.Known.Toggle {
		// This format has no field of its own to turn reasoning off.
		takes = append([]string{"none"}, takes...)
	}
	h.Reasoning.Effort = options.Effort(req.Effort, takes, "effort")
	if reasons := wire.Reasons(h.Model); reasons && req.Effort != "off" && options.Use("summary") {
		h.Reasoning.Summary = "auto"
	} else if !reasons && req.Temperature != nil && options.Use("temperature") {
		h.Temperature = req.Temperature
	}
	if limit := p.Limit(req, options); limit > 0 && options.Use("max_output_tokens") {
		h.MaxTokens = limit
	}
	if req.CacheKey != "" && options.Use("prompt_cache_key") {
		h.CacheKey = wire.Identifier(req.CacheKey, maxID)
	}
	for _, schema := range req.Tools {
		schema.Parameters = wire.Parameters(schema)
		h.Tools = append(h.Tools, tool{Type: "function", ToolSchema: schema})
	}
	return h
}
