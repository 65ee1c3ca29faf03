package page

import (
	"strings"
	"testing"

	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func TestAJobsNetworkCardInBothLanguages(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Sh("mkfifo go")
	tab, _ := start(t, r, scripted.Call("bash", args{"command": "cat go; curl -f http://refused.test", "background": true}), scripted.Text("Started."),
		scripted.Call("job_output", args{"id": "job1", "wait": 60}), scripted.Text("It was refused."))
	tab.Send("Start it.")
	tab.See(".reply", "Started.")
	r.Sh(": > go")
	for _, text := range []string{"Let a command connect", "curl -f", "let commands connect to refused.test:80"} {
		tab.See(".card", text)
	}
	tab.Audit("network-card")
	browser.Eval[string](tab, `document.cookie = "reasonix_language=zh-CN; path=/"`)
	tab.Reload()
	tab.Live()
	tab.See(".card", "允许命令连接 refused.test:80")
	tab.Fill(".card .reason", "wrong host")
	tab.Click(".card button", "拒绝")
	tab.Gone(".card", "")
	tab.Send("How did it go?")
	if tab.See(".reply", "It was refused."); !strings.Contains(lastResult(r), "wrong host") {
		t.Errorf("the model got %q", lastResult(r))
	}
}
