// Package ruletext reads how a permission rule is written, for the settings that check it
// and the policy that gives it meaning.
package ruletext

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/width"

	"reasonix/agent/refusal"
	"reasonix/tools/toolname"
)

// Parts are those of a permission rule: Tool, Tool(specifier) or Tool=literal.
type Parts struct {
	Tool      string
	Specifier string
	// Literal is set when no character of Specifier is a wildcard.
	Literal bool
	// Typed is Specifier with the odd spaces and marks that it came with, which a file's
	// name may really have.
	Typed string
}

// anyTail is the ":*" that lets more follow, as people space it.
var anyTail = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` *: *\*+$`) })

// Parse splits a rule into its parts.
func Parse(text string) (Parts, error) {
	r, ok := split(Tidy(text))
	if !ok {
		return Parts{}, refusal.Invalid.Errorf("%q is not a rule; write Tool or Tool(specifier), as in Bash(go test:*)", text)
	}
	typed, _ := split(text)
	if r.Typed = typed.Specifier; r.Typed == "" || r.Typed == r.Specifier {
		r.Typed = ""
	}
	if !r.Literal {
		r.Specifier = anyTail().ReplaceAllString(r.Specifier, ":*")
	}
	return r, nil
}

func split(text string) (r Parts, ok bool) {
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
	return r, closed && r.Tool != "" && !strings.ContainsFunc(r.Tool, foreign)
}

// Tidy undoes what pasting from a page, a word processor or a Chinese keyboard does to text.
func Tidy(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Cf, r):
			return -1
		case unicode.Is(unicode.Zs, r):
			return ' '
		case r == '“' || r == '”':
			return '"'
		case r == '‘' || r == '’':
			return '\''
		case r == '‐' || r == '‑' || r == '−':
			return '-'
		}
		return r
	}, width.Fold.String(text))
}

// OnFiles reports whether the rule's specifier is a path.
func (r Parts) OnFiles() bool {
	switch name, _ := toolname.Resolve(r.Tool); name {
	case "read_file", "edit_file", "write_file", "ls", "glob", "grep", "lsp":
		return true
	}
	return false
}
