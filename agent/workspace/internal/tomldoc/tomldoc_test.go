package tomldoc

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"pgregory.net/rapid"
)

// decoys are values that look like statements, or like their own end.
var decoys = []string{
	`1`, `"a # b"`, `'\'`, `"\"]"`, "'''\n[a]\nx = 1\n'''", "\"\"\"\n[[list]]\"\"\"\"", "[\n  ']', # }\n  [2],\n]", `{ y = "}" }`, `1979-05-27 07:32:00Z`,
}

// document is a file as a person might write it, with the line of each key.
type document struct {
	text  string
	paths []Path
	lines []int
}

func drawDocument(t *rapid.T) (d document) {
	entries := 0
	for _, header := range append([]string{""}, rapid.Permutation([]string{"[a]", `[ 'b' . "c.d" ]`, "[[list]]", "[[list]]"}).Draw(t, "headers")...) {
		table := map[string]Path{"[a]": {"a"}, `[ 'b' . "c.d" ]`: {"b", "c.d"}, "[[list]]": {"list", strconv.Itoa(entries)}}[header]
		if header == "[[list]]" {
			entries++
		}
		d.text += header + rapid.SampledFrom([]string{"\n", " # [a]\n\n"}).Draw(t, "gap")
		for _, key := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"x", `"y"`, "z.w"}), 1, 3, rapid.ID).Draw(t, "keys") {
			d.paths, d.lines = append(d.paths, table.With(strings.Split(strings.Trim(key, `"`), ".")...)), append(d.lines, 1+strings.Count(d.text, "\n"))
			d.text += fmt.Sprintf(rapid.SampledFrom([]string{"%s = %s\n", "\t%s=%s # x = 1\n"}).Draw(t, "style"), key, rapid.SampledFrom(decoys).Draw(t, "value"))
		}
	}
	d.text = strings.ReplaceAll(strings.TrimSuffix(d.text, rapid.SampledFrom([]string{"", "\n"}).Draw(t, "end")), "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline"))
	return d
}

// valueAt asks the real parser, and shares no code with the editor.
func valueAt(t *rapid.T, text string, path Path) (value any) {
	if _, err := toml.Decode(text, &value); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	for _, key := range path {
		if entries, ok := value.([]map[string]any); ok {
			i, _ := strconv.Atoi(key)
			value = entries[i]
		} else {
			table, _ := value.(map[string]any)
			value = table[key]
		}
	}
	return value
}

func TestEachKeyIsFoundOnItsLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := drawDocument(t)
		for i, path := range d.paths {
			if got := Line(d.text, path); got != d.lines[i] || TooDeep(d.text) != 0 {
				t.Fatalf("%s is on line %d, not %d, of\n%s", path, d.lines[i], got, d.text)
			}
		}
	})
}

func TestAnEditChangesOneValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := drawDocument(t)
		path := rapid.SampledFrom(append(d.paths, Path{"new"}, Path{"a", "new key"}, Path{"list", "0", "new"}, Path{"new", "new"})).Draw(t, "path")
		value := rapid.String().Draw(t, "value")
		set, err := Set(d.text, path, value)
		if err != nil || valueAt(t, set, path) != value {
			t.Fatalf("setting gave %v and\n%s", err, set)
		}
		if again, err := Set(set, path, value); again != set {
			t.Fatalf("setting again gave %v and\n%s", err, again)
		}
		removed, err := Remove(set, path)
		if err != nil || valueAt(t, removed, path) != nil {
			t.Fatalf("removing gave %v and\n%s", err, removed)
		}
		for _, edited := range []string{set, removed} {
			for _, other := range d.paths {
				if !reflect.DeepEqual(other, path) && !reflect.DeepEqual(valueAt(t, edited, other), valueAt(t, d.text, other)) {
					t.Fatalf("%s changed in\n%s", other, edited)
				}
			}
			if strings.Count(edited, "\n") != strings.Count(edited, newline(d.text)) || strings.Count(edited, "# [a]") < strings.Count(d.text, "# [a]") {
				t.Fatalf("line ends or comments changed in %q", edited)
			}
		}
	})
}

func TestAnAppendedEntryReadsBackAndLeavesNoTrace(t *testing.T) {
	type entry struct {
		Name string            `toml:"name"`
		Env  map[string]string `toml:"env,omitempty"`
	}
	rapid.Check(t, func(t *rapid.T) {
		d, key, value := drawDocument(t), rapid.String().Draw(t, "key"), rapid.String().Draw(t, "value")
		text, err := Append(d.text, "list", entry{Env: map[string]string{key: value}})
		if err != nil || valueAt(t, text, Path{"list", "2", "env", key}) != value {
			t.Fatalf("appending gave %v and\n%s", err, text)
		}
		if text, err = Remove(text, Path{"list", "2"}); strings.TrimSpace(text) != strings.TrimSpace(d.text) {
			t.Fatalf("removing gave %v and\n%s", err, text)
		}
	})
}

func TestAnUnsafeEditIsRefused(t *testing.T) {
	for _, text := range []string{"[a", "[[a]]\nx = 1", "[A]\nx = 1\n[a]\nx = 2"} {
		if got, err := Set(text, Path{"a", "x"}, 4); err == nil {
			t.Errorf("%q became %q", text, got)
		}
	}
}
