package i18n

import (
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"unicode"
)

var verb = regexp.MustCompile(`%([-+# 0-9.]*)(?:\[(\d+)\])?([a-zA-Z%])`)

// valuesOf gives the verb that a format applies to each of its values.
func valuesOf(format string) map[int]string {
	verbs, next := map[int]string{}, 1
	for _, match := range verb.FindAllStringSubmatch(format, -1) {
		if match[3] == "%" {
			continue
		}
		if index, err := strconv.Atoi(match[2]); err == nil {
			next = index
		}
		verbs[next] = match[1] + match[3]
		next++
	}
	return verbs
}

func TestEveryKeyHasChineseAndEveryEntryIsUsed(t *testing.T) {
	used, unknown := readSource(t, os.DirFS("../..")).keys()
	for _, place := range unknown {
		t.Errorf("%s: the key is neither a literal nor a constant", place)
	}
	for _, key := range slices.Sorted(maps.Keys(used)) {
		hasWords := strings.ContainsFunc(verb.ReplaceAllString(key, ""), unicode.IsLetter)
		if _, ok := chinese()[key]; !ok && hasWords {
			t.Errorf("%s: no Chinese for %q", used[key], key)
		}
	}
	names, _ := fs.Glob(catalogues, "zh/*.json")
	for _, name := range names {
		for key, translated := range load(name) {
			switch {
			case used[key] == "":
				t.Errorf("%s: %q is translated but never said", name, key)
			case translated == "" || !maps.Equal(valuesOf(key), valuesOf(translated)):
				t.Errorf("%s: %q and %q take different values", name, key, translated)
			case translated != chinese()[key]:
				t.Errorf("%s: %q is %q here, and %q in another file", name, key, translated, chinese()[key])
			}
		}
	}
}

func TestKeysAreFoundHoweverTheyAreWritten(t *testing.T) {
	used, unknown := readSource(t, fstest.MapFS{
		"providers/phrase/p.go": {Data: []byte(`package phrase; func New(key string, values ...any) string`)},
		"agent/refusal/r.go":    {Data: []byte(`package refusal; type Kind string; const Far = "far"; func (Kind) Errorf(key string, values ...any) error`)},
		"a/a_windows.go": {Data: []byte(`package a
			import ("fmt"; "reasonix/agent/refusal"; words "reasonix/providers/phrase")
			const near = "near"
			func f(kind refusal.Kind, text string) {
				fmt.Errorf("plain", words.New("two " + "parts"), words.New(near), words.New(refusal.Far))
				kind.Errorf("kind: %w", words.New(text))
			}`)},
	}).keys()
	if got := slices.Sorted(maps.Keys(used)); !slices.Equal(got, []string{"far", "kind: %v", "near", "two parts"}) || len(unknown) != 1 {
		t.Errorf("found %q, and no key at %q", got, unknown)
	}
}
