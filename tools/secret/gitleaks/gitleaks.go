// Package gitleaks finds tokens by the rule set of the gitleaks project, which is
// embedded as it was published. The set is read on first use, and a rule is compiled
// when one of its keywords first shows.
package gitleaks

import (
	_ "embed"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
)

//go:embed gitleaks-8.30.1/gitleaks.toml
var source string

// unused are the rules that read whole files rather than lines. The generic one also
// takes ordinary code for a secret. The caller has its own for both.
var unused = []string{"generic-api-key", "private-key"}

// byName is how a rule starts that knows a token by the name to which it is assigned.
const byName = `[\w.-]{0,50}?`

// Match is a token in a text.
type Match struct {
	Start, End int
	// Rule is the id of the rule, such as github-pat.
	Rule string
	// ByName says that the token has no mark of its own, and was known by what precedes it.
	ByName bool
}

type allowlist struct {
	Regexes, Stopwords []string
	RegexTarget        string

	patterns func() []*regexp.Regexp
}

type rule struct {
	ID, Regex, Path string
	Entropy         float64
	SecretGroup     int
	Keywords        []string
	Allowlists      []*allowlist

	pattern func() *regexp.Regexp
	byName  bool
}

type keyword struct {
	text string
	rule *rule
}

// keywords are filed by their first two bytes.
type keywords map[[2]byte][]keyword

var load = sync.OnceValue(func() keywords {
	var set struct {
		Allowlist *allowlist
		Rules     []*rule
	}
	if _, err := toml.Decode(source, &set); err != nil {
		panic(err)
	}
	index := keywords{}
	for _, r := range set.Rules {
		if r.Path != "" || slices.Contains(unused, r.ID) {
			continue
		}
		r.byName = strings.Contains(r.Regex, byName) || strings.HasPrefix(r.ID, "curl-")
		// That start matches nothing just as well, and is most of the cost.
		r.pattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(strings.ReplaceAll(r.Regex, byName, "")) })
		r.Allowlists = append(r.Allowlists, set.Allowlist)
		for _, list := range r.Allowlists {
			list.patterns = sync.OnceValue(list.compile)
		}
		for _, word := range r.Keywords {
			word = strings.ToLower(word)
			start := [2]byte{word[0], word[1]}
			index[start] = append(index[start], keyword{word, r})
		}
	}
	return index
})

func (a *allowlist) compile() (patterns []*regexp.Regexp) {
	for _, expression := range a.Regexes {
		patterns = append(patterns, regexp.MustCompile(expression))
	}
	return patterns
}

// Find returns the tokens in a short text. The rules that go by name are tried only if asked for.
func Find(text string, named bool) (matches []Match) {
	index, lower := load(), strings.ToLower(text)
	var tried []*rule
	for i := 0; i+1 < len(lower); i++ {
		for _, k := range index[[2]byte{lower[i], lower[i+1]}] {
			if strings.HasPrefix(lower[i:], k.text) && (named || !k.rule.byName) && !slices.Contains(tried, k.rule) {
				tried = append(tried, k.rule)
				matches = append(matches, k.rule.find(text)...)
			}
		}
	}
	return matches
}

func (r *rule) find(text string) (matches []Match) {
	for _, groups := range r.pattern().FindAllStringSubmatchIndex(text, -1) {
		start, end := r.secret(groups)
		if token := text[start:end]; entropy(token) > r.Entropy && !r.allows(token, text[groups[0]:groups[1]]) {
			matches = append(matches, Match{start, end, r.ID, r.byName})
		}
	}
	return matches
}

// secret picks the token from a match. Some rules have a group around a mere part of it.
func (r *rule) secret(groups []int) (start, end int) {
	for i := 2 * max(r.SecretGroup, 1); i < len(groups); i += 2 {
		if size := groups[i+1] - groups[i]; size > 0 && (r.byName || 2*size > groups[1]-groups[0]) {
			return groups[i], groups[i+1]
		}
	}
	return groups[0], groups[1]
}

func (r *rule) allows(token, match string) bool {
	return slices.ContainsFunc(r.Allowlists, func(a *allowlist) bool {
		target := token
		if a.RegexTarget != "" {
			target = match
		}
		return slices.ContainsFunc(a.patterns(), func(p *regexp.Regexp) bool { return p.MatchString(target) }) ||
			slices.ContainsFunc(a.Stopwords, func(word string) bool { return strings.Contains(strings.ToLower(token), word) })
	})
}

// entropy is Shannon's, in bits a byte.
func entropy(text string) (bits float64) {
	var counts [256]int
	for i := range len(text) {
		counts[text[i]]++
	}
	for _, count := range counts {
		if share := float64(count) / float64(len(text)); count > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
