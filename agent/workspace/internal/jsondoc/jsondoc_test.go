package jsondoc

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSetKeepsTheLayout(t *testing.T) {
	const file = "// Shared.\n{\n  \"a\": [\n    \"x\", // why x\n  ],\n  // About b.\n  \"b\": {\"K\": \"v\" /* the key */} // last\n}\n"
	for _, c := range []struct {
		key      string
		value    any
		from, to string
	}{
		{"c", 1, "} // last\n", "}, // last\n  \"c\": 1\n"},
		{"a", 2, "\"a\": [\n    \"x\", // why x\n  ]", "// why x\n  \"a\": 2"},
		{"a", nil, "  \"a\": [\n    \"x\", // why x\n  ],\n", ""},
		{"b", map[string]string{"K": "w"}, `"v"`, `"w"`},
	} {
		if got, err := Set(file, []string{c.key}, c.value); err != nil || got != strings.Replace(file, c.from, c.to, 1) {
			t.Errorf("%s = %v gave %v:\n%s", c.key, c.value, err, got)
		}
	}
}

func TestEditsKeepEveryCommentAndEveryOtherValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		comments, want := 0, map[string]int{}
		gap := func() string {
			form := rapid.SampledFrom([]string{"", " ", "\n  ", "\r\n", `/* #%d, "} */`, "// #%d, {\n"}).Draw(t, "gap")
			if !strings.Contains(form, "#") {
				return form
			}
			comments++
			return fmt.Sprintf(form, comments)
		}
		text, keys := gap()+"{"+gap(), []string{"a", "b", "c"}
		size := rapid.IntRange(0, len(keys)).Draw(t, "size")
		for i, key := range keys[:size] {
			want[key], text = i, text+fmt.Sprintf("%q: %d", key, i)+gap()
			if i < size-1 || rapid.Bool().Draw(t, "trailing comma") {
				text += "," + gap()
			}
		}
		text += "}" + gap()
		for range 4 {
			var value any
			key := rapid.SampledFrom(keys).Draw(t, "key")
			if delete(want, key); rapid.Bool().Draw(t, "set") {
				value, want[key] = 9, 9
			}
			next, err := Set(text, []string{key}, value)
			got := map[string]int{}
			if err = errors.Join(err, Unmarshal(next, &got)); err != nil || !reflect.DeepEqual(got, want) || strings.Count(next, "#") != comments {
				t.Fatalf("%s = %v made %q of %q: %v", key, value, next, text, err)
			}
			text = next
		}
	})
}

func TestErrorsNameTheLine(t *testing.T) {
	for text, line := range map[string]int{"{\n// a\n\"a\" 1}": 3, "{\n\"a\": 1\n": 2, strings.Repeat("[", 1<<20): 1} {
		if bad, ok := errors.AsType[*SyntaxError](Unmarshal(text, new(struct{}))); !ok || bad.Line != line || bad.Problem == "" {
			t.Errorf("%.20q: %+v", text, bad)
		}
	}
}
