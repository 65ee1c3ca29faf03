// Package ruletext reads how a permission rule is written, for the settings that check it
// and the policy that gives it meaning.
package ruletext

import (
	"strings"
	"unicode"

	"reasonix/agent/refusal"
)

// Parts are those of a permission rule: Tool, Tool(specifier) or Tool=literal.
type Parts struct {
	Tool      string
	Specifier string
	// Literal is set when no character of Specifier is a wildcard.
	Literal bool
}

// Parse splits a rule into its parts.
func Parse(text string) (Parts, error) {
	r, closed := Parts{Tool: strings.TrimSpace(text)}, true
	if i := strings.IndexAny(r.Tool, "(="); i >= 0 {
		r = Parts{Tool: strings.TrimSpace(r.Tool[:i]), Specifier: r.Tool[i+1:], Literal: r.Tool[i] == '='}
		if !r.Literal {
			r.Specifier, closed = strings.CutSuffix(r.Specifier, ")")
		}
		r.Specifier = strings.TrimSpace(r.Specifier)
		closed = closed && r.Specifier != ""
	}
	foreign := func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("_-.*", c)
	}
	if !closed || r.Tool == "" || strings.ContainsFunc(r.Tool, foreign) {
		return Parts{}, refusal.Invalid.Errorf("%q is not a rule; write Tool or Tool(specifier), as in Bash(go test:*)", text)
	}
	return r, nil
}
