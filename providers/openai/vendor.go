package openai

import (
	"strings"

	"reasonix/providers/internal/endpoint"
	"reasonix/providers/internal/wire"
)

// vendor is a dialect of chat completions. Only differences that a refusal
// cannot teach are listed; endpoint.Options learns the rest.
type vendor int

const (
	generic vendor = iota
	deepSeek
	openAI
	openRouter
	mistral
	gemini
)

func vendorOf(e *endpoint.Endpoint, model string) vendor {
	switch {
	case e.At("openrouter.ai"):
		return openRouter
	case e.At("openai.com"), e.At("openai.azure.com"):
		return openAI
	case e.At("mistral.ai"):
		return mistral
	case e.At("googleapis.com"):
		return gemini
	// A gateway passes DeepSeek's model names on; Ollama's have a tag.
	case e.At("deepseek.com"), strings.HasPrefix(model, "deepseek-") && !strings.Contains(model, ":"):
		return deepSeek
	}
	return generic
}

// callID fits an id, perhaps another vendor's, to this one's rules. Elsewhere
// it stays whole, because some models and gateways keep meaning in it.
func (v vendor) callID(id string) string {
	switch {
	case v == openAI:
		return wire.Identifier(id, 40)
	case v == mistral && (len(id) != 9 || strings.ContainsAny(id, "_-.:")):
		return wire.Digest(id, 9)
	}
	return id
}

// setEffort asks for one of providers.Efforts.
func (p *provider) setEffort(h *head, effort string, options *endpoint.Options) {
	takes := p.Efforts("none", "low", "medium", "high")
	switch {
	case p.vendor == deepSeek:
		takes = p.Efforts("low", "high", "max")
	case p.vendor == openRouter || wire.Reasons(h.Model):
		takes = p.Efforts("none", "low", "medium", "high", "xhigh")
	}
	switch {
	case effort == "off" && (p.vendor == deepSeek || p.Known.Toggle):
		if options.Use("thinking") {
			h.Thinking = &typed{"disabled"}
		}
	case p.vendor == openRouter:
		if word := options.Effort(effort, takes, "effort"); word != "" {
			h.Reasoning = &routedEffort{word}
		}
	default:
		h.Effort = options.Effort(effort, takes, "reasoning_effort")
	}
}
