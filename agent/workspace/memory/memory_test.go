package memory

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"reasonix/agent/kept"
	"reasonix/tools"
)

func write(t *testing.T, dir string, files ...string) {
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, pair[0])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(pair[1]), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

// use calls a tool, with verdict as the person's answer, and returns what was asked.
func use(t *testing.T, s *Store, name, args string, verdict error) (string, tools.Action, error) {
	var asked tools.Action
	call := &tools.Call{Authorize: func(_ context.Context, a tools.Action) error { asked = a; return verdict }}
	all := s.Tools()
	tool := all[slices.IndexFunc(all, func(tool tools.Tool) bool { return tool.Name() == name })]
	if err := new(tools.Registry).Add(tool); err != nil || tools.Guarded(tool) == tool.ReadOnly() {
		t.Fatalf("%s: %v", name, err)
	}
	result, err := tool.Execute(t.Context(), call, []byte(args))
	return result, asked, err
}

func open(t *testing.T, home, root string) *Store {
	return Open(&kept.Store{Dir: t.TempDir()}, home, root)
}

func pinned(s *Store) string {
	text, _ := s.Index()
	return text
}

func TestRememberAndForgetNeedAPerson(t *testing.T) {
	home, no := t.TempDir(), errors.New("no")
	s := open(t, home, "/project")
	const fact = `{"name":"db port","description":"数据库端口","content":"It is 5433.","path":"/elsewhere"}`
	if _, asked, err := use(t, s, "remember", fact, no); err != no || pinned(s) != "" || asked.Effect != tools.EffectMemory || !strings.Contains(asked.Preview, "5433") {
		t.Fatalf("%+v, %v", asked, err)
	}
	use(t, s, "remember", fact, nil)
	if index := pinned(s); !strings.Contains(index, "[db-port](db-port.md) — 数据库端口") || strings.Contains(index, "5433") || pinned(open(t, home, "/other")) != "" {
		t.Error(index)
	}
	for _, args := range []string{`{"name":"DB-Port.md"}`, `{"query":"端口是多少"}`, `{"query":"5433"}`} {
		if got, _, err := use(t, s, "memory", args, nil); !strings.Contains(got, "It is 5433.") {
			t.Errorf("%s: %q, %v", args, got, err)
		}
	}
	if _, asked, _ := use(t, s, "remember", strings.Replace(fact, "5433", "1", 1), no); !strings.Contains(asked.Preview, "5433") {
		t.Errorf("the card hides what is replaced: %s", asked.Preview)
	}
	if _, _, err := use(t, s, "forget", `{"name":"db-port"}`, no); err != no || pinned(s) == "" {
		t.Errorf("got %v", err)
	}
	_, _, err := use(t, s, "forget", `{"name":"db-port"}`, nil)
	archived, _ := filepath.Glob(filepath.Join(s.dirs[Project], ".archive", "*db-port.md"))
	if err != nil || pinned(s) != "" || len(archived) != 1 {
		t.Errorf("%v, %q, %v", err, pinned(s), archived)
	}
}

func TestBadFactsAreRefused(t *testing.T) {
	home := t.TempDir()
	write(t, home, "outside.md", "secret")
	s := open(t, home, "/project")
	bad := []Fact{{Name: "x", Scope: "../..", Content: "c"}, {Name: "x", Type: "odd", Content: "c"}, {Name: "x"}, {Name: "x", Content: strings.Repeat("c", maxContent+1)}}
	for _, name := range []string{"../../outside", filepath.Join(home, "outside"), `a\b`, "", "..", ".lock", "Memory", strings.Repeat("n", 300)} {
		bad = append(bad, Fact{Name: name, Content: "c"})
		if _, err := s.Read("", name); !errors.Is(err, ErrNotFound) {
			t.Errorf("reading %q: %v", name, err)
		}
	}
	for _, fact := range bad {
		if _, err := s.Save(t.Context(), fact); !errors.Is(err, ErrInvalid) {
			t.Errorf("saving %q: %v", fact.Name, err)
		}
	}
}

func TestStoredFormats(t *testing.T) {
	home := t.TempDir()
	if err := errors.Join(os.CopyFS(filepath.Join(home, "memory/global"), os.DirFS("testdata/format1")),
		os.CopyFS(filepath.Join(home, "projects/-my-app/memory"), os.DirFS("testdata/npm"))); err != nil {
		t.Fatal(err)
	}
	const newer = "---\nformat: 2\n---\nx"
	write(t, home, "memory/global/newer.md", newer)
	s := open(t, home, "/my/app")
	facts, problems := s.List()
	var got []string
	for _, fact := range facts {
		got = append(got, fact.show())
	}
	if !slices.Equal(got, []string{
		"release-branch (scope project, type project): Releases: cut from stable\n\nCut releases from `stable`.",
		"likes (scope global, type user): Likes quince\n\nLikes quince, poached.",
	}) || !strings.Contains(fmt.Sprint(problems), "memory format 2") {
		t.Errorf("%q, %v", got, problems)
	}
	if index := pinned(s); strings.Count(index, "cut from stable") != 1 || strings.Count(index, "Likes quince") != 1 {
		t.Error(index)
	}
	_, err := s.Save(t.Context(), Fact{Name: "newer", Scope: Global, Content: "y"})
	if data, _ := os.ReadFile(filepath.Join(home, "memory/global/newer.md")); err == nil || string(data) != newer {
		t.Errorf("%q, %v", data, err)
	}
}

func TestFilesEditedByHand(t *testing.T) {
	s := open(t, t.TempDir(), "/project")
	write(t, s.dirs[Global], "MEMORY.md", "\ufeffMy own note.\r\n* [Tea](<My Tea.MD>): green\r\n", "My Tea.MD", "Green tea.", "unlisted.md", "# Has a cat\r\n")
	gone, err := s.Save(t.Context(), Fact{Name: "gone", Scope: Global, Content: "Soon gone."})
	if err = errors.Join(err, os.Remove(gone.Path)); err != nil {
		t.Fatal(err)
	}
	if index := pinned(s); !strings.HasSuffix(index, "## global\nMy own note.\n* [Tea](<My Tea.MD>): green\n- [unlisted](unlisted.md) — Has a cat\n") {
		t.Error(index)
	}
	if err := s.Delete(t.Context(), Global, "my tea"); err != nil || strings.Contains(pinned(s), "Tea") {
		t.Errorf("%v\n%s", err, pinned(s))
	}
}

func TestManyFacts(t *testing.T) {
	home := t.TempDir()
	var all sync.WaitGroup
	for i := range 30 {
		all.Go(func() {
			open(t, home, "/p").Save(t.Context(), Fact{Name: fmt.Sprint("f", i), Description: strings.Repeat("字", 290), Content: "c"})
		})
	}
	all.Wait()
	s := open(t, home, "/p")
	x, err := readIndex(s.dirs[Project])
	if index := pinned(s); err != nil || len(x.lines) != 30 || utf8.RuneCountInString(index) > maxPinned+250 || !strings.Contains(index, "more lines") {
		t.Errorf("%v, %d lines\n%s", err, len(x.lines), index)
	}
}

func TestInstructions(t *testing.T) {
	home, root := t.TempDir(), t.TempDir()
	write(t, home, "REASONIX.md", "Mine, not @config.toml.", "config.toml", "No.", "no.md", "No.")
	write(t, root, "agents.md", "\ufeffTop.\r\n", "CLAUDE.md", "Top.", "a/AGENTS.md", "See @docs/t.md，and (@../up.md). Not @nobody.md, `@no.md`, a@no.md, @.env or @"+filepath.Join(home, "no.md"),
		"a/no.md", "No.", "a/.env", "No.", ".claude/CLAUDE.md", "Gr\xf6\xdfe: @../package.json", "package.json", "{}", "a/.claude/other", "", "a/docs/t.md", "Imported.", "up.md", "Up.",
		"a/b/REASONIX.md", strings.Repeat("长", 500_000), "a/b/AGENTS.md", "hidden", "a/b/c/AGENTS.md", "Below.")
	workspace := filepath.Join(root, "a", "b")
	in := LoadInstructions(home, root, workspace, func(path string) (*os.File, error) {
		if path == filepath.Join(workspace, "AGENTS.md") {
			return nil, errors.New("out of reach")
		}
		return os.Open(path)
	})
	var labels []string
	for _, file := range in.Files {
		labels = append(labels, strings.Fields(file.Label)[0])
	}
	if !slices.Equal(labels, []string{"REASONIX.md", "../../agents.md", "../../.claude/CLAUDE.md", "../../package.json", "../AGENTS.md", "../docs/t.md", "../../up.md", "REASONIX.md"}) || len(in.Problems) != 2 {
		t.Errorf("%q, %v", labels, in.Problems)
	}
	if prompt := in.Prompt(); !strings.Contains(prompt, "Größe") || !strings.Contains(prompt, "as windows-1252") || !strings.Contains(prompt, "Cut here") || utf8.RuneCountInString(prompt) > maxInstruction+1000 {
		t.Errorf("%.500s", prompt)
	}
}

func TestOff(t *testing.T) {
	home := t.TempDir()
	write(t, home, "AGENTS.md", "x", "memory/global/a.md", "x", "memory/global/MEMORY.md", "x")
	t.Setenv("REASONIX_MEMORY", "OFF")
	s := open(t, home, home)
	facts, _ := s.List()
	_, err := s.Save(t.Context(), Fact{Name: "b", Content: "c"})
	if len(facts)+len(s.Tools()) > 0 || pinned(s)+LoadInstructions(home, home, home, nil).Prompt() != "" || !errors.Is(err, ErrOff) {
		t.Errorf("%v, %v", facts, err)
	}
}
