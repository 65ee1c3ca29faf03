package team

import (
	"regexp"
	"strings"
	"sync"
)

// vocabulary is a set of English and Chinese phrases, compiled on first use.
type vocabulary func() *regexp.Regexp

// terms matches the English alternatives as whole words. Chinese has no spaces,
// so its alternatives match anywhere.
func terms(english, chinese string) vocabulary {
	return pattern(`\b(?:` + english + `)\b|` + chinese)
}

func pattern(expression string) vocabulary {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

func (v vocabulary) in(text string) bool { return v().MatchString(text) }

func (v vocabulary) count(text string) int { return len(v().FindAllStringIndex(text, -1)) }

// quoted matches code blocks, block quotes, code spans and anything between
// quotation marks. A single quote counts only at the edge of a word, so that an
// apostrophe opens nothing.
var quoted = pattern("(?s)```.*?(?:```|$)|~~~.*?(?:~~~|$)|(?m:^[ \\t]*>[^\\n]*)|`[^`\\n]*`" +
	`|"[^"]*"|“[^”]*”|「[^」]*」|『[^』]*』|《[^》]*》|\B['‘](?:[^'’\n]|\b['’]\b)*['’]\B`)

// ownWords returns what a person says themselves, in lower case, without what they quote.
func ownWords(text string) string {
	return strings.ToLower(strings.ReplaceAll(quoted().ReplaceAllString(text, " _ "), "’", "'"))
}
