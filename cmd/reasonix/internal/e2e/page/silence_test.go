package page

import (
	"testing"

	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func TestASilentModelIsShownAndRetriedWithoutLosingTheWork(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	hung := scripted.HoldAfter(0)
	tab, c := start(t, r, write("a.txt", "kept\n"), scripted.Reply{Hold: hung}, scripted.Text("At last."))
	c.Send("Go.")
	tab.See("#status", "has been silent for 0:1")
	tab.Audit("silence")
	browser.Eval[string](tab, `document.cookie = "reasonix_language=zh-CN; path=/"`)
	tab.Reload()
	tab.Live()
	tab.See("#status", "已无响应")
	tab.Click("#status button", "重试")
	tab.See(".reply:not(.draft)", "At last.")
	if rig.Await(t, hung.Dropped(), "the silent request to be given up"); r.Read("a.txt") != "kept\n" {
		t.Error("the work was undone")
	}
}
