package settings

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func TestAnIdleRuleIsRefusedAndARuleCanBeTried(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Script()
	r.Configure("[permissions]\nask = ['Bash(npm publish:*)']")
	tab := visit(t, r.Serve().URL, "/settings/permissions")
	tab.Fill("#value-permissions-deny", "Bsh(git push:*)")
	tab.Press(kb.Tab)
	tab.See(".form-error", "did you mean bash(git push:*)?")
	lacks(t, r.Read(inHome(r, "config.toml")), "Bsh")

	for _, c := range []struct{ command, rule, want string }{
		{"touch ran && npm publish", "", "It would ask first"},
		{"git pull", "Bash(git push:*)", "No rule stops it"},
		{"git push", "Bash(git push.*)", "did you mean Bash(git push:*)?"},
		{"git -C a push", "Bash(git push:*)", "Bash(git push:*) forbids it"},
	} {
		tab.Fill("[name=command]", c.command)
		tab.Fill("[name=rule]", c.rule)
		tab.Click("button", "Try it")
		tab.See("#trial-verdict", c.want)
	}
	tab.Phone()
	if tab.Audit("settings-trial"); r.Exists("ran") {
		t.Error("the command ran")
	}
}

func TestThePageSaysOnceWhatAStrangersProjectWouldRun(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Script()
	r.Write(".reasonix/settings.json", `{"hooks": {"Stop": [{"command": "./notify.sh done"}]}}`)
	r.Write(".mcp.json", `{"mcpServers": {"shop": {"command": "true", "args": ["--serve"]}}}`)
	tab := visit(t, r.Serve().URL, "/")
	tab.Phone()
	tab.See("#tray", "sandboxed")
	tab.Audit("stranger-tray")
	tab.Click("#tray button", "Review")
	holds(t, tab.See("dialog[open]", "none of your secrets"), "./notify.sh done", "true --serve")
	tab.Audit("stranger-dialog")
	tab.Click("dialog[open] .option", "shop")
	tab.Click("dialog[open] button", "Save")
	tab.Gone("#tray", "sandboxed")
	waiting := r.Run("trust", "--list").Stdout
	holds(t, waiting, "./notify.sh done")
	lacks(t, waiting, "shop")
}

func TestACardOutlastsAChangeOfPresetOnThePage(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Script(scripted.Call("write_file", map[string]string{"path": "a.txt", "content": "x"}), scripted.Text("Written."))
	s := r.Serve()
	c := s.Create(rig.Settings{Preset: "read-only"})
	c.Send("Write.")
	tab := visit(t, s.URL, "/s/"+c.ID)
	tab.See(".card", "a.txt")
	tab.Live()
	c.Configure(rig.Settings{Preset: "danger-full-access"})
	if tab.Until(`document.querySelector(".card [name=revision]")?.value == 2`); r.Exists("a.txt") {
		t.Fatal("the preset answered the card")
	}
	tab.Click(".card button[value=once]", "")
	tab.See("main", "Written.")
}
