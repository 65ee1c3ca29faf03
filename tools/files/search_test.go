package files

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"reasonix/tools/sandbox"
)

func project(t *testing.T) *rig {
	r := newRig(t, map[string]string{
		".gitignore": "out/\n", "main.go": "package main\r\n\r\nfunc Needle() {}\r\n", "src/a/one.go": "// needle(\n", "src/a/one_test.go": "Needle\n",
		"src/b.ts": "1\n2\nNeedle\n4\n5\n6\nNeedle\n", "out/two.go": "Needle\n", "node_modules/x/three.go": "Needle only\n",
		"hidden/key.go": "Needle\n", "a.secret": "Needle\n", "bin": "Needle\x00\x01",
		"zh/gbk": "// \xbc\xc6\xcb\xe3\n", "zh/utf16": "\xff\xfe\xa1\x8b\x97\x7b\n\x00",
	})
	must(t, os.Symlink("hidden/key.go", r.path("link")))
	return r
}

func TestList(t *testing.T) {
	r := project(t)
	r.gives("ls", args{}, ".gitignore\nbin\nlink -> hidden/key.go\nmain.go\nnode_modules/\nout/\nsrc/\nzh/\n")
	contains(t, r.ok("ls", args{"depth": 2}), "node_modules/\nout/\nsrc/\nsrc/a/\nsrc/b.ts\nzh/\n")
	r.gives("ls", args{"path": "out"}, "two.go\n")
	r.gives("ls", args{"path": r.outside}, "[The folder is empty.]")
}

func TestGlob(t *testing.T) {
	r := project(t)
	goFiles := "main.go\nsrc/a/one.go\nsrc/a/one_test.go\n"
	for pattern, want := range map[string]string{
		"**/*.go": goFiles, "*.go": goFiles, "./*.go": "main.go\n", "src/*": "src/a/\nsrc/b.ts\n", "src/*/": "src/a/\n",
		"{src,zh}/*.{ts,tsx}": "src/b.ts\n", "src/b.ts": "src/b.ts\n", r.path("src/*.ts"): "src/b.ts\n", "node_modules/**/*.go": "node_modules/x/three.go\n",
		"two.go": "No paths match. Skipped as ignored or dependencies: node_modules/, out/. Set all to include them.",
	} {
		r.gives("glob", args{"pattern": pattern}, want)
	}
	r.gives("glob", args{"pattern": "t*.go", "all": true}, "node_modules/x/three.go\nout/two.go\n")
	r.gives("glob", args{"pattern": "a/one.*", "path": "src"}, "src/a/one.go\n")
	r.gives("glob", args{"pattern": `zh\g*`}, "zh/gbk\n")
	r.fails("glob", args{"pattern": "[a"}, "not closed")
	r.fails("glob", args{"pattern": strings.Repeat("{a,{a,b}}", 30)}, "braces")
	r.fails("grep", args{"pattern": "a", "glob": strings.Repeat("{a,{a,b}}", 30)}, "braces")
	r.fails("glob", args{"pattern": "scr/*.ts"}, "did you mean src/")
}

func TestGlobFindsNamesInBrackets(t *testing.T) {
	r := newRig(t, map[string]string{"app/[id]/page.tsx": "", "app/d/page.tsx": "", "app/x/page.tsx": ""})
	r.gives("glob", args{"pattern": "app/[id]/*.tsx"}, "app/[id]/page.tsx\napp/d/page.tsx\n")
}

func TestGrep(t *testing.T) {
	r := project(t)
	for _, c := range []struct {
		args args
		want string
	}{
		{args{"pattern": `Nee\w+`}, "main.go:3:func Needle() {}\nsrc/a/one_test.go:1:Needle\nsrc/b.ts:3:Needle\nsrc/b.ts:7:Needle\n"},
		{args{"pattern": `main$`}, "main.go:1:package main\n"},
		{args{"pattern": "needle(", "literal": true, "ignore_case": true, "path": "src"}, "src/a/one.go:1:// needle(\n"},
		{args{"pattern": "(?i)needle", "glob": "*.{go,rs}, !*_test.go", "files_only": true}, "main.go (1)\nsrc/a/one.go (1)\n"},
		{args{"pattern": "Needle", "glob": "src/*.ts", "path": "src", "files_only": true}, "src/b.ts (2)\n"},
		{args{"pattern": "Needle", "glob": "!src/", "files_only": true, "all": true}, "main.go (1)\nnode_modules/x/three.go (1)\nout/two.go (1)\n"},
		{args{"pattern": "Needle", "path": "src/b.ts", "context": 1}, "src/b.ts-2-2\nsrc/b.ts:3:Needle\nsrc/b.ts-4-4\n--\nsrc/b.ts-6-6\nsrc/b.ts:7:Needle\n"},
		{args{"pattern": "计算"}, "zh/gbk:1:// 计算\nzh/utf16:1:计算\n[Not UTF-8, so read by a guess: zh/gbk as gbk.]"},
		{args{"pattern": "Needle", "path": "out"}, "out/two.go:1:Needle\n"},
		{args{"pattern": "only"}, "No matches. Skipped as ignored or dependencies: node_modules/, out/. Set all to include them."},
	} {
		r.gives("grep", c.args, c.want)
	}
	r.fails("grep", args{"pattern": "needle("}, "missing closing )", "literal")
	r.fails("grep", args{"pattern": `a\nb`}, "line by line")
	r.fails("grep", args{"pattern": "Needle", "path": "bin"}, "binary")
}

func TestGrepInALongLine(t *testing.T) {
	filler := strings.Repeat("汉字", 20_000)
	r := newRig(t, map[string]string{"f": filler + "<first needle>" + filler + "<second needle>" + filler})
	out := r.ok("grep", args{"pattern": "needle"})
	contains(t, out, "f:1:[column 40008] …", "字<first needle>汉", "字<second needle>汉")
	if len(out) > 1000 {
		t.Errorf("%d bytes", len(out))
	}
	contains(t, r.ok("read_file", args{"path": "f", "column": 40008}), "1\tneedle>汉")
}

func TestLargeResultsAreBoundedAndInOrder(t *testing.T) {
	r := newRig(t, nil)
	var matches, names strings.Builder
	for i := range 1100 {
		name := fmt.Sprintf("%04d", i)
		r.put(name, "x\nx\n"+strings.Repeat("wide ", 100))
		if i < maxMatches/2 {
			fmt.Fprintf(&matches, "%s:1:x\n%s:2:x\n", name, name)
		}
		if i < maxGlobbed {
			names.WriteString(name + "\n")
		}
	}
	r.gives("grep", args{"pattern": "x"}, matches.String()+"[Showing 200 of 2200 matching lines in 1100 files; narrow the pattern, path or glob, or set files_only.]")
	r.gives("glob", args{"pattern": "*"}, names.String()+"[600 more not shown; narrow the pattern.]")
	contains(t, r.ok("grep", args{"pattern": "wide"}), "of 1100 matching lines")
	contains(t, r.ok("grep", args{"pattern": "x", "files_only": true}), "Showing 200 of 1100 files")
	contains(t, r.ok("ls", args{}), "0999\n[100 more not shown")
}

// BenchmarkGrep searches the Go distribution's source, beside ripgrep if installed.
func BenchmarkGrep(b *testing.B) {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	must(b, err)
	r := newRig(b, nil)
	src := filepath.Join(strings.TrimSpace(string(goroot)), "src")
	r.boundary = &sandbox.Boundary{Workspace: src}
	r.ok("grep", args{"pattern": "ErrUnexpectedEOF", "all": true}) // fills the page cache
	for _, c := range [][2]string{
		{"literal", "ErrUnexpectedEOF"}, {"frequent", "err != nil"}, {"any-case", "(?i)deadline exceeded"},
		{"regexp", `func \(\w+ \*?\w+\) Close\(`}, {"alternatives", "TODO|FIXME|XXX"}, {"no-literal", `\b[A-Z]{12}\d`},
	} {
		b.Run(c[0]+"/grep", func(b *testing.B) {
			for b.Loop() {
				r.ok("grep", args{"pattern": c[1], "all": true})
			}
		})
		b.Run(c[0]+"/ripgrep", func(b *testing.B) {
			if _, err := exec.LookPath("rg"); err != nil {
				b.Skip(err)
			}
			for b.Loop() {
				// With its output discarded, ripgrep may stop at the first match.
				if _, err := exec.Command("rg", "-n", "--hidden", "--no-config", c[1], src).Output(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
