package endpoint

import (
	"net/http"
	"slices"
	"strings"
)

// Options tracks the parts of a request that a model can do without. No table
// can know which of them each server and model rejects, so a request whose
// refusal names one is sent again without it, and the endpoint remembers.
type Options struct {
	// Header is sent with the request, for options that need one.
	Header http.Header

	refused []string
	used    []string
	passing []string // those that a refusal rules out for this request only
}

// The options that are liberties with a history's shape, and no field.
const (
	// BareReplies are assistant messages without reasoning.
	BareReplies = "bare_replies"
	// UserRuns are user messages that follow one another or a tool result.
	UserRuns = "user_runs"
)

// knownLimit is the option of sending the catalogue's limit on a reply.
const knownLimit = "known_limit"

var limitWords = []string{"max_tokens", "max_completion_tokens", "max_output_tokens", "maxoutputtokens", "max_new_tokens", "max tokens", "output tokens"}

var alternationWords = []string{"must alternate", "should alternate", "successive user", "role 'user' after role 'tool'"}

// Use reports whether to send an option. Its name is the word by which a
// refusal would point to it: a field's name, or an unusual value.
func (o *Options) Use(name string) bool {
	if slices.Contains(o.refused, name) {
		return false
	}
	o.used = append(o.used, name)
	return true
}

// Try is Use for a part of one conversation, such as its signed reasoning. That
// it was refused says nothing about other requests, so it is not remembered.
func (o *Options) Try(name string) bool {
	o.passing = append(o.passing, name)
	return o.Use(name)
}

// lasting lists the refusals to remember.
func (o *Options) lasting() []string {
	return slices.DeleteFunc(slices.Clone(o.refused), func(name string) bool { return slices.Contains(o.passing, name) })
}

// without returns the options for another try, or nil if the refusal names none
// that was used.
func (o *Options) without(refusal string) *Options {
	refusal = strings.ToLower(refusal)
	switch {
	case slices.Contains(o.used, knownLimit) && mentions(refusal, limitWords...):
		refusal = knownLimit
	case mentions(refusal, "passed back", "is missing") && mentions(refusal, "reasoning_content", "reasoning content"):
		refusal = BareReplies
	case mentions(refusal, alternationWords...):
		refusal = UserRuns
	}
	// Ollama names the feature and not the field.
	refusal = strings.ReplaceAll(refusal, "support thinking", "reasoning_effort thinking")
	words := strings.FieldsFunc(refusal, func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') })
	for _, name := range o.used {
		if slices.Contains(words, name) {
			return &Options{refused: append(slices.Clip(o.refused), name)}
		}
	}
	return nil
}
