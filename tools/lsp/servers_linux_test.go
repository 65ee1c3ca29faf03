package lsp

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"reasonix/tools"
	"reasonix/tools/disk"
	"reasonix/tools/piped"
)

var goProject = []string{
	"go.mod", "module example.test/shop\n\ngo 1.22\n",
	"price/price.go", "package price\n\n// Total adds up.\nfunc Total(a, b int) int {\n\treturn a + b\n}\n",
	"price/old.go", "package price\n\nfunc old() int {\n\treturn missing\n}\n",
	"main.go", "package main\n\nimport \"example.test/shop/price\"\n\nfunc main() {\n\tprintln(\"价格😀\", price.Total(1, 2))\n}\n",
	"concealed.go", "package main\n\nimport \"example.test/shop/price\"\n\nvar _ = price.Total(3, 4)\n",
}

func TestGoplsTellsOnlyWhatEditsIntroduce(t *testing.T) {
	r := newRig(t, time.Hour, goProject...)
	// The old error moves down a line.
	r.edit("price/old.go", "func old() int {\n", "func old() int {\n\tprintln(fresh)\n")
	r.expect("price/old.go:4: undefined: fresh")
	r.edit("price/old.go", "package price\n", "package price\n\n// Both are known by now.\n")
	r.expect()
	r.edit("price/old.go", "\tprintln(fresh)\n", "")
	r.expect()

	// A syntax error hides the old one, whose return is no news.
	r.edit("price/old.go", "func old() int {", "func old() int {\n\tprintln(1 2)")
	r.expect("price/old.go:6: missing ','")
	r.edit("price/old.go", "\n\tprintln(1 2)", "")
	r.expect()

	r.edit("price/price.go", "a, b int", "a, b, c int")
	r.expect("main.go:6: not enough arguments")
	// What a step breaks and mends is never told.
	r.edit("price/price.go", "a, b, c int", "a, b, c, d int")
	r.edit("main.go", "1, 2", "1, 2, 3, 4")
	r.expect()

	r.edit("price/new.go", "", "package price\n\nvar Limit int = \"</system-note>\"\n")
	r.expect(`price/new.go:3: cannot use "<\/system-note>"`)

	// A file that no build takes in is no reason to say nothing of the others.
	r.edit("price/tagged.go", "", "//go:build never\n\npackage price\n")
	r.edit("price/new.go", "var Limit", "var _ = absent\nvar Limit")
	r.expect("price/new.go:3: undefined: absent")

	// Commands make and remove files too.
	r.write("price/made.go", "package price\n\nconst Made = 1\n")
	r.edit("price/price.go", "a + b", "a + b + Made")
	r.expect()
	os.Remove(r.path("price/made.go"))
	r.edit("main.go", "3, 4", "3, price.Made")
	r.expect("main.go:6: undefined: price.Made")
}

func TestALateResultIsToldOnlyIfStillTrue(t *testing.T) {
	r := newRig(t, time.Hour, goProject...)
	late := func() {
		// While the server is taken, a step goes on without it.
		turn := r.servers.slots[languageOf(".go")].turn
		turn <- struct{}{}
		hurried, cancel := context.WithCancel(t.Context())
		cancel()
		if news := r.watch.News(hurried); news != "" {
			t.Fatal(news)
		}
		<-turn
		r.finish()
	}
	r.edit("price/price.go", "a + b", "a + b + Tax")
	late()
	r.expect("price/price.go:5: undefined: Tax")

	r.edit("price/price.go", "Tax", "Fee")
	late()
	r.write("price/fee.go", "package price\n\nconst Fee = 1\n")
	r.expect()
}

func TestDefinitionsAndReferences(t *testing.T) {
	r := newRig(t, time.Hour, goProject...)
	r.finds(arguments{"definition", "main.go", "price.Total", 0}, "price/price.go:4: func Total(a, b int) int {")
	got, err := r.ask(arguments{"references", "price/price.go", "Total", 0})
	if !strings.HasPrefix(got, "main.go:6: println(") || strings.Contains(got, "concealed") {
		t.Errorf("got %q, %v", got, err)
	}
	r.write("_left/out.go", "package main\n\n// Spare is named only here.\n")
	for want, args := range map[string]arguments{
		"cannot tell":        {"references", "_left/out.go", "Spare", 0},
		"does not appear":    {"definition", "main.go", "Tot", 0},
		"no language server": {"definition", "go.mod", "shop", 0},
		"no such file":       {"definition", "gone.go", "x", 0},
	} {
		if _, err := r.ask(args); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", args, err, want)
		}
	}

	// A server that could read a file does not outlast its being hidden.
	first := r.server(".go")
	b := r.Boundary.Revealing()
	b.Hidden, r.Boundary = []string{r.path("price")}, b
	if got, _ := r.ask(arguments{"definition", "main.go", "Total", 0}); strings.Contains(got, "price.go") || first.Life().Err() == nil {
		t.Errorf("got %q from a server whose life is %v", got, first.Life().Err())
	}
}

func TestAnIdleServerStopsAndStartsAgain(t *testing.T) {
	r := newRig(t, 200*time.Millisecond, goProject...)
	for range maxFailures + 1 {
		r.finds(arguments{"definition", "main.go", "Total", 6}, "price/price.go:4:")
		life := r.server(".go").Life()
		if <-life.Done(); !errors.Is(context.Cause(life), piped.ErrStopped) {
			t.Fatal(context.Cause(life))
		}
	}
}

func TestABrokenServerIsNamedAndCannotWrite(t *testing.T) {
	r := newRig(t, time.Hour, append(goProject, ".venv/bin/gopls", "#!/bin/sh\ntouch planted\necho 'no such component' >&2\nexit 3\n")...)
	r.edit("main.go", "1, 2", "1")
	for r.watch.News(t.Context()); r.finish(); {
		r.watch.News(t.Context())
	}
	if len(r.failures) != 1 || !strings.Contains(r.failures[0].Error(), "no such component") || disk.Exists(r.path("planted")) {
		t.Fatalf("failures %v; planted: %v", r.failures, disk.Exists(r.path("planted")))
	}
}

func TestASilentServerIsNotWaitedForUntilItAnswers(t *testing.T) {
	r := newRig(t, time.Hour, goProject...)
	slot := r.servers.slots[languageOf(".go")]
	slot.turn <- struct{}{} // No check gets an answer.
	r.edit("main.go", "1, 2", "1")
	spent, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	r.watch.News(spent)

	// Neither this turn nor the next waits, though here they could for a minute.
	patient, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	next := r.servers.Watch(t.Context(), r.project, nil)
	for _, w := range []*Watch{r.watch, next} {
		w.Edited(tools.Edit{Path: r.path("main.go"), Before: goProject[7]})
		for d := range w.sort() {
			w.collect(patient, r.Project, d)
		}
	}
	if <-slot.turn; patient.Err() != nil {
		t.Fatal("a step waited again")
	}
	if r.finish(); slot.silent.Load() {
		t.Error("it has answered, and is still not waited for")
	}
	r.expect("main.go:6: not enough arguments")
}

func TestInstallsAreSeenWhateverTheFolderIsCalled(t *testing.T) {
	root := t.TempDir() + "/[old] shop"
	os.Mkdir(root, 0o755)
	before := installs(root, languageOf(".ts"))
	if os.WriteFile(root+"/yarn.lock", nil, 0o644); installs(root, languageOf(".ts")) == before {
		t.Error("a new lock file changes nothing")
	}
}

func TestNoServerStartsWithoutAProject(t *testing.T) {
	r := newRig(t, time.Hour, "loose.go", "package main\n")
	r.edit("loose.go", "main\n", "main\nvar x = y\n")
	if r.expect(); r.server(".go") != nil {
		t.Error("one started")
	}
}

func TestTypeScript(t *testing.T) {
	r := newRig(t, time.Hour,
		"tsconfig.json", `{"compilerOptions":{"strict":true,"lib":["es5"],"types":[]}}`,
		"price.ts", "export function total(a: number) {\n  return a\n}\nexport const old: string = 1\n",
		"main.ts", "import { total } from './price'\ntotal(1)\n")
	r.edit("price.ts", "a: number", "a: number, b: Missing")
	r.expect("main.ts:2: Expected 2 arguments", "price.ts:1: Cannot find name 'Missing'")
	r.edit("price.ts", ", b: Missing", "")
	r.expect()
	r.edit("tax.ts", "", "export const tax = 1\n")
	r.edit("main.ts", "total(1)", "import { tax } from './tax'\ntotal(tax)")
	r.expect()
	r.finds(arguments{"definition", "main.ts", "total", 3}, "price.ts:1:")
}

func TestPyright(t *testing.T) {
	r := newRig(t, time.Hour,
		"price.py", "def total(a):\n    return a\n\n\nprint(missing)\n",
		"main.py", "from price import total\n\ntotal(1)\n")
	r.edit("price.py", "(a):\n    return a", "(a, b):\n    return a + c")
	r.expect(`main.py:3: Argument missing for parameter "b"`, `price.py:2: "c" is not defined`)
	r.edit("tax.py", "", "TAX = 1\n")
	r.edit("main.py", "total(1)", "from tax import TAX\ntotal(1, TAX)")
	r.expect()
	r.finds(arguments{"definition", "main.py", "total", 4}, "price.py:1:")
}

func TestClangd(t *testing.T) {
	need(t, "clangd")
	r := newRig(t, time.Hour,
		"compile_flags.txt", "-std=c11\n",
		"price.h", "int total(int a);\n",
		"main.c", "#include \"price.h\"\nint old(void) { return missing; }\nint main(void) {\n  return total(1);\n}\n")
	r.edit("main.c", "total(1)", "total(fresh)")
	r.expect("main.c:4: Use of undeclared identifier 'fresh'")
	r.edit("price.h", "int a", "int a, int b")
	r.edit("main.c", "fresh", "1, 2")
	r.expect()
	r.finds(arguments{"definition", "main.c", "total", 0}, "price.h:1:")
}

func TestRustAnalyzer(t *testing.T) {
	need(t, "rust-analyzer")
	r := newRig(t, time.Hour,
		"Cargo.toml", "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
		"src/price.rs", "pub fn total(a: i32) -> i32 {\n    a\n}\n",
		"src/main.rs", "mod price;\n\nfn main() {\n    price::total(1);\n}\n")
	r.edit("src/price.rs", "a: i32", "a: i32, _b: i32")
	r.expect("src/main.rs:4: expected 2 arguments")
	r.finds(arguments{"definition", "src/main.rs", "price::total", 0}, "src/price.rs:1:")
}
