package mention

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"reasonix/providers"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/textfile"
	"reasonix/tools/pathname/atsign"
	"reasonix/tools/sandbox"
)

func sources(t testing.TB, extra map[string]string) Sources {
	ws := t.TempDir()
	for _, files := range []map[string]string{extra, {
		"notes.txt": "one\r\ntwo\r\nthree\r\n", "my notes.txt": "spaced\n", "说明.md": "\xbc\xc6\xcb\xe3\n", "example.com": "", ".gitignore": "*.log",
		"src/a/b.go": "", "src/a.go": "", "src/x.log": "", "src/node_modules/x": "", "src/key.secret": "private", "src/hidden/key": "private",
		"app/(shop)/[id].tsx": "", "pkg/@types/a.ts": "", "bin": "\x00\x01", "shot.png": "\x89PNG\r\n\x1a\n\x00",
	}} {
		for name, content := range files {
			path := filepath.Join(ws, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
				t.Fatal(err)
			}
		}
	}
	return Sources{
		Boundary:  &sandbox.Boundary{Workspace: ws, Hidden: []string{filepath.Join(ws, "src", "hidden")}},
		Concealed: func(path string) bool { return strings.HasSuffix(path, ".secret") },
		Servers:   []string{"docs"},
		Resource: func(_ context.Context, server, uri string) (string, []providers.Image, error) {
			if uri == "gone" {
				return "", nil, errors.New("no such resource")
			}
			return "from " + server, nil, nil
		},
	}
}

func names(x Expansion) string {
	var found []string
	for _, m := range regexp.MustCompile(`(?m)^<\w+ name="(.*)">$`).FindAllStringSubmatch(x.Text, -1) {
		found = append(found, m[1])
	}
	return strings.Join(found, "|")
}

func TestFindsReferences(t *testing.T) {
	s := sources(t, nil)
	for message, want := range map[string]string{
		"@notes.txt":                                "notes.txt",
		"See @notes.txt, then (@src/a.go).":         "notes.txt|src/a.go",
		"Is it @notes.txt? Or **@./notes.txt**...":  "notes.txt",
		"@notes.txt's end, @src/a.go,@src.":         "notes.txt|src/a.go|src",
		"请看@说明.md和@notes.txt的内容，还有@src/a.go。":       "说明.md|notes.txt|src/a.go",
		`@"my notes.txt" @“说明.md”`:                  "my notes.txt|说明.md",
		`@my\ notes.txt`:                            "my notes.txt",
		"@app/(shop)/[id].tsx @pkg/@types/a.ts":     "app/(shop)/[id].tsx|pkg/@types/a.ts",
		"Use @docs:file:///a.md, not @other:thing.": "docs:file:///a.md",
		"a@example.com @nobody @ @. @/ \\@notes.txt @notes.txt.bak @src/gone.go @src-old": "",
		"`@notes.txt` ``a ` @notes.txt``\n```\n@src\n```\n~~~\n@src\n~~~\n@bin":           "bin",
		"A stray ` and @bin\n\n```\n@notes.txt":                                           "bin",
	} {
		if x := s.Expand(t.Context(), message); names(x) != want || x.Notices != nil {
			t.Errorf("%q: got %q, %q", message, names(x), x.Notices)
		}
	}
}

func TestContent(t *testing.T) {
	s := sources(t, nil)
	for message, want := range map[string]string{
		"@notes.txt":        "<file name=\"notes.txt\">\n1\tone\n2\ttwo\n3\tthree\n</file>",
		"@notes.txt:2-3.":   ">\n2\ttwo\n3\tthree\n<",
		"@notes.txt#L2":     ">\n2\ttwo\n[The file goes on; read_file continues it from offset=3.]\n<",
		`@"notes.txt":3`:    ">\n3\tthree\n<",
		`@"my notes.txt:1"`: ">\n1\tspaced\n<",
		"@说明.md":            "1\t计算\n",
		"@bin":              "A binary file",
		"@src":              "<folder name=\"src\">\na/\na/b.go\na.go\n</folder>",
		"@docs:x":           "<resource name=\"docs:x\">\nfrom docs\n</resource>",
	} {
		if x := s.Expand(t.Context(), message); !strings.Contains(x.Text, want) || x.Notices != nil {
			t.Errorf("%s: got %q, %q", message, x.Text, x.Notices)
		}
	}
	x := s.Expand(t.Context(), "@shot.png @notes.txt:1 @'my notes.txt'")
	hash, _ := textfile.Hash(strings.NewReader("spaced\n"))
	if len(x.Images) != 1 || x.Images[0].MediaType != "image/png" || len(x.Saw) != 1 || x.Saw[0].Hash != hash {
		t.Errorf("%+v", x)
	}
}

func TestFailuresBecomeNotices(t *testing.T) {
	x := sources(t, nil).Expand(t.Context(), `@src/hidden/key, @src/key.secret @docs:gone @notes.txt:9 @"no such" @bin`)
	want := []string{
		"@src/hidden/key was not included: " + sandbox.ErrHidden.Error() + ".",
		"@src/key.secret was not included: a permission rule restricts reading it.",
		"@docs:gone was not included: no such resource.",
		"@notes.txt was not included: it ends at line 3.",
		"@no such was not included: file does not exist.",
	}
	if !slices.Equal(phrase.English(x.Notices), want) || names(x) != "bin" {
		t.Errorf("%q\n%s", x.Notices, x.Text)
	}
}

func TestLimits(t *testing.T) {
	files, message := map[string]string{}, "@many "
	for i := range maxEntries + 1 {
		files[fmt.Sprint("many/", i)] = ""
	}
	for i := range 8 {
		files[fmt.Sprint("big", i)] = strings.Repeat("a line of text\n", 5000)
		message += fmt.Sprintf("@big%d ", i)
	}
	x := sources(t, files).Expand(t.Context(), message)
	if len(x.Text) > maxText+500 || len(x.Notices) != 9 || x.Saw != nil || !strings.Contains(x.Text, "There is more") {
		t.Errorf("%d bytes, saw %v, notices %q", len(x.Text), x.Saw, x.Notices)
	}
}

func TestComplete(t *testing.T) {
	s := sources(t, nil)
	for prefix, want := range map[string]string{
		"src/":        "@src/a/ @src/a.go",
		"src/no":      "@src/node_modules/",
		"NOT":         `@notes.txt @"my notes.txt"`,
		`"my n`:       `@"my notes.txt"`,
		".g":          "@.gitignore",
		"src/k":       "",
		"src/hidden/": "",
		"gone/":       "",
	} {
		var got []string
		for _, c := range s.Complete(t.Context(), prefix) {
			got = append(got, c.Insert)
			if found := names(s.Expand(t.Context(), c.Insert)); found != strings.TrimSuffix(c.Path, "/") {
				t.Errorf("%s expands to %q", c.Insert, found)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q", prefix, got)
		}
	}
}

func FuzzReferences(f *testing.F) {
	for _, seed := range []string{"@a.go:1-2, @\"b c\"#L3", "```\n@a", "看@说明。`@x` @s:u", "@\xff@'"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, message string) {
		for ref := range atsign.Find(message) {
			ref.Resource()
			for _, r := range ref.Readings() {
				if r.Path == "" || !strings.HasPrefix(ref.Text, r.Path) || r.Lines.First > r.Lines.Last {
					t.Errorf("%q is read as %+v", ref.Text, r)
				}
			}
		}
	})
}

func TestAPDFComesAsText(t *testing.T) {
	printed, _ := os.ReadFile("../../../tools/disk/pdftext/testdata/printed.pdf")
	x := sources(t, map[string]string{"a.pdf": string(printed), "cut.pdf": "%PDF-1.4\n"}).Expand(t.Context(), "@a.pdf and @cut.pdf")
	if !strings.Contains(x.Text, "Quarterly report") || !strings.Contains(x.Text, "Not shown: the PDF is damaged") || len(x.Notices) != 1 {
		t.Errorf("%+v", x)
	}
}
