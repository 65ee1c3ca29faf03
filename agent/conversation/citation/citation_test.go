package citation

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/tools/sandbox"
)

func workspace(t testing.TB) *sandbox.Boundary {
	root := t.TempDir()
	ws := filepath.Join(root, "ws")
	for name, content := range map[string]string{
		"src/my file.go": "1\n2\n3\n", "Makefile": "1\r\n2", "a_b.go": "1\n", "中文.md": "\xff\xfe1\x00\n\x002\x00\n\x00", "100%25.txt": "", "C#/a.cs": "1\n",
		"logo.png": "\x89PNG\x00", "hidden/key": "1\n", "../outside/real": "1\n",
	} {
		path := filepath.Join(ws, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(os.Symlink("../outside/real", filepath.Join(ws, "door")), os.Symlink("Makefile", filepath.Join(ws, "alias"))); err != nil {
		t.Skip(err)
	}
	return &sandbox.Boundary{Workspace: ws, Hidden: []string{filepath.Join(ws, "hidden")}}
}

func TestVerdicts(t *testing.T) {
	b := workspace(t)
	const file, link = "src/my file.go", "src/my%20file.go"
	at := func(path string, line, end int, reason string) event.Citation {
		return event.Citation{OK: reason == "", Path: path, Line: line, EndLine: end, Reason: reason}
	}
	for target, want := range map[string]event.Citation{
		link:                               at(file, 0, 0, ""),
		link + ":3":                        at(file, 3, 3, ""),
		link + ":1-3":                      at(file, 1, 3, ""),
		link + ":2:40":                     at(file, 2, 2, ""),
		link + ":2:40-50":                  at(file, 2, 2, ""),
		link + "#L1-L2":                    at(file, 1, 2, ""),
		link + "?plain=1#L2":               at(file, 2, 2, ""),
		link + ":4":                        at(file, 4, 4, PastTheEnd),
		link + ":2-4":                      at(file, 2, 4, PastTheEnd),
		link + ":3-2":                      at(file, 3, 2, BadRange),
		link + ":0":                        at(file, 0, 0, BadRange),
		"Makefile:2":                       at("Makefile", 2, 2, ""),
		"Makefile:L1-L2":                   at("Makefile", 1, 2, ""),
		"./src/../alias:2":                 at("Makefile", 2, 2, ""),
		b.Workspace + "/a_b.go:1":          at("a_b.go", 1, 1, ""),
		"file://" + b.Workspace + "/alias": at("Makefile", 0, 0, ""),
		`a\_b.go:1`:                        at("a_b.go", 1, 1, ""),
		"%E4%B8%AD文.md:2":                  at("中文.md", 2, 2, ""),
		"中文.md:3":                          at("中文.md", 3, 3, PastTheEnd),
		"中文.md#install":                    at("中文.md", 0, 0, ""),
		"100%25.txt":                       at("100%25.txt", 0, 0, ""),
		"C#/a.cs#L1":                       at("C#/a.cs", 1, 1, ""),
		"logo.png":                         at("logo.png", 0, 0, ""),
		"logo.png:1":                       at("logo.png", 1, 1, Unreadable),
		"src":                              at("src", 0, 0, Folder),
		"gone.go:1":                        {Reason: NoSuchFile},
		"a%00b":                            {Reason: NoSuchFile},
		"hidden/key:1":                     {Reason: NoSuchFile},
		"hidden/gone:1":                    {Reason: NoSuchFile},
		"../outside/real:1":                {Reason: Outside},
		"../outside/gone:1":                {Reason: Outside},
		"door":                             {Reason: Outside},
	} {
		want.Target = target
		if got := Check("See [this]("+target+").", b); len(got) != 1 || got[0] != want {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
	}
}

func TestWhatCountsAsACitation(t *testing.T) {
	markdown := "[a](<src/my file.go:1> \"title\") [b][ref] [again](Makefile:1) note[^1]\n\n| [c](a_b.go) |\n|---|\n\n" +
		"[w](https://example.com/a.go:1) [w](//example.com) [w](www.example.com) [m](mailto:a@example.com) [t](tel:123) [top](#top) [e]() " +
		"[j](javascript:alert(1)) ![i](gone.png) `[code](gone.go)` <https://example.com>\n\n```\n[fenced](gone.go)\n```\n\n" +
		"[ref]: Makefile:1\n[^1]: word\n[unused]: gone.go\n"
	var got []string
	for _, c := range Check(markdown, workspace(t)) {
		if got = append(got, c.Target); !c.OK {
			t.Errorf("%+v", c)
		}
	}
	if want := []string{"src/my file.go:1", "Makefile:1", "a_b.go"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTextWithoutLinksCostsNothing(t *testing.T) {
	text := strings.Repeat("Plain a[i] words.\n", 1000)
	if n := testing.AllocsPerRun(1, func() { Check(text, nil) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzCheck(f *testing.F) {
	for _, seed := range []string{"[a](Makefile:1-2)", "[a](<../x#L99999999999999999999>)", "[a]\n\n[a]: file://%zz:1:2-3", "[](alias:99999999999999999999)"} {
		f.Add(seed)
	}
	b := workspace(f)
	f.Fuzz(func(t *testing.T, markdown string) {
		for _, c := range Check(markdown, b) {
			if c.OK != (c.Reason == "") || c.OK && (!filepath.IsLocal(c.Path) || strings.HasPrefix(c.Path, "hidden") || c.Line > c.EndLine || c.EndLine > 3) {
				t.Errorf("%+v", c)
			}
		}
	})
}
