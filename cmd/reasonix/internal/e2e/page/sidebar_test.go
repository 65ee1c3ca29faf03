package page

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func pick(tab *browser.Tab, title, action string) {
	tab.Click(".row button", "“"+title+"”")
	tab.Click("#row-menu [role=menuitem]", action)
}

func TestFilingAndSearching(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	for i := range 45 {
		stored(t, r, fmt.Sprintf("Old task %d", i), exchanges(1)...)
	}
	r.Script(scripted.Text("数据库迁移已经完成。"))
	s := r.Serve()
	tab := visit(t, s, "/")
	tab.Click("#list button", "Show more")
	tab.Until(`document.querySelectorAll(".row").length === 45`)

	c := s.Create(rig.Settings{})
	c.Turn("Migration")
	pick(tab, "Migration", "Rename")
	tab.See("dialog", "Rename")
	tab.Audit("rename")
	tab.Press("<i>Move</i>" + kb.Enter)
	pick(tab, "<i>Move</i>", "Pin")
	tab.See("#list", "Pinned\n<i>Move</i>")

	tab.Fill("#list-filter input", "迁移")
	tab.See(".row small", "数据库迁移")
	tab.Audit("search")
	tab.Click(".row a", "Move")
	tab.See("h1", "<i>Move</i>")
	tab.Live()
	tab.Click("[popovertarget=own-menu]", "")
	tab.See("#own-menu", "Export as Markdown")
	tab.Audit("actions")
	for _, address := range browser.Eval[[]string](tab, `[...document.querySelectorAll("#own-menu a")].map((a) => a.pathname)`) {
		if export := s.Must(http.MethodGet, address, nil); !strings.Contains(export.Text, "数据库迁移") || !strings.HasPrefix(export.Header.Get("Content-Disposition"), "attachment") {
			t.Errorf("%s gave %q", address, export.Text)
		}
	}
	tab.Click("#own-menu [role=menuitem]", "Archive")
	tab.See("#heading", "Archived")
	tab.Fill("#list-filter input", "")
	tab.See(".row", "Old task")
	tab.Gone(".row", "Move")
	tab.Click("[popovertarget=more-menu]", "")
	tab.Click("[role=menuitem]", "Archived conversations")
	tab.Gone(".row", "Old task")
	pick(tab, "<i>Move</i>", "Delete")
	tab.See(".welcome", "")
	if status := s.Do(http.MethodGet, c.Path, nil).StatusCode; status != http.StatusNotFound {
		t.Errorf("the deleted conversation answers %d", status)
	}
}

func TestAnotherWorkspaceAndItsWorktree(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Write("manual/README.md", "hello\n")
	r.GitInit()
	r.Script(write("feature.txt", "done\n"), scripted.Text("Built."), write("junk.txt", "no\n"), scripted.Text("Tried."))
	tab := visit(t, r.Serve("--dir", r.Outside), "/")
	tab.Click(".workspace", "")
	tab.Click("[role=menuitem]", "Add a folder")
	tab.Fill("dialog [name=dir]", r.Workspace+"/man")
	tab.Press(kb.Enter)
	tab.Until(`!!document.querySelector("#folders [value*=manual]")`)
	tab.See("dialog .form-error", "/man")
	tab.Audit("folder")
	tab.Fill("dialog [name=dir]", r.Workspace)
	tab.Press(kb.Enter)
	tab.See(".welcome", r.Workspace)

	for _, end := range []struct{ answer, action, verb string }{{"Built.", "Merge back", "Merge"}, {"Tried.", "Discard", "Discard"}} {
		tab.Click("#own-worktree", "")
		tab.Send("Work apart.")
		tab.See(".reply:has(~ .turn-end)", end.answer)
		if r.Exists("junk.txt") || end.verb == "Merge" && r.Exists("feature.txt") {
			t.Fatal("the worktree's file is in the workspace")
		}
		tab.Click("#git", "reasonix/")
		tab.Click("#git-actions .btn", end.action)
		if end.verb == "Merge" {
			tab.Click("dialog .btn.primary", end.verb)
		}
		tab.Gone("#git", "reasonix/")
		tab.Click("#new-conversation", "")
	}
	if !r.Exists("feature.txt") || r.Exists("junk.txt") {
		t.Errorf("the workspace holds: %s", r.Sh("ls"))
	}
}

func TestBadgeAndNotificationWhileAway(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Script(write("a.txt", "one\n"), scripted.Text("Finished."))
	s := r.Serve()
	tab := browser.OpenNotified(t, s.Link)
	tab.Live()
	tab.Click("[popovertarget=more-menu]", "")
	tab.Click("#notify", "")
	tab.Toasted("will tell you")

	// Asked for its notifications, Chromium forgets one that is still on its way to the screen.
	browser.Eval[bool](tab, `(() => {
		const show = ServiceWorkerRegistration.prototype.showNotification;
		ServiceWorkerRegistration.prototype.showNotification = function (title, options) {
			return show.call(this, title, options).then(() => (window.notified = title + ": " + options.body));
		};
		document.hasFocus = () => false;
		return true;
	})()`)
	c := s.Create(rig.Settings{Preset: "read-only"})
	c.Send("Long job")
	tab.See("#list", "Needs you\nLong job")
	tab.Until(`document.title.startsWith("(1) ") && window.notified === "Long job: Needs you"`)
	c.Answer(c.Pending(), event.Once, "")
	tab.Until(`document.title.startsWith("• ") && document.querySelector("link[rel=icon]").href.includes("badged")`)
	tab.Until(`window.notified === "Long job: The turn has ended"`)

	// This one is over between two of the page's updates.
	s.Create(rig.Settings{}).Turn("Short job")
	tab.Until(`window.notified === "Short job: The turn has ended"`)
}
