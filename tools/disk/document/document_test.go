package document

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	flag.Set("rapid.seed", "1")
	flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

const clean = "---\ndescription: Use when: it is #1\nallowed-tools: [grep, bash]\n---\nBody\n\n---\nmore"

func variants() map[string]string {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	description := func(value string) string { return strings.Replace(clean, "Use when: it is #1", value, 1) }
	list := func(value string) string { return strings.Replace(clean, "[grep, bash]", value, 1) }
	return map[string]string{
		"clean":           clean,
		"BOM and CRLF":    "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":          utf16,
		"blank lines":     "\n\n" + strings.Replace(clean, "\n", " \n\n", 3) + "\n\n",
		"other spellings": strings.NewReplacer("description: ", "Description :", "allowed-tools: ", "allowedTools：").Replace(clean),
		"indented":        strings.Replace(clean, "\n", "\n  ", 2),
		"comments":        strings.Replace(list("[grep, bash] # two"), "\n", "\n# note: this\n", 2),
		"quoted":          description(`"Use when: it is #1" # why`),
		"folded":          description(">-\n  Use when:\n  it is #1"),
		"literal":         description("|\n  Use when:\n\n  it is #1\n"),
		"folded by tabs":  description(">\n\tUse when:\n\tit is #1"),
		"wrapped":         description("Use when: it\n  is #1"),
		"on a new line":   description("\n  Use when: it is #1"),
		"commas":          list("grep, bash"),
		"spaces":          list("grep bash"),
		"block list":      list("\n  - grep\n  - bash"),
		"flush list":      list("\n- grep\n- bash"),
		"list with tabs":  list("\n\t- grep\n\t- bash"),
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, text := range variants() {
		path := filepath.Join(t.TempDir(), "f.md")
		os.WriteFile(path, []byte(text), 0o600)
		doc, err := Opener(nil).Load(path)
		if err != nil || doc.Summary() != "Use when: it is #1" || !slices.Equal(doc.List("allowed-tools"), []string{"grep", "bash"}) || doc.Body != "Body\n\n---\nmore" {
			t.Errorf("%s: %q, %q, %q, %v", name, doc.Summary(), doc.List("allowed-tools"), doc.Body, err)
		}
	}
}

func TestGBKIsRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f.md")
	os.WriteFile(path, []byte("---\r\ndescription: \xd6\xd0\xce\xc4\r\n---\r\n\xbc\xc6\xcb\xe3"), 0o600)
	if doc, err := Opener(nil).Load(path); err != nil || doc.Summary() != "中文" || doc.Body != "计算" {
		t.Errorf("%+v, %v", doc, err)
	}
}

func TestValuesThatAreNotYAML(t *testing.T) {
	for _, value := range []string{"[a] [b]", "[file]", `"Quoted" then more`, "*starred*", "@someone's", "{x}", "null", "> 3 files"} {
		if doc, err := Parse("---\nhint: " + value + "\n---"); err != nil || doc.Text("hint") != value {
			t.Errorf("%s gave %q, %v", value, doc.Text("hint"), err)
		}
	}
	doc, _ := Parse("---\ntools: Read, Bash(git log:*)\nmetadata:\n  type: user # who\nok: Yes\n---")
	if !slices.Equal(doc.List("tools"), []string{"Read", "Bash(git log:*)"}) || doc.Section("metadata").Word("type") != "user" || !doc.Bool("ok") {
		t.Errorf("%+v", doc)
	}
}

func TestWithoutFrontmatter(t *testing.T) {
	for _, text := range []string{"# Title\ntext", "---\nTitle\n---\ntext"} {
		if doc, err := Parse(text); err != nil || doc.Body != text || doc.Summary() != "Title" {
			t.Errorf("%+v, %v", doc, err)
		}
	}
	if _, err := Parse("---\nname: x\nBody"); err == nil {
		t.Error("frontmatter without an end was taken")
	}
}

func TestReadRefuses(t *testing.T) {
	dir := t.TempDir()
	os.WriteFile(filepath.Join(dir, "big"), []byte(strings.Repeat("x", 2*maxBytes)), 0o600)
	os.WriteFile(filepath.Join(dir, "binary"), []byte("a\x00"), 0o600)
	if _, err := Opener(nil).Read(filepath.Join(dir, "big")); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
	for _, path := range []string{dir, filepath.Join(dir, "binary")} {
		if _, err := Opener(nil).Read(path); err == nil {
			t.Errorf("%s was read", path)
		}
	}
}

func TestFormatIsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("ab 1:#-'\"[>|\\\n文😀")))
		header := struct{ Description string }{OneLine(text.Draw(t, "description"))}
		body := strings.TrimSpace(text.Draw(t, "body"))
		data, err := Format(header, body)
		doc, failure := Parse(string(data))
		if err != nil || failure != nil || doc.Text("description") != header.Description || doc.Body != body {
			t.Fatalf("%q gave %+v, %v, %v", data, doc, err, failure)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, text := range variants() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := Parse(text)
		if err == nil && !strings.Contains(text, doc.Body) {
			t.Errorf("the body %q is not in the text", doc.Body)
		}
		for _, key := range doc.Keys() {
			doc.List(key)
			if value := doc.Text(key) + doc.Word(key) + doc.Section(key).Summary(); strings.Contains(value, "\n") {
				t.Errorf("%s is not one line: %q", key, value)
			}
		}
	})
}
