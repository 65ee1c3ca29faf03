package review

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers"
	"reasonix/providers/scripted"
)

func TestCommentsSurviveAReloadAndGoAsOneMessage(t *testing.T) {
	r := repository(t)
	r.Script(append(fix(), scripted.Text("I will."))...)
	tab, c := played(t, r, "?tab=changes")
	tab.See("#panel .added mark", "localPath")
	tab.Click(`#panel [data-path="auth/login.go"] .added .sign`, "")
	tab.Fill(".comment.editing textarea", "What about <b>//other.example</b>?")
	tab.Press(kb.Enter)
	tab.Press(kb.ArrowUp + kb.Enter)
	tab.Fill(".comment.editing textarea", "Half writ")
	tab.Reload()
	tab.Live()
	tab.See(".diff .comment p", "<b>//other.example</b>")
	tab.Until(`document.querySelector(".comment.editing textarea")?.value === "Half writ"`)
	audit(tab, "changes")

	tab.Click("#diff-layout", "")
	tab.See("#panel .pair + .comment", "What about")
	tab.Audit("changes-split")
	tab.Click("[data-send-comments]", "")
	tab.See(".prose", "I will.")
	tab.Gone(".comment", "")
	holds(t, c.Said(providers.RoleUser)[1], "auth/login.go:11\n```\n\treturn localPath(next)\n```\nWhat about", "auth/login.go:11, before the change", "Half writ")
}

func TestRevertUndoAndRedo(t *testing.T) {
	r := rig.New(t)
	r.Write("auth/login.go", login)
	model := r.Script(append(fix(), scripted.Text("Seen."))...)
	tab, c := played(t, r, "?tab=changes")
	tab.Click("#changes-actions button", "Undo turn")
	tab.See("#changes-actions button", "Redo turn")
	if r.Read("auth/login.go") != login || r.Exists("NOTES.md") {
		t.Fatal("the turn was not undone")
	}
	tab.Click("#changes-actions button", "Redo turn")
	tab.Click(`[aria-label="Revert auth/login.go"]:enabled`, "")
	tab.See(`[data-path="auth/login.go"] .badge`, "Reverted")
	if r.Read("auth/login.go") != login || !r.Exists("NOTES.md") {
		t.Error("revert should put back one file and spare the other")
	}
	c.Turn("Go on")
	holds(t, model.Last().Text(), "The user reverted auth/login.go")

	tab.Click("#panel .tabs a", "Working tree")
	tab.See("#panel .empty", "Not a git repository")
	tab.Audit("changes-without-git")
}

func TestCommitWithASuggestedMessage(t *testing.T) {
	r := repository(t)
	r.Configure("[permissions]\ndeny = [\"Read(.env)\"]\n[sandbox]\nforbid_read = [\"private\"]")
	r.Write(".env", "TOKEN=hunter2")
	r.Write("private/key", "hunter2")
	r.Write("mine.txt", "my own work\n")
	model := r.Script(append(fix(), scripted.Text("Seen."))...)
	model.SetAside(func(scripted.Request) scripted.Reply { return scripted.Text("Stop the login loop") })
	tab, c := played(t, r, "?tab=changes&scope=git")
	tab.See("#changes-summary", "3 files")
	tab.Click("#commit", "")
	tab.Until(`document.querySelector("#commit-form textarea")?.value === "Stop the login loop"`)
	audit(tab, "commit")
	tab.Click(`#commit-form [value="mine.txt"]`, "")
	tab.Until(`document.querySelector("#commit-form textarea").value`) // which is suggested anew
	tab.Click("#commit-form button.primary", "")
	tab.See("#changes-summary", "1 file")
	holds(t, r.Sh("git show --name-only --format=%s"), "Stop the login loop\n\nNOTES.md\nauth/login.go")

	tab.Send("/commit ")
	tab.See("#commit-form", "mine.txt")
	tab.Until(`document.querySelector("#commit-form textarea").value === "Stop the login loop"`)
	tab.Press(kb.Escape)
	fresh := tab.Another(browser.Eval[string](tab, "location.origin"))
	fresh.Send("/commit ")
	fresh.Until(`document.getElementById("text").value === "/commit Stop the login loop"`)
	holds(t, r.Sh("git status --short"), "?? mine.txt")

	c.Send("/commit")
	tab.See("#panel .empty", "Nothing to commit")
	if files := r.Sh("git ls-files"); !strings.Contains(files, "mine.txt") || strings.Contains(files, ".env") || strings.Contains(files, "private") {
		t.Errorf("/commit should take what the review shows, but git now has %q", files)
	}
	for _, aside := range model.Asides() {
		if strings.Contains(aside.Text(), "hunter2") {
			t.Error("a concealed file went to the model")
		}
	}
	c.Turn("Go on")
	holds(t, model.Last().Text(), "The user made the commit")
}

func TestAFileOfSecretsIsNotTicked(t *testing.T) {
	r := repository(t)
	r.Write(".env", "NOTE=private-words\nDB_PASSWORD=swordfish\n")
	model := r.Script(fix()...)
	model.SetAside(func(scripted.Request) scripted.Reply { return scripted.Text("Stop the login loop") })
	tab, _ := played(t, r, "?tab=changes&scope=git")
	tab.Click("#commit", "")
	tab.See("#commit-form", ".env is not ticked: line 2 holds what looks like a secret.")
	tab.Until(`document.querySelector("#commit-form textarea").value !== "" && !document.querySelector('#commit-form [value=".env"]').checked`)
	tab.Click(`#commit-form [value=".env"]`, "")
	tab.Click("#commit-form [data-suggest-again]", "")
	tab.Until(`!document.querySelector("#commit-form [data-suggest-again]").disabled`)
	tab.Click("#commit-form button.primary", "")
	tab.See("#panel .empty", "Nothing to commit")
	asked := model.Asides()[len(model.Asides())-1].Text()
	if holds(t, asked, "added .env"); strings.Contains(asked, "private-words") {
		t.Errorf("the file's content went to the model: %s", asked)
	}
}

func TestThePanelFollowsATurnAndKeepsThePlace(t *testing.T) {
	r := rig.New(t)
	var long strings.Builder
	for i := range 200 {
		fmt.Fprintf(&long, "line %d\n", i+1)
	}
	hold := scripted.HoldAfter(0)
	second := write("z.txt", "second\n")
	second.Hold = hold
	r.Script(write("a.txt", long.String()), second, scripted.Text("Written."), write("b.txt", "later\n"), scripted.Text("Again."))
	s := r.Serve()
	c := s.Create(rig.Settings{})
	tab := visit(t, s.Client, c, "?tab=changes")
	tab.See("#panel .empty", "No changes")
	c.Send("Write two files")
	tab.See("#changes-summary", "The running turn")
	tab.Click(`#panel .line[data-new="100"] .sign`, "")
	tab.Fill(".comment.editing textarea", "Typing")
	const top = `Math.round(document.querySelector('#panel .line[data-new="100"]').getBoundingClientRect().top)`
	before := browser.Eval[int](tab, top)

	hold.Release()
	tab.See("#changes-summary", "Write two files")
	tab.See(`#panel [data-path="z.txt"] .line`, "second")
	tab.Until(`document.activeElement.value === "Typing"`)
	if after := browser.Eval[int](tab, top); after != before {
		t.Errorf("the line moved from %d to %d", before, after)
	}

	c.Turn("Write a third")
	tab.Click("#changes-summary button", "Write a third")
	tab.Click("#turn-menu a", "Write two files")
	tab.See("#changes-summary .tally", "2 files")
	tab.Click("#panel .tabs a", "Conversation")
	tab.See("#changes-summary .tally", "3 files")
}
