package page

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func child(tab *browser.Tab, task, state string) {
	tab.Until(`[...document.querySelectorAll(".child")].some((c) => c.textContent.includes("` + task + `") && c.querySelector(".badge")?.textContent === "` + state + `")`)
}

func TestEachTaskOfAFleetShowsItsStateAndStopsAlone(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.ScriptFunc(func(req scripted.Request) scripted.Reply {
		switch said := req.Text(); {
		case len(req.Results()) > 0:
			return scripted.Text("All are back.")
		case strings.Contains(said, "Split the work"):
			// Writers without paths of their own take turns.
			return scripted.Call("fleet", args{"tasks": []args{
				{"prompt": "Break down"}, {"prompt": "Take ages"}, {"prompt": "Never begin"}, {"prompt": "Come last"}, {"prompt": "Lack a model", "model": "absent"},
			}})
		case strings.Contains(said, "Break down"):
			return scripted.Reply{Status: 402, Text: "out of credit"}
		case strings.Contains(said, "Take ages"):
			return scripted.Reply{Text: "Slowly.", Hold: scripted.HoldAfter(0)}
		case strings.Contains(said, "Never begin"):
			t.Error("a stopped task began")
		}
		return scripted.Text("Mine is done.")
	})
	s := r.Serve()
	tab := visit(t, s, "/s/"+s.Create(rig.Settings{}).ID)
	tab.Send("Split the work.")
	for task, state := range map[string]string{"Break down": "Failed", "Take ages": "Running", "Never begin": "Queued", "Come last": "Queued", "Lack a model": "Failed"} {
		child(tab, task, state)
	}
	tab.See(".child", "out of credit")
	tab.Audit("fleet")
	tab.Phone()
	tab.Audit("fleet-phone")
	tab.Desktop()
	tab.Click(".child button", "Stop subagent 3")
	child(tab, "Never begin", "Stopped")
	child(tab, "Take ages", "Running")
	tab.Click(".child button", "Stop subagent 2")
	tab.See(".reply:has(~ .turn-end)", "All are back.")
	tab.Reload()
	for task, state := range map[string]string{"Break down": "Failed", "Take ages": "Stopped", "Never begin": "Stopped", "Come last": "Finished"} {
		child(tab, task, state)
	}
	tab.Gone(".child button", "")
	if got := lastResult(r); !strings.Contains(got, "stopped it before it began") || !strings.Contains(got, "Mine is done.") {
		t.Errorf("the model got %q", got)
	}

	// A fleet whose turn is stopped has not failed.
	tab.Click("#new-conversation", "")
	tab.Until(`location.pathname === "/"`)
	tab.Live()
	tab.Send("Split the work.")
	child(tab, "Take ages", "Running")
	shown(tab, s).Post("cancel")
	tab.See(".step:not(.failed, [open]) .outcome", "stopped")
}

func TestAFailureNeedsYouUntilItIsSeen(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Script(scripted.Reply{Status: 402, Text: "out of credit"})
	s := r.Serve()
	tab, c := visit(t, s, "/"), s.Create(rig.Settings{})
	c.Turn("Migrate the database")
	tab.See("#list", "Needs you")
	tab.Until(`document.title.startsWith("(1) ")`)
	s.Stop()
	s = r.Serve("--addr", s.Addr)
	tab.Reload()
	tab.See("#list", "Needs you")
	tab.Audit("unseen")
	other := tab.Another(s.URL + "/")
	other.Click("#list a", "The turn failed")
	other.See(".callout", "out of credit")
	tab.Gone("#list", "Needs you")
	tab.Until(`!document.title.startsWith("(1) ")`)
}

func TestSetUpTheModelOpensOnItsProvider(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	model := r.Script(scripted.Reply{Status: 401, Text: "bad key"}, scripted.Text("Now it works."))
	tab, c := start(t, r)
	tab.Send("Hello.")
	tab.See(".turn-end a", "Set up the model")
	repair := browser.Eval[string](tab, `document.querySelector(".turn-end a[href*=back]").getAttribute("href")`)
	tab.Click(".turn-end a", "Set up the model")
	tab.See("h2", "Edit scripted")
	tab.Until(`document.querySelector("[name=address]").value === "` + model.URL + `"`)
	tab.Fill("[name=key]", "sk-another-0123456789")
	tab.Press(kb.Enter)
	tab.Click(".callout button", "Retry")
	tab.See(".reply", "Now it works.")
	expectSaid(t, c, "Hello.")

	r.Write(filepath.Join(r.Home, ".env"), "")
	tab.Click("#new-conversation", "")
	tab.See("h2", "Edit scripted")

	// The provider that failed may have been renamed by hand since.
	file := filepath.Join(r.Home, "config.toml")
	r.Write(file, strings.ReplaceAll(r.Read(file), `"scripted"`, `"mine"`))
	tab.Go(browser.Eval[string](tab, "location.origin") + repair)
	tab.See("h2", "Edit mine")
}

func TestBackClosesDrawersAndDialogsOnAPhone(t *testing.T) {
	t.Parallel()
	s := agreeable(t).Serve()
	c := s.Create(rig.Settings{})
	c.Turn("One.")
	tab := visit(t, s, "/usage")
	tab.Phone()
	tab.Go(s.URL + "/s/" + c.ID)
	back := func() { browser.Eval[bool](tab, "(setTimeout(() => history.back()), true)") }
	uncovered := `!document.getElementById("main").inert && location.pathname.endsWith("` + c.ID + `") && !location.search`

	tab.Click("#main [data-toggle=panel]", "")
	tab.See("#panel", "No changes")
	back()
	tab.Until(uncovered)

	tab.Click("#model-picker", "")
	tab.Until(`document.querySelector(":popover-open") && history.state?.covers`)
	back()
	tab.Until(`!document.querySelector(":popover-open") && ` + uncovered)

	tab.Click("#show-sidebar", "")
	tab.Click(".row button", "Actions")
	tab.Click("[role=menuitem]", "Rename")
	tab.See("dialog", "Rename")
	back()
	tab.Gone("dialog", "")
	tab.Until(`document.getElementById("main").inert`)
	back()
	tab.Until(uncovered)

	// What was closed by its button costs no press of Back.
	tab.Click("#main [data-toggle=panel]", "")
	tab.See("#panel", "No changes")
	tab.Click("#panel [data-toggle=panel]", "")
	tab.Until(uncovered)
	back()
	tab.Until(`location.pathname === "/usage"`)
}

func TestTurnsOfADiscardedWorktreeOfferNoUndo(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.GitInit()
	r.Script(write("a.txt", "a\n"), scripted.Text("Written."))
	s := r.Serve()
	c := s.Create(rig.Settings{Worktree: true})
	c.Turn("Write it.")
	tab := visit(t, s, "/s/"+c.ID)
	tab.See(".changed button", "Undo")
	tab.Click("[popovertarget=own-menu]", "")
	tab.Click("[role=menuitem]", "Discard")
	tab.See(".changed", "has been removed")
	tab.Gone(".changed :is(button, a)", "")
	tab.Audit("discarded")
	tab.Go(s.URL + "/kept")
	tab.Click("button", "Restore")
	tab.Idle()
	tab.Go(s.URL + "/s/" + c.ID)
	tab.Click(".changed button", "Undo")
	tab.See(".remark", "Restored 1 file")
}

func TestAMessyHistoryReadsRightInChinese(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	refused := scripted.Reply{Status: 402, Text: "out of credit"}
	r.Script(write("a.txt", "a\n"), scripted.Call("task", args{"prompt": "看一看"}), scripted.Text("看过了。"), scripted.Text("写好了。"), refused, refused)
	s := r.Serve()
	c := s.Create(rig.Settings{})
	for _, text := range []string{"写文件", "/undo", "再来", "/retry"} {
		c.Turn(text)
	}
	tab := visit(t, s, "/s/"+c.Fork().ID+"?tab=activity")
	browser.Eval[string](tab, `document.cookie = "reasonix_language=zh-CN; path=/"`)
	tab.Reload()
	tab.See("h1", "分叉")
	tab.See(".child strong", "子智能体")
	tab.See(".remark:has(button)", "已恢复 1 个文件 · 撤销了")
	if page := tab.See("#blocks", ""); strings.Count(page, "撤销了") != 1 {
		t.Errorf("the undo is told twice:\n%s", page)
	}
	if head := tab.See(".stretch-head", "已回退"); !strings.Contains(head, "失败") {
		t.Errorf("the turn that was retried: %q", head)
	}
	tab.Audit("messy")
}
