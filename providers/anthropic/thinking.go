package anthropic

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"reasonix/providers"
	"reasonix/providers/internal/endpoint"
	"reasonix/providers/internal/wire"
)

// generation is ten times a Claude model's version. Each constant is the first
// one with a trait.
type generation int

const (
	notClaude       generation = 0
	thinksOnBudget  generation = 37
	thinksAdaptive  generation = 46
	noTemperature   generation = 47
	thinksByDefault generation = 50
	bindsThinking   generation = 51
)

// generationOf reads names like claude-3-7-sonnet, claude-opus-4-20250514 and
// anthropic/claude-opus-5.5. One without a version is taken for a recent model.
func generationOf(model string) generation {
	_, name, isClaude := strings.Cut(strings.ToLower(model), "claude")
	if !isClaude {
		return notClaude
	}
	var digits []int
	for _, word := range strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("-.@:[", r) }) {
		if n, err := strconv.Atoi(word); err == nil && n < 10 {
			digits = append(digits, n)
		} else if digits != nil {
			break
		}
	}
	if digits == nil {
		return thinksByDefault
	}
	digits = append(digits, 0)
	return generation(10*digits[0] + digits[1])
}

type thinking struct {
	Type    string `json:"type"`
	Budget  int    `json:"budget_tokens,omitempty"`
	Display string `json:"display,omitempty"`
	Binding struct {
		OnMismatch string `json:"prefix_mismatch_behavior"`
	} `json:"block_binding,omitzero"`
}

// setThinking asks for an effort in the way that the model's generation takes.
func (p *provider) setThinking(h *head, req providers.Request, options *endpoint.Options) {
	g, effort := p.generation, req.Effort
	byDefault := g >= thinksByDefault
	takes := p.Efforts("none", "low", "medium", "high", "max")
	canStop := p.Known.Toggle || slices.Contains(takes, "none")
	switch {
	case effort == "off" && (byDefault || g == notClaude) && canStop && options.Use("disabled"):
		h.Thinking = &thinking{Type: "disabled"}
	case (effort == "off" || effort == "") && !byDefault:
	case g >= thinksAdaptive && options.Use("adaptive"):
		h.Thinking = g.adaptive(options)
		h.setEffort(strings.Replace(effort, "off", "low", 1), takes, options)
	case g == notClaude:
		p.setBudget(h, effort, options)
		h.setEffort(effort, takes, options)
	case g >= thinksOnBudget && !p.inUnsignedTurn(req.Messages):
		p.setBudget(h, effort, options)
	}
}

func (g generation) adaptive(options *endpoint.Options) *thinking {
	t := &thinking{Type: "adaptive"}
	if g > thinksAdaptive && options.Use("display") {
		t.Display = "summarized"
	}
	// These models tie thinking to all that came before it, and would refuse a
	// compacted conversation unless told to drop the thinking instead.
	if g >= bindsThinking && options.Use("block_binding") && options.Use("beta") {
		t.Binding.OnMismatch = "drop_block"
		options.Header = http.Header{"Anthropic-Beta": {"thinking-binding-controls-2026-08-01"}}
	}
	return t
}

func (h *head) setEffort(effort string, takes []string, options *endpoint.Options) {
	if word := options.Effort(effort, takes, "effort"); word != "" && options.Use("output_config") {
		h.Output.Effort = word
	}
}

// setBudget leaves a quarter of the reply for the answer. Another budget would miss
// the cache, so it does not follow a limit that shrinks as the prompt grows.
func (p *provider) setBudget(h *head, effort string, options *endpoint.Options) {
	const leastBudget = 1024
	most := min(h.MaxTokens, cmp.Or(p.cfg.MaxTokens, usualLimit)) * 3 / 4
	budgets := map[string]int{"low": 2048, "medium": 8192, "high": 16384, "max": most}
	if budget := min(budgets[effort], most); budget >= leastBudget && options.Try("thinking") {
		h.Thinking = &thinking{Type: "enabled", Budget: budget}
	}
}

// inUnsignedTurn reports whether the history ends among tool calls that began
// without this model's thinking. On a budget, it cannot start in mid-turn.
func (p *provider) inUnsignedTurn(history []*providers.Message) bool {
	var first *providers.Message
	for _, m := range slices.Backward(history) {
		if m.Role != providers.RoleAssistant {
			continue
		}
		if len(m.ToolCalls) == 0 {
			break
		}
		first = m
	}
	return first != nil && !wire.Own(first, kind, p.cfg.Model, new(wire.Layout))
}

// usualLimit is allowed to the reply of an unknown model.
const usualLimit = 32_000

// maxTokens is a reply's limit, which this API requires.
func (p *provider) maxTokens(req providers.Request, options *endpoint.Options) int {
	limit := p.Limit(req, options)
	if limit == 0 && options.Use("max_tokens") {
		return usualLimit
	}
	return cmp.Or(limit, 8192)
}
