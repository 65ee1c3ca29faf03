package search

import (
	"unicode"
	"unicode/utf8"
)

// term is a word in lower case, padded with zeros or cut. The fixed size keeps
// pointers, and so the garbage collector, out of the vocabulary.
type term [16]byte

// shape is how a term was cut from the text.
type shape int

const (
	word shape = iota
	// compound is a whole identifier. Its parts follow it.
	compound
	part
	// character and pair stand for words in scripts that have no spaces.
	character
	pair
)

// token is a term and the bytes of the text that it came from.
type token struct {
	term
	shape      shape
	start, end int
}

func termOf(text string) term {
	var t term
	folded := t[:0]
	for _, r := range text {
		if isPlain(r) && len(folded) < len(t) {
			folded = append(folded, byte(r))
			continue
		}
		if r >= '０' && r <= 'ｚ' {
			r -= '０' - '0'
		}
		if r = unicode.ToLower(r); len(folded)+utf8.RuneLen(r) > len(t) {
			return t
		}
		if r != '_' {
			folded = utf8.AppendRune(folded, r)
		}
	}
	// A plural finds its singular.
	if n := len(folded); n > 3 && t[n-1] == 's' && t[n-2] != 's' {
		t[n-1] = 0
	}
	return t
}

func (t *term) hasPrefix(prefix *term) bool {
	for i, b := range prefix {
		if b == 0 {
			break
		}
		if t[i] != b {
			return false
		}
	}
	return true
}

// isPlain is true of most characters, which need no table to be looked up.
func isPlain(r rune) bool { return 'a' <= r && r <= 'z' }

func unspaced(r rune) bool {
	return r >= '一' && r <= '鿿' || r >= 0x1100 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

func inWord(r rune) bool {
	return r == '_' || !unspaced(r) && (unicode.IsLetter(r) || unicode.IsDigit(r) || r >= 0x300 && unicode.IsMark(r))
}

// tokenise reports the tokens of text in the order of their ends, except that a
// compound comes before its parts.
func tokenise(text string, found func(token)) {
	emit := func(s shape, start, end int) { found(token{termOf(text[start:end]), s, start, end}) }
	wordStart, previous := -1, -1
	for i, r := range text {
		if isPlain(r) || inWord(r) {
			if previous = -1; wordStart < 0 && r != '_' {
				wordStart = i
			}
			continue
		}
		if wordStart >= 0 {
			splitWord(text[:i], wordStart, emit)
			wordStart = -1
		}
		if !unspaced(r) {
			previous = -1
			continue
		}
		end := i + utf8.RuneLen(r)
		if emit(character, i, end); previous >= 0 {
			emit(pair, previous, end)
		}
		previous = i
	}
	if wordStart >= 0 {
		splitWord(text, wordStart, emit)
	}
}

// maxParts tells an identifier from a hash or base64, whose parts are noise.
const maxParts = 8

// splitWord emits the word that ends text, and the parts of names such as
// parseHTTPHeader, max_steps and sha256.
func splitWord(text string, start int, emit func(s shape, start, end int)) {
	cuts := append(make([]int, 0, maxParts+1), start)
	var last, beforeLast rune
	lastAt := start
	for i, r := range text[start:] {
		switch at := start + i; {
		case isPlain(r) && isPlain(last), i == 0 || r == '_' || len(cuts) > maxParts:
		case last == '_', unicode.IsDigit(r) != unicode.IsDigit(last), unicode.IsUpper(r) && unicode.IsLower(last):
			cuts = append(cuts, at)
		case unicode.IsLower(r) && unicode.IsUpper(last) && unicode.IsUpper(beforeLast) && text[at:] != "s":
			cuts = append(cuts, lastAt)
		}
		beforeLast, last, lastAt = last, r, start+i
	}
	if len(cuts) == 1 || len(cuts) > maxParts {
		emit(word, start, len(text))
		return
	}
	emit(compound, start, len(text))
	cuts = append(cuts, len(text))
	for i := range len(cuts) - 1 {
		emit(part, cuts[i], cuts[i+1])
	}
}
