package kept

import (
	"testing"

	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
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
