package pathname

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reasonix/tools/sandbox"
)

const screenshot = "Screenshot 2025-01-02 at 3.04.05\u202fPM.png"

func workspace(t *testing.T) *sandbox.Boundary {
	ws, _ := filepath.EvalSymlinks(t.TempDir())
	t.Setenv("HOME", ws)
	for _, name := range []string{"src/a.go", "my notes (1).md", "@types/x.d.ts", "log:12", "log", `"odd"`, "odd", "cafe\u0301/d’été.txt", screenshot, "app/[id]/p.tsx"} {
		os.MkdirAll(filepath.Dir(filepath.Join(ws, name)), 0o755)
		os.WriteFile(filepath.Join(ws, name), nil, 0o644)
	}
	return &sandbox.Boundary{Workspace: ws}
}

func TestMeant(t *testing.T) {
	b := workspace(t)
	for want, typed := range map[string][]string{
		"src/a.go":                       {" src/a.go\n", `"src/a.go"`, "`src/a.go`", "@src/a.go", `@"src/a.go"`, `src\a.go`, "[a](src/a.go)", "src/[a.go](http://a.go)"},
		b.Workspace + "/src/a.go":        {"~/src/a.go", "$HOME/src/a.go", `~\src\a.go`, "file://" + b.Workspace + "/src/a.go", "file://localhost" + b.Workspace + "/src/a.go"},
		b.Workspace + "/my notes (1).md": {"file://" + b.Workspace + "/my%20notes%20(1).md"},
		"my notes (1).md":                {`my\ notes\ \(1\).md`, "'my notes (1).md'"},
		"app/[id]/p.tsx":                 {`app/\[id\]/p.tsx`, `app\[id]\p.tsx`},
		"cafe\u0301/d’été.txt":           {"café/d'été.txt"},
		screenshot:                       {strings.ReplaceAll(screenshot, "\u202f", " ")},
		// A file of the very name wins.
		"@types/x.d.ts": {"@types/x.d.ts"}, "log:12": {"log:12"}, `"odd"`: {`"odd"`},
		// These do not exist yet.
		"src/new.go": {`"src\new.go"`, "@src/new.go"}, "@scope/new.ts": {"@scope/new.ts"}, "new:12": {"new:12"}, "cafe\u0301/new": {"café/new"},
	} {
		for _, typed := range typed {
			if got, lines := Meant(b, typed); got != want || lines != (Lines{}) {
				t.Errorf("%q means %q %v, want %q", typed, got, lines, want)
			}
		}
	}
	for typed, want := range map[string]Lines{
		"src/a.go:12": {12, 12}, "src/a.go:12:5:": {12, 12}, "src/a.go(12,5)": {12, 12}, "@src/a.go#L3-L9": {3, 9}, `"src/a.go":3-9`: {3, 9}, "[a](src/a.go:3-9)": {3, 9},
	} {
		if got, lines := Meant(b, typed); got != "src/a.go" || lines != want {
			t.Errorf("%q means %q %v", typed, got, lines)
		}
	}
}

func TestGuessed(t *testing.T) {
	b := workspace(t)
	for name, want := range map[string]string{
		"/no-workspace/src/a.go": "did you mean src/a.go?", "/home/no-user/project/src/new.go": "did you mean src/new.go?",
		"Q:/code/src/a.go": "did you mean src/a.go?", "/no-workspace": "there is no /no-workspace here. Paths start at the workspace, " + b.Workspace,
		"src/new.go": "", b.Workspace + "/new/file": "", "/": "",
	} {
		if err := Guessed(b, name); (err == nil) != (want == "") || err != nil && !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%s: %v, want %q", name, err, want)
		}
	}
}
