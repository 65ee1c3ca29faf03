package git

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
)

func TestMain(m *testing.M) { browser.Main(m) }

// audit checks a screen at both sizes, and leaves it at a phone's.
func audit(tab *browser.Tab, screen string) {
	tab.Desktop()
	tab.Audit(screen + "-desktop")
	tab.Phone()
	tab.Audit(screen + "-phone")
}

// phone opens a page through nginx, under its sub-path.
func (w *world) phone(s *rig.Server, path string) *browser.Tab {
	tab := browser.Open(w.t, w.Nginx(s).URL+path+"#token="+rig.Token)
	tab.Live()
	tab.Phone()
	return tab
}

func TestConflictsPullRequestsAndIssuesOnThePage(t *testing.T) {
	w := newWorld(t)
	w.Sh("git switch -qc topic; git push -qu origin topic; echo mine > a; git commit -qam Peel")
	w.elsewhere("git switch -q topic && echo theirs > a && git commit -qam theirs")
	w.Sh("git fetch -q")
	forge, s := w.github(), w.Serve("--behind-proxy")
	c := s.Create(rig.Settings{})
	c.Turn("Peel the quinces, and then see to the medlars")
	tab := w.phone(s, "/s/"+c.ID)
	tab.See("#git", "ahead")
	tab.Until(`((name) => name.clientWidth > 0 && name.clientWidth === name.scrollWidth)(document.querySelector("#git .truncate"))`)
	audit(tab, "chip")
	tab.Click("#git", "behind")
	tab.Click("#git-pull", "")
	tab.See("#git-conflicts", "Has markers")
	audit(tab, "conflicts")
	tab.Click("#git-resolve", "")
	tab.See(".message", "A git merge has stopped at conflicts")
	c.Idle()
	tab.Click("#git", "")
	tab.Click("#git-conflicts a", "a")
	tab.Click(".cm-line", "<<<<<<< HEAD")
	tab.Press("a", kb.ModifierCtrl)
	tab.Press("both")
	tab.SaveFile()
	tab.Click("#panel [data-toggle=panel]", "")
	tab.Click("#git", "")
	tab.Click("#git-finish", "")
	tab.See("#git-outcome", "Finished the merge")

	tab.Click("#git-propose", "")
	tab.Fill("#propose-form [name=title]", "Peel <b>them</b>")
	audit(tab, "propose")
	tab.Click("#propose-form .primary", "")
	tab.See("#pull-request", "#7")
	w.holds(*forge.posted.Load(), "them")
	audit(tab, "pull-request")
	tab.Click("#git-feedback", "")
	tab.See(".message", "FAIL TestPeel")

	tab.Click("#show-sidebar", "")
	tab.Click("#new-conversation", "")
	tab.See(".welcome", "")
	tab.Click("#git", "topic")
	tab.Click("#git-issues", "")
	tab.See("#issue-form", "#3 Quinces are sour")
	audit(tab, "issues")
	tab.Click("#issue-form .primary", "")
	tab.Until(`/^Resolve issue #3[^]*Add sugar[^]*Or honey/.test(document.getElementById("text").value)`)
}

func TestANewProjectAndTheAgentsPushOnThePage(t *testing.T) {
	w := newWorld(t)
	address := w.forge()
	tab := w.phone(w.Serve("--behind-proxy"), "/")
	tab.Click("#own-worktree", "")
	tab.See("#carry", "")
	audit(tab, "carry")
	tab.Click("#show-sidebar", "")
	tab.Click("[popovertarget=workspaces]", "")
	tab.Click("#new-project", "")
	tab.Fill("#found-form [name=dir]", w.Root+"/fresh")
	tab.Click("#found-form .primary", "")
	tab.See(".welcome", w.Root+"/fresh")
	tab.Live()
	tab.Click("#git", "main")
	tab.Fill("#git-origin [name=address]", "nonsense")
	tab.Click("#git-origin .btn", "")
	tab.See("#git-outcome", "is not the address")
	tab.Fill("#git-origin [name=address]", address)
	tab.Click("#git-origin .btn", "")
	tab.See("#git-standing", "Not on a remote yet")
	tab.Click("dialog [data-close]", "")

	tab.Fill("#text", "$ git commit -q --allow-empty -m 'Start <anew>' && git push -fu origin main; echo 1 > n")
	tab.Click("#send", "")
	w.holds(tab.See("#cards", "Force or delete on this remote?"), address, "Start <anew>", "FORCES main", "!agent")
	audit(tab, "push-card")
	tab.Click("#cards [value=once]", "")
	for _, answer := range [][2]string{{"Username for", "tester"}, {"Password for", password}} {
		tab.See("#cards", answer[0])
		tab.Fill("#cards [name=field-answer]", answer[1])
		tab.Click("#cards [value=once]", "")
	}
	tab.See(".reply:has(~ .turn-end)", "Done.")
	w.holds(w.pushed(), "main=Start <anew>")

	// An errand can be stopped, and its question outlasts the page that began it.
	tab.Click("#git", "")
	tab.Click("#git-fetch", "")
	tab.Click("#errand-stop", "")
	tab.See("#git-outcome", "Stopped")
	tab.Click("#git-fetch", "")
	tab.See("#errand-question", "Username for")
	tab.Reload()
	tab.See("#git .dot", "")
	tab.Click("#git", "")
	tab.Fill("#errand-answer", "tester")
	tab.Audit("question")
	tab.Click("#errand-yes", "")
	tab.See("#errand-question", "Password for")
	tab.Fill("#errand-answer", password)
	tab.Click("#errand-yes", "")
	tab.See("#git-outcome", "Fetched from origin")
	tab.Click("dialog [data-close]", "")

	// A hook that refuses costs the person no words.
	w.Write(w.Root+"/fresh/.git/hooks/pre-commit", "#!/bin/sh\necho not today; exit 1\n")
	tab.Click("#git", "")
	tab.Click("#git-commit", "")
	tab.Until(`document.querySelector("#commit-form textarea")?.value`)
	tab.Fill("#commit-form textarea", "My own words")
	tab.Click("#commit-form .primary", "")
	tab.See("#git-outcome", "not today")
	tab.Until(`document.querySelector("#commit-form textarea").value === "My own words"`)
	tab.Screenshot("hook-refused")
}
