package skills

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// tree writes files, given as name and content; "-> target" makes a link.
func tree(t *testing.T, files ...string) Sources {
	base := t.TempDir()
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(base, pair[0])
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if target, ok := strings.CutPrefix(pair[1], "-> "); ok {
			err = errors.Join(err, os.Symlink(filepath.Join(base, target), path))
		} else {
			err = errors.Join(err, os.WriteFile(path, []byte(pair[1]), 0o644))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return Sources{Home: filepath.Join(base, "home"), UserHome: filepath.Join(base, "user"), Workspace: filepath.Join(base, "ws"),
		Open: func(path string) (*os.File, error) {
			if real, _ := filepath.EvalSymlinks(path); filepath.Base(real) == "secret" {
				return nil, errors.New("hidden")
			}
			return os.Open(path)
		}}
}

const project = "ws/.reasonix/skills/"

func runSkill(t *testing.T, sources Sources, args string) string {
	result, err := Tool(func() *Catalog { return Load(sources) }).Execute(t.Context(), nil, []byte(args))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestLoad(t *testing.T) {
	sources := tree(t,
		project+"tidy/skill.MD", "---\ndescription: Ours\n---\nSweep.",
		project+"tidy/references/more.md", "---\ndescription: Not a skill\n---\nx",
		project+"Flat.MD", "# Flat one\nDo it.",
		project+"README.md", "About these.",
		project+"group/inner/SKILL.md", "---\nname: Other Name\n---\nInner.",
		project+"group/notes.md", "Just notes.",
		project+"group/loop", "-> "+project,
		project+"linked", "-> shared/linked", "shared/linked/SKILL.md", "Linked.",
		project+"leak.md", "-> secret", "secret", "KEY=1",
		project+"broken.md", "---\nname: broken\nBody",
		project+"empty.md", "",
		project+"off.md", "Off.",
		"user/.agents/skills/excluded.md", "Excluded.",
		"home/skills/TIDY.md", "Theirs.",
		"home/skills/review.md", "My own review.",
		"user/.claude/agents/helper.md", "---\ntools: Read, Grep, Bash(git:*)\nmodel: sonnet\n---\nHelp.",
	)
	sources.Disabled, sources.Excluded = []string{"OFF"}, []string{filepath.Join(sources.UserHome, ".agents", "skills")}
	c := Load(sources)
	var got []string
	for _, s := range c.Skills {
		got = append(got, fmt.Sprint(s.Scope, " ", s.Name))
	}
	want := []string{"project Other-Name", "project linked", "project tidy", "project Flat", "global review", "global helper", "builtin explore", "builtin research"}
	if !slices.Equal(got, want) || len(c.Shadowed) != 2 {
		t.Errorf("got %q and %d shadowed", got, len(c.Shadowed))
	}
	if said := fmt.Sprint(c.Problems); len(c.Problems) != 3 || !strings.Contains(said, "leak.md: hidden") || !strings.Contains(said, "never ends") {
		t.Error(said)
	}
	if s, _ := c.Find("/INNER"); s.Body != "Inner." {
		t.Errorf("%+v", s)
	}
	if s, _ := c.Find("helper"); !s.Subagent || s.Model != "" || !slices.Equal(s.Tools, []string{"read_file", "grep", "Bash(git:*)"}) {
		t.Errorf("%+v", s)
	}
}

func TestBuiltinProfiles(t *testing.T) {
	c := Load(Sources{})
	for _, p := range c.Profiles() {
		if !p.ReadOnly || p.Description == "" || p.Body == "" {
			t.Errorf("%+v", p)
		}
	}
	if len(c.Profiles()) != 3 || len(c.Problems) > 0 {
		t.Errorf("%+v", c)
	}
}

func TestRunSkill(t *testing.T) {
	sources := tree(t, project+"ship/SKILL.md", "---\ndescription: 发布新版本\n---\nRun scripts/go.sh $1 for $ARGUMENTS; pid $$.")
	for args, want := range map[string]string{
		`{"name":"Ship","arguments":"v2"}`: filepath.Join(sources.Workspace, ".reasonix/skills/ship") + ", where its relative paths start.\n\nRun scripts/go.sh $1 for v2; pid $$.",
		`{"name":"怎么发布"}`:                  "These match:\n- ship: 发布新版本\n",
		`{"name":"../../zzz"}`:             "These exist:\n- ship",
		`{"name":"explore"}`:               `call task with profile "explore"`,
	} {
		if got := runSkill(t, sources, args); !strings.Contains(got, want) {
			t.Errorf("%s gave\n%s", args, got)
		}
	}
}

func TestTheIndexIsBounded(t *testing.T) {
	for _, count := range []int{1, 20, 300} {
		files := []string{project + "quiet.md", "---\ninvocation: manual\n---\nx"}
		for i := range count {
			files = append(files, fmt.Sprintf("%ss%03d.md", project, i), fmt.Sprintf("---\ndescription: topic%03d %s\n---\nBODY", i, strings.Repeat("字", 500)))
		}
		sources := tree(t, files...)
		index, last := Load(sources).Index(), fmt.Sprintf("s%03d", count-1)
		if utf8.RuneCountInString(index) >= maxIndex || strings.Contains(index, "BODY") || strings.Contains(index, "quiet") ||
			strings.Contains(index, last) == (count == 300) || strings.Contains(index, "more are not listed") != (count == 300) {
			t.Errorf("%d skills:\n%s", count, index)
		}
		if found := runSkill(t, sources, fmt.Sprintf(`{"name":"topic%03d"}`, count-1)); !strings.Contains(found, last) {
			t.Error(found)
		}
	}
}

func TestCommands(t *testing.T) {
	c := LoadCommands(tree(t,
		"ws/.reasonix/commands/git/Sync.md", "---\ndescription: Sync\nargument-hint: [remote] [branch]\n---\nOurs",
		"ws/.reasonix/commands/leak.md", "-> secret", "secret", "KEY=1",
		"ws/.reasonix/commands/empty.md", "---\ndescription: x\n---\n",
		"home/commands/git/sync.md", "Theirs",
		"home/commands/a/twice.md", "1", "home/commands/b/twice.md", "2", "home/commands/notes.txt", "x",
	))
	for _, name := range []string{"git:sync", "/git/SYNC", "sync"} {
		if got, _ := c.Find(name); got.Body != "Ours" || got.ArgumentHint != "[remote] [branch]" {
			t.Errorf("%s: %+v", name, got)
		}
	}
	if _, ok := c.Find("twice"); ok || len(c.Commands) != 3 || len(c.Shadowed) != 1 || len(c.Problems) != 2 {
		t.Errorf("%+v", c)
	}
}

func TestExpand(t *testing.T) {
	for _, c := range [][3]string{
		{"Price $1 at $$5, given: $ARGUMENTS", " jam today ", "Price jam at $5, given: jam today"},
		{"$2|$1|$3|", `"a b" 'c "d"'`, `c "d"|a b||`},
		{"$1|$2|$3", `don't C:\dir "open`, `don't|C:\dir|"open`},
		{"$1|$2", "“甲 乙”\u3000丙", "甲 乙|丙"},
		{"$1|$2", `city="New York" a=b`, "city=New York|a=b"},
		{"$1|$2", `"" x`, "|x"},
		{"$1 $ARGUMENTS", "$2 $$ $ARGUMENTS", "$2 $2 $$ $ARGUMENTS"},
		{"$10 $$1 $0 $HOME $99999999999999999999$", "1 2 3 4 5 6 7 8 9 ten", "ten $1 $0 $HOME $"},
		{"Review.", "this\nfile", "Review.\n\nthis\nfile"},
	} {
		if got := (Command{Body: c[0]}).Expand(c[1]); got != c[2] {
			t.Errorf("%q with %q gave %q", c[0], c[1], got)
		}
	}
}

func TestEditingAProfile(t *testing.T) {
	sources := tree(t, "ws/keep", "")
	profile := Skill{Name: "审查", Scope: Project, Description: "Checks: #1", Body: "---\nLook.", Model: "a/b", Tools: []string{"grep"}, ReadOnly: true}
	path, err := CreateProfile(sources, profile)
	if err = errors.Join(err, EditProfile(sources, "审查", func(s *Skill) { s.Effort, s.Path = "high", "/elsewhere" })); err != nil {
		t.Fatal(err)
	}
	got, _ := Load(sources).Find("审查")
	if got.Manual || !got.Subagent || !got.ReadOnly || got.Path != path || fmt.Sprint(got.Description, got.Body, got.Model, got.Effort, got.Tools) != "Checks: #1---\nLook.a/bhigh[grep]" {
		t.Errorf("%+v", got)
	}
	if _, err := CreateProfile(sources, profile); !errors.Is(err, ErrExists) {
		t.Errorf("got %v", err)
	}
	if err := DeleteProfile(sources, "审查"); err != nil || !errors.Is(DeleteProfile(sources, "审查"), ErrNotFound) {
		t.Errorf("got %v", err)
	}
	for _, profile.Name = range []string{"", "..", "../x", "a/b", "a b", ".x"} {
		if _, err := CreateProfile(sources, profile); !errors.Is(err, ErrInvalid) {
			t.Errorf("%q: %v", profile.Name, err)
		}
	}
}

func TestRichSkillsAreNotFlattened(t *testing.T) {
	const simple = "---\ndescription: d\ninvocation: manual\nrunAs: subagent\n---\nBody"
	sources := tree(t,
		project+"bundle/SKILL.md", simple, project+"bundle/scripts/x.sh", "",
		project+"field.md", strings.Replace(simple, "runAs", "license: MIT\nrunAs", 1),
		project+"plain.md", "Body",
		project+"link.md", "-> outside.md", "outside.md", simple,
	)
	for _, name := range []string{"bundle", "field", "plain", "link"} {
		if edit, remove := EditProfile(sources, name, func(*Skill) {}), DeleteProfile(sources, name); !errors.Is(edit, ErrRich) || !errors.Is(remove, ErrRich) {
			t.Errorf("%s: %v, %v", name, edit, remove)
		}
	}
	sources = tree(t, "ws/.reasonix", "-> outside", "outside/keep", "")
	if _, err := CreateProfile(sources, Skill{Name: "x", Scope: Project, Description: "d", Body: "b"}); err == nil {
		t.Error("a profile was written through a link")
	}
}

func BenchmarkLoadWithoutFiles(b *testing.B) {
	sources := Sources{Home: b.TempDir(), UserHome: b.TempDir(), Workspace: b.TempDir()}
	for b.Loop() {
		Load(sources).Index()
		LoadCommands(sources)
	}
}
