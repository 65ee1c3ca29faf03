package openai

import (
	"strings"

	"reasonix/providers"
	"reasonix/providers/internal/endpoint"
	"reasonix/providers/internal/wire"
)

// head is a request without its messages.
type head struct {
	Model         string         `json:"model"`
	Stream        bool           `json:"stream"`
	StreamOptions *streamOptions `json:"stream_options,omitempty"`
	Temperature   *float64       `json:"temperature,omitempty"`
	MaxTokens     int            `json:"max_tokens,omitempty"`
	MaxCompletion int            `json:"max_completion_tokens,omitempty"`
	Effort        string         `json:"reasoning_effort,omitempty"`
	Reasoning     *routedEffort  `json:"reasoning,omitempty"`
	Thinking      *typed         `json:"thinking,omitempty"`
	CacheKey      string         `json:"prompt_cache_key,omitempty"`
	CacheControl  *typed         `json:"cache_control,omitempty"`
	Tools         []tool         `json:"tools,omitempty"`
}

type streamOptions struct {
	IncludeUsage bool `json:"include_usage"`
}

type routedEffort struct {
	Effort string `json:"effort"`
}

type typed struct {
	Type string `json:"type"`
}

type tool struct {
	Type     string               `json:"type"`
	Function providers.ToolSchema `json:"function"`
}

func (p *provider) encode(req providers.Request, options *endpoint.Options) *wire.Body {
	body := wire.Open(p.head(req, options), "messages")
	if req.System != "" {
		body.Item(wire.JSON(message{Role: "system", Content: req.System}))
	}
	p.style(options).addHistory(body, req.Messages)
	return body.Close()
}

func (p *provider) head(req providers.Request, options *endpoint.Options) *head {
	h := &head{Model: p.cfg.Model, Stream: true}
	if p.vendor != mistral && options.Use("stream_options") {
		h.StreamOptions = &streamOptions{IncludeUsage: true}
	}
	if req.Temperature != nil && !wire.Reasons(h.Model) && options.Use("temperature") {
		h.Temperature = req.Temperature
	}
	if limit := p.Limit(req, options); limit > 0 {
		if p.vendor != openAI && options.Use("max_tokens") {
			h.MaxTokens = limit
		} else if options.Use("max_completion_tokens") {
			h.MaxCompletion = limit
		}
	}
	p.setEffort(h, req.Effort, options)
	if (p.vendor == openAI || p.vendor == openRouter) && req.CacheKey != "" && options.Use("prompt_cache_key") {
		h.CacheKey = wire.Identifier(req.CacheKey, 64)
	}
	// Claude caches only when asked to.
	if p.vendor == openRouter && strings.Contains(h.Model, "anthropic/") && options.Use("cache_control") {
		h.CacheControl = &typed{"ephemeral"}
	}
	for _, schema := range req.Tools {
		schema.Parameters = wire.Parameters(schema)
		h.Tools = append(h.Tools, tool{"function", schema})
	}
	return h
}
