// Package i18n translates what Reasonix says to a person: the page's labels, and
// the phrases of errors and notices. English strings in the source are the keys;
// zh/ holds their Simplified Chinese, in one JSON file for each area.
package i18n

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"reasonix/providers/phrase"
)

// Language is a BCP 47 tag that the page can be shown in.
type Language string

// The languages.
const (
	English Language = "en"
	Chinese Language = "zh-CN"
)

// Match returns the first language of an Accept-Language list that the page
// speaks. Browsers write that list in order of preference.
func Match(accepted string) Language {
	for tag := range strings.SplitSeq(strings.ToLower(accepted), ",") {
		switch tag = strings.TrimSpace(tag); {
		case strings.HasPrefix(tag, "zh"):
			return Chinese
		case strings.HasPrefix(tag, "en"):
			return English
		}
	}
	return English
}

// Translate returns english in l, or unchanged if no catalogue has it.
func (l Language) Translate(english string) string {
	if l == Chinese {
		if translated, ok := chinese()[english]; ok {
			return translated
		}
	}
	return english
}

// T translates a string and fills in its values as fmt does. The string must be
// a literal, so that the test of the catalogues can find it.
func (l Language) T(english string, values ...any) string {
	if len(values) == 0 {
		return l.Translate(english)
	}
	return fmt.Sprintf(l.Translate(english), values...)
}

// N is T for a count: one is the whole English singular, and many has a %d.
// Chinese has no singular, so only many is translated.
func (l Language) N(n int, one, many string) string {
	if n == 1 && l == English {
		return one
	}
	return fmt.Sprintf(l.Translate(many), n)
}

// Say words a phrase in l.
func (l Language) Say(p phrase.Phrase) string { return p.In(l.Translate) }

//go:embed zh/*.json
var catalogues embed.FS

var chinese = sync.OnceValue(func() map[string]string {
	names, _ := fs.Glob(catalogues, "zh/*.json")
	return load(names...)
})

func load(names ...string) map[string]string {
	all := map[string]string{}
	for _, name := range names {
		content, _ := catalogues.ReadFile(name)
		if err := json.Unmarshal(content, &all); err != nil {
			panic("i18n: " + name + ": " + err.Error())
		}
	}
	return all
}
