package document

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"reasonix/providers/phrase"
)

// OneLine folds every run of white space and control characters into one space,
// which makes text safe for a line of a list or a terminal.
func OneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// Clip shortens text to at most limit characters, ending in an ellipsis.
func Clip(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-1]) + "…"
}

// Stem returns a Markdown file's name without its ending, in any letter case.
func Stem(file string) (string, bool) {
	ext := filepath.Ext(file)
	return strings.TrimSuffix(file, ext), strings.EqualFold(ext, ".md")
}

// CheckName refuses a name that is not safe as a file's name on every system.
func CheckName(name string) error {
	foreign := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune("-_.", r)
	}
	if !filepath.IsLocal(name) || strings.Trim(name, ".-") != name || strings.ContainsFunc(name, foreign) ||
		utf8.RuneCountInString(name) > 64 || len(name) > 200 {
		return phrase.Errorf("%q cannot be a name; use up to 64 letters, digits and hyphens, as in release-notes", Clip(name, 80))
	}
	return nil
}

// Search returns the items whose text holds a word of the query, best first. A
// word counts for more in the title than in the rest.
func Search[Item any](items []Item, query string, text func(Item) (title, rest string)) []Item {
	type hit struct {
		item  Item
		score int
	}
	var hits []hit
	terms := searchTerms(query)
	for _, item := range items {
		title, rest := text(item)
		title, rest = strings.ToLower(title), strings.ToLower(rest)
		score := 0
		for _, term := range terms {
			if strings.Contains(title, term) {
				score += 3 * len(term)
			} else if strings.Contains(rest, term) {
				score += len(term)
			}
		}
		if score > 0 {
			hits = append(hits, hit{item, score})
		}
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Compare(b.score, a.score) })
	found := make([]Item, len(hits))
	for i, h := range hits {
		found[i] = h.item
	}
	return found
}

// searchTerms adds pairs of characters for Chinese, which has no spaces.
func searchTerms(query string) []string {
	words := strings.FieldsFunc(strings.ToLower(Clip(query, 500)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	terms := slices.Clone(words)
	for _, word := range words {
		runes := []rune(word)
		for i := 1; i < len(runes); i++ {
			if unicode.Is(unicode.Han, runes[i-1]) && unicode.Is(unicode.Han, runes[i]) {
				terms = append(terms, string(runes[i-1:i+1]))
			}
		}
	}
	return terms
}
