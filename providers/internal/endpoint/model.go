package endpoint

import (
	"slices"

	"reasonix/providers"
	"reasonix/providers/catalogue"
)

const (
	// hostedLimit bounds a reply where the model's own limit says little. Another host
	// may allow less than the maker, a router holds credit back for the whole limit,
	// and a limit as large as the window is only a way to say that there is none.
	hostedLimit = 65_536
	// leastLimit is what a reply is allowed however full the window looks.
	leastLimit = 32_000
)

// Limit is the most tokens to allow a reply, or zero to leave that to the server.
// The configured limit stands as it is. The model's own shrinks to the room that
// the prompt leaves, since servers refuse a request whose two parts could not both fit.
func (e *Endpoint) Limit(req providers.Request, o *Options) int {
	m := e.Known
	if e.cfg.MaxTokens > 0 || m.Output == 0 || !o.Use(knownLimit) {
		return e.cfg.MaxTokens
	}
	limit := m.Output
	if m.Guessed || m.Vendor == catalogue.OpenRouter || 2*limit > m.Window {
		limit = min(limit, hostedLimit)
	}
	return min(limit, max(leastLimit, m.Window-req.Tokens-req.Tokens/20))
}

// Efforts lists the words for an effort that the model takes, or usual if it is unknown.
func (e *Endpoint) Efforts(usual ...string) []string {
	if e.Known.ID == "" {
		return usual
	}
	return e.Known.Efforts
}

// Effort returns the word of those that a model takes which is nearest to one of
// providers.Efforts, and rather stronger than weaker, or "" to send none in field.
func (o *Options) Effort(effort string, takes []string, field string) string {
	if effort == "" {
		return ""
	}
	at := max(0, slices.Index(catalogue.Scale, effort))
	weaker := slices.Clone(catalogue.Scale[:at])
	slices.Reverse(weaker)
	for _, word := range slices.Concat(catalogue.Scale[at:], weaker) {
		// Every server knows the middle of the scale; a refusal may name its ends.
		everywhere := word == "low" || word == "medium" || word == "high"
		if slices.Contains(takes, word) && (everywhere || o.Use(word)) && o.Use(field) {
			return word
		}
	}
	return ""
}
