package anthropic

import (
	"encoding/json"

	"reasonix/providers"
	"reasonix/providers/internal/endpoint"
	"reasonix/providers/internal/wire"
)

// head is a request without its messages.
type head struct {
	Model       string    `json:"model"`
	Stream      bool      `json:"stream"`
	MaxTokens   int       `json:"max_tokens"`
	Temperature *float64  `json:"temperature,omitempty"`
	Thinking    *thinking `json:"thinking,omitempty"`
	Output      struct {
		Effort string `json:"effort"`
	} `json:"output_config,omitzero"`
	Tools  []tool  `json:"tools,omitempty"`
	System []block `json:"system,omitempty"`
}

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"input_schema"`
}

func (p *provider) encode(req providers.Request, options *endpoint.Options) *wire.Body {
	h := &head{Model: p.cfg.Model, Stream: true, MaxTokens: p.maxTokens(req, options)}
	s := style{model: p.cfg.Model, vision: p.cfg.Vision, signed: options.Try("signature")}
	p.setThinking(h, req, options)
	thinks := h.Thinking != nil && h.Thinking.Type != "disabled"
	if req.Temperature != nil && !thinks && p.generation < noTemperature && options.Use("temperature") {
		h.Temperature = new(min(*req.Temperature, 1))
	}
	for _, schema := range req.Tools {
		h.Tools = append(h.Tools, tool{schema.Name, schema.Description, wire.Parameters(schema)})
	}
	caches := options.Use("cache_control")
	if !wire.Blank(req.System) {
		h.System = []block{{Type: "text", Text: req.System}}
		if caches { // covers the tools too, and is shared between conversations
			h.System[0].Cache = json.RawMessage(ephemeral)
		}
	}
	body := wire.Open(h, "messages")
	turns := s.turns(req.Messages)
	if caches {
		markBreakpoints(turns, req.Purpose == "")
	}
	for _, t := range turns {
		t.addTo(body)
	}
	return body.Close()
}

// markBreakpoints caches the whole request, and points to where the previous one
// ended: the server looks back only 20 blocks, which one step can outgrow.
// Caching the end of one that nothing continues would only add the surcharge.
func markBreakpoints(turns []turn, continued bool) {
	last := len(turns) - 1
	turns[last].breakpoint = continued
	if last >= 2 {
		turns[last-2].breakpoint = true
	}
}
