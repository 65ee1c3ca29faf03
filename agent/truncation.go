package agent

import (
	"slices"
	"strings"
	"unicode"

	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/providers/phrase"
)

// Ollama, and some gateways, cut a long prompt and answer as if it were whole. Only
// their count gives it away. Tokenizers differ, so it is held against the fewest
// tokens that any would make of the text.
const (
	mostBytesPerToken = 6
	// leastCut is the smallest count that a server cuts a prompt to, and leastGrowth the
	// fewest new tokens that must show in a count.
	leastCut, leastGrowth = 1000, 200
)

// noticeTruncation tells people, once a turn, that the model did not get its whole prompt.
func (a *Agent) noticeTruncation(model Model, usage *providers.Usage) error {
	// A count that is all hits may be one that leaves the hits out.
	if a.truncated || usage.Prompt < leastCut || usage.CacheHit >= usage.Prompt || !a.history.undercounted(model, usage.Prompt) {
		return nil
	}
	a.truncated = true
	return a.log.Append(event.NewNotice(event.Warning, "truncated", phrase.New(
		"%s counted only %d tokens of a prompt of about %d. Its server seems to cut the prompt to a small context window without saying so, and the model then loses its instructions and the task. Give it a larger window (for Ollama, start it with OLLAMA_CONTEXT_LENGTH=32768 or more), and set context_window to the same.",
		model.Ref, usage.Prompt, max(a.history.tokens(), int(float64(a.history.prefixBytes()+a.history.size)*defaultTokensPerByte)))))
}

// undercounted reports whether a count is too small for the prompt, or has not grown with it.
func (h *History) undercounted(model Model, counted int) bool {
	if counted*mostBytesPerToken < h.prefixBytes()+h.size {
		least := fewestTokens(h.system) + fewestIn(h.entries)
		for _, tool := range h.tools {
			least += fewestTokens(tool.Description) + fewestTokens(string(tool.Parameters))
		}
		if counted < least {
			return true
		}
	}
	last, first := h.cache.last, slices.IndexFunc(h.entries, h.isFresh)
	if last == nil || last.Model != model.Ref || last.Effort != model.Effort || last.Estimated || h.cache.broken != "" || first < 0 {
		return false
	}
	// Many servers drop the earlier reasoning when the user speaks, so the count may fall.
	fresh := h.entries[first:]
	if slices.ContainsFunc(fresh, func(e entry) bool { return e.message.Role == providers.RoleUser }) &&
		slices.ContainsFunc(h.entries, func(e entry) bool { return e.message.Reasoning != "" || e.message.Opaque != nil }) {
		return false
	}
	grown := fewestIn(fresh)
	return grown >= leastGrowth && counted-last.Usage.Prompt < grown/2
}

func fewestIn(entries []entry) (tokens int) {
	for _, e := range entries {
		tokens += fewestTokens(e.message.Content)
		for _, call := range e.message.ToolCalls {
			tokens += fewestTokens(call.Arguments)
		}
	}
	return tokens
}

// fewestTokens takes a token for a word, or for three Chinese characters.
func fewestTokens(text string) int {
	words, han := 0, 0
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		words++
		for _, r := range word {
			if r > unicode.MaxLatin1 && unicode.Is(unicode.Han, r) {
				han++
			}
		}
	}
	return min(max(words, han/3), len(text)/mostBytesPerToken)
}
