package config

import (
	"slices"
	"strings"
	"unicode"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/npm"
)

// presetNames lists the permission presets, narrowest first.
var presetNames = []string{"read-only", "workspace-write", "danger-full-access"}

// PresetName returns the canonical name of a permission preset, or of its npm.Preset.
func PresetName(name string) (canonical string, ok bool) {
	canonical = npm.Preset(strings.ToLower(strings.TrimSpace(name)))
	return canonical, slices.Contains(presetNames, canonical)
}

// Rule is the parts of a permission rule: Tool, Tool(specifier) or Tool=literal.
type Rule struct {
	Tool      string
	Specifier string
	// Literal is set when no character of Specifier is a wildcard.
	Literal bool
}

// ParseRule splits a rule into its parts. Package permission gives them meaning.
func ParseRule(text string) (Rule, error) {
	r, closed := Rule{Tool: strings.TrimSpace(text)}, true
	if i := strings.IndexAny(r.Tool, "(="); i >= 0 {
		r = Rule{Tool: strings.TrimSpace(r.Tool[:i]), Specifier: r.Tool[i+1:], Literal: r.Tool[i] == '='}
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
		return Rule{}, refusal.Invalid.Errorf("%q is not a rule; write Tool or Tool(specifier), as in Bash(go test:*)", text)
	}
	return r, nil
}
