package highlight

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/chroma/v2"
	"pgregory.net/rapid"
)

func TestLanguagesByNameAndPath(t *testing.T) {
	for language, code := range map[string]string{
		"go": "func f() {}", "a/b.GO": "func f() {}", "py": "def f(): pass", "x.tsx": "const a = 1", "sh": "if true; then echo; fi",
		"Dockerfile": "RUN echo 'a'", "Makefile": "a:\n\techo 'b'", "html": "<script>let a</script>", "c++": "return 0;", "yml": "a: 1",
		"README.md": "# Title", "rs": "fn f() {}", "json": `{"a": 1}`, "diff": "+a", "toml": `a = "b"`,
		"hs": "module A where", "a.zig": "const a = 1;", "elixir": "defmodule A do", "App.vue": "<template></template>", "App.svelte": "<p>a</p>",
		"CMakeLists.txt": "project(a)", "a.m": "@interface A", "a.templ": "package a",
	} {
		tokens := slices.Concat(new(Budget).Lines(language, code)...)
		if !slices.ContainsFunc(tokens, func(t Token) bool { return t.Class != "" }) {
			t.Errorf("%s: %q has no colour", language, code)
		}
	}
}

func TestTheDefinitionsAreThoseOfTheChromaInUse(t *testing.T) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/alecthomas/chroma/v2").Output()
	module := os.DirFS(strings.TrimSpace(string(dir)) + "/lexers/embedded")
	names, _ := fs.Glob(module, "*.xml")
	definitions, zipErr := zip.NewReader(strings.NewReader(packed), int64(len(packed)))
	if err != nil || zipErr != nil || len(names) == 0 {
		t.Fatal(err, zipErr, names)
	}
	for _, name := range names {
		want, _ := fs.ReadFile(module, name)
		if got, _ := fs.ReadFile(definitions, name); !bytes.Equal(got, want) {
			t.Fatalf("%s is out of date; run: make generate", name)
		}
		if language := chroma.MustNewXMLLexer(module, name).Config().Name; lexers()[strings.ToLower(language)].Config().Name != language {
			t.Errorf("%s is taken for another language", language)
		}
	}
}

func TestEveryDefinitionLoads(t *testing.T) {
	for key, lexer := range lexers() {
		if _, err := lexer.Tokenise(nil, "a"); err != nil {
			t.Errorf("%s: %v", key, err)
		}
	}
}

func TestTextNeverChanges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		language := rapid.SampledFrom(strings.Fields("go md html python bash yaml ruby php docker unknown")).Draw(t, "language")
		parts := rapid.SampledFrom([]string{"\n", "\r\n", "\r", `"`, "`", "/*", "<script>", "<<EOF", "#", " ", "if", "中", "\xff", "${", "\\"})
		text := strings.Join(rapid.SliceOf(parts).Draw(t, "text"), "")
		var lines []string
		for _, line := range new(Budget).Lines(language, text) {
			spelt := ""
			for _, token := range line {
				spelt += token.Text
			}
			lines = append(lines, spelt)
		}
		if got := strings.Join(lines, "\n"); got != text {
			t.Fatalf("%q became %q", text, got)
		}
	})
}

func TestWhatIsTooMuchStaysPlain(t *testing.T) {
	long := strings.Repeat("if ", maxLine)
	if lines := new(Budget).Lines("go", "if\n"+long); lines[0][0].Class == "" || !slices.Equal(lines[1], Line{{Text: long}}) {
		t.Error("colour should end at the long line")
	}
	if lines := (&Budget{spent: 2 * allowance}).Lines("go", "if"); lines[0][0].Class != "" {
		t.Error("a spent budget still colours")
	}
}
