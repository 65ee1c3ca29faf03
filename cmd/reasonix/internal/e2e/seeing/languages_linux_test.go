package seeing

import (
	"go/build"
	"os"
	"slices"
	"strings"
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func goProject(t *testing.T) *rig.Rig {
	t.Parallel()
	r := rig.New(t)
	r.Env = append(r.Env, "PATH="+os.Getenv("PATH")+":"+build.Default.GOPATH+"/bin")
	r.Write("go.mod", "module example.test/shop\n\ngo 1.22\n")
	r.Write("main.go", "\ufeffpackage main\r\n\r\nfunc main() {\r\n\tprintln(old, total())\r\n}\r\n")
	r.Write("total.go", "package main\n\nfunc total() int {\n\treturn 1\n}\n")
	return r
}

var (
	breakCaller = scripted.Call("edit_file", args{"path": "total.go", "old_string": "total()", "new_string": "total(n int)"})
	// The question waits its turn at the server, so the check has ended by the next step.
	findUses = scripted.Call("lsp", args{"action": "references", "path": "total.go", "symbol": "total"})
)

func TestTheModelHearsWhatItBroke(t *testing.T) {
	r := goProject(t)
	model := r.Script(breakCaller, findUses, findUses, scripted.Text("Done."))
	result := r.Run("run", "Go.")
	text := model.Last().Text()
	if strings.Count(text, "main.go:4: not enough arguments") != 1 || strings.Contains(text, "undefined: old") || !strings.Contains(text, "main.go:4: println(old, total())") {
		t.Errorf("%s\nthe model heard:\n%s", result.Stderr, text)
	}
}

func TestLanguageServersCanBeTurnedOff(t *testing.T) {
	r := goProject(t)
	r.Shadow("gopls", "exit 1")
	for settings, on := range map[string]bool{"": true, "[tools]\nlanguage_servers = false": false} {
		r.Write("total.go", "package main\n\nfunc total() int { return 1 }\n")
		model := r.Script(breakCaller, findUses, findUses, scripted.Text("Done."))
		r.Configure(settings)
		result := r.Run("run", "Go.")
		if slices.Contains(model.Last().ToolNames(), "lsp") != on || strings.Contains(result.Stderr, "Edits are not checked by gopls") != on {
			t.Errorf("with %q the tools are %v, and it said %q", settings, model.Last().ToolNames(), result.Stderr)
		}
	}
}
