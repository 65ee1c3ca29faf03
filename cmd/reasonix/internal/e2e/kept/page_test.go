package kept

import (
	"testing"

	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func visit(t *testing.T, s *rig.Server, path string) *browser.Tab {
	t.Helper()
	tab := browser.Open(t, s.URL+path+"#token="+rig.Token)
	tab.Live()
	return tab
}

// audit checks a screen at both sizes.
func audit(tab *browser.Tab, screen string) {
	tab.Audit(screen)
	tab.Phone()
	tab.Audit(screen + "-phone")
	tab.Desktop()
}

func TestRulesFromAStaleTabShowBothSides(t *testing.T) {
	r := repository(t)
	r.Configure("[permissions]\ndeny = [\"Read(old)\", \"Read(same)\"]")
	s := r.Serve()
	tab := visit(t, s, "/settings/permissions")
	form(s, "/ui/settings/preference", "key", "permissions.deny", "value", "Read(old)\nRead(same)\nBash(rm *)")
	form(s, "/ui/settings/preference", "key", "permissions.mode", "value", "deny")

	tab.Fill("#value-permissions-deny", "Read(same)\nRead(mine)")
	browser.Eval[bool](tab, `document.activeElement.blur(), true`)
	holds(t, tab.See("dialog", "changed elsewhere"), "Bash(rm *)", "Read(mine)")
	lacks(t, r.Read(r.Home+"/config.toml"), "mine")
	audit(tab, "stale")
	tab.Click("dialog .primary", "Save")
	tab.See(".toast", "Changed the setting permissions.deny")
	holds(t, r.Read(r.Home+"/config.toml"), `["Read(same)", "Bash(rm *)", "Read(mine)"]`)

	// A tab's own changes are no conflict, however fast they follow each other.
	browser.Eval[bool](tab, `((e) => ["read-only", "workspace-write", "danger-full-access"].every((v) => (e.value = v, e.dispatchEvent(new Event("change", {bubbles: true})))))(document.querySelector("#value-permissions-preset"))`)
	tab.Until(`document.querySelector('#origin-permissions-preset [name=seen]').value === "danger-full-access"`)

	stale := s.Do("POST", "/ui/settings/preference?key=permissions.mode&value=ask&seen=", nil)
	holds(t, stale.Status+stale.Text, "409", `now \"deny\", and yours is \"ask\"`)
}

func TestTheKeptScreenAfterARestart(t *testing.T) {
	r := repository(t, bash(everything), done)
	r.Write("a", "one\nby hand\n")
	s, c, _ := inWorktree(r)
	s.Must("DELETE", c.Path+"/worktree", nil)
	form(s, "/ui/settings/providers/edit", "name", "scripted", "key", "sk-the-new-one")
	revert(s.Client, c, "a")
	s.Kill()

	s = r.Serve()
	tab := visit(t, s, "/s/"+c.ID)
	tab.See(".remark:has(.btn)", "Discarded the worktree")
	audit(tab, "notices")
	tab.Click("nav a", "Kept")
	tab.See(".kept-entry", "Replaced the key of scripted")
	audit(tab, "list")
	tab.Click(".kept-entry a", "Discarded the worktree")
	lacks(t, tab.See(".kept-file", ".env"), "in-worktree")
	audit(tab, "worktree")

	tab.Go(s.URL + "/kept")
	tab.Click(".kept-entry a", "Reverted a")
	tab.See(".kept-file .diff", "by hand")
	tab.Click(".kept-entry .btn", "Restore")
	tab.See(".toast", "Taken back: Reverted a")
	tab.See(".kept-file .badge", "Already as kept")
	equal(t, r.Read("a"), "one\nby hand\n")

	browser.Eval[string](tab, `document.cookie = "reasonix_language=zh-CN; path=/"`)
	tab.Go(s.URL + "/kept")
	tab.Phone()
	tab.Audit("list-chinese-phone")
	tab.Click(".kept-entry a", "已替换 scripted 的密钥")
	tab.Click(".kept-entry .btn", "抹除")
	tab.See("dialog", "永久抹除")
	tab.Audit("erase-chinese-phone")
	tab.Click("dialog .danger", "抹除")
	tab.See(".kept-list", "")
	tab.Gone(".kept-entry", "scripted")
	equal(t, r.Sh("grep -rl "+rig.Key+" "+r.Home+"/kept || true"), "")
}

func TestDeletingOffersRestoreAndAsksAboutWhatCannotBeKept(t *testing.T) {
	r := repository(t, bash("echo two > a"), scripted.Text("The quince answer."), bash("echo three > a; truncate -s 2G /tmp/dump"), done)
	s := r.Serve()
	c := s.Create(rig.Settings{})
	c.Turn("First")
	c.Turn("Second")
	tab := visit(t, s, "/s/"+c.ID)
	tab.Click("[popovertarget=own-menu]", "")
	tab.Click("#own-menu [role=menuitem]", "Delete")
	tab.See("dialog", "dump is over 1 GB")
	audit(tab, "loss")
	tab.Click("dialog .danger", "Go on")
	tab.See(".welcome", "")
	tab.See(".toast", "Deleted the conversation")
	tab.Screenshot("toast")
	tab.Click(".toast .btn", "Restore")
	tab.See(".reply", "The quince answer.")

	tab.Live()
	tab.Click(".turn-end:has(~ .turn-end) button", "Fork from here")
	tab.See("dialog", "its changes remain")
	audit(tab, "fork")
	tab.Click("dialog .primary", "Fork")
	tab.See(".remark", "a worktree of its own")
	equal(t, r.Sh("cat "+r.Home+"/worktrees/*/a a"), "two\nthree\n")
}
