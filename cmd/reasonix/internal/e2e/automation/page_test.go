package automation

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"reasonix/agent/automation"
	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/providers/scripted"
)

func auditBothSizes(tab *browser.Tab, screen string) {
	tab.Audit(screen)
	tab.Phone()
	tab.Audit(screen + "-phone")
	tab.Desktop()
}

func choose(tab *browser.Tab, field, value string) {
	browser.Eval[string](tab, fmt.Sprintf(`document.querySelector("select[name=%s]").value = %q`, field, value))
}

func shownSecret(tab *browser.Tab) string {
	return tab.See("dialog .copyable:first-of-type pre", "rxhook_")
}

func fromMenu(tab *browser.Tab, item string) {
	tab.Click(".automation [popovertarget]", "")
	tab.Click(".automation [role=menuitem]", item)
}

func TestAnAutomationFromItsFormToItsDeletion(t *testing.T) {
	w := newWorld(t, needsApproval(), scripted.Text("The <b>build</b> failed because a test reads the clock. I wrote the details to report.md."))
	s := w.Serve()
	tab := browser.Open(t, s.Link)
	tab.Live()
	tab.Go(s.URL + "/automations")
	tab.Live()
	tab.See(".empty", "No automations yet")
	tab.Audit("automations-empty")

	tab.Click("button", "New automation")
	tab.Fill("[name=name]", "Triage <failed> builds")
	tab.Fill("dialog [name=text]", "Find out why the build failed.\nWrite the cause to report.md.")
	tab.Fill("[name=cron]", "0 25 1 1 *")
	tab.Fill("[name=zone]", "Asia/Shanghai")
	tab.Click("[name=webhook]", "")
	choose(tab, "preset", "danger-full-access")
	tab.See("dialog .callout", "nothing is sandboxed")
	choose(tab, "preset", "read-only")
	choose(tab, "service", "json")
	tab.Fill("[name=address]", w.address)
	tab.Click("dialog button", "Save")
	tab.See(".form-error", "cannot be read")
	auditBothSizes(tab, "automations-form")
	tab.Fill("[name=cron]", "0 9 1 1 *")
	tab.Click("dialog button", "Save")
	secret := shownSecret(tab)
	auditBothSizes(tab, "automations-secret")
	tab.Click("dialog .btn", "Close")
	tab.See(".automation h2", "Triage <failed> builds")

	h := hook{w.only().ID, secret}
	w.expect(h.call(s, map[string]int{"build": 42}), 202, "")
	run := s.Session(w.told(automation.Waiting).Conversation)
	tab.See(".runs", "Needs you")
	tab.See(".sidebar", "Needs you")
	tab.Click("button", "Run now")
	tab.Toasted("waits for an answer")
	run.Answer(run.Pending(), event.Once, "")
	tab.See(".runs", "The <b>build</b> failed")
	w.told(automation.Done)

	fromMenu(tab, "Pause")
	tab.See(".automation .badge", "Paused")
	w.expect(h.call(s, nil), 409, "paused")
	fromMenu(tab, "Resume")
	tab.See(".automation", "next at")

	tab.Click(".automation button", "Edit")
	tab.Fill("[name=name]", "Triage")
	tab.Click("dialog button", "Save")
	tab.Gone(".automation h2", "builds")
	fromMenu(tab, "Send a test message")
	tab.Toasted("took the test message")
	if a := w.only(); w.told(automation.Done).Name != "Triage" || !a.Admits(secret) || a.Preset != "read-only" || strings.Contains(a.Prompt, "\r") {
		t.Errorf("the edit left %+v", a)
	}
	fromMenu(tab, "Replace the secret")
	tab.Click("dialog .danger", "")
	if shownSecret(tab) == secret {
		t.Error("the secret is the old one")
	}
	tab.Click("dialog .btn", "Close")

	fromMenu(tab, "Delete")
	tab.See(".empty", "No automations yet")
	run.State()
}

func TestTheListSaysWhatWentWrong(t *testing.T) {
	w := newWorld(t, scripted.Reply{Status: 402, Text: "Insufficient Balance"}, scripted.Text("All 14 commits look fine."))
	s := w.Serve()
	w.add(s, url.Values{"address": {w.address + "-gone"}, "service": {"slack"}, "preset": {"danger-full-access"}})
	w.schedule("@every 24h", time.Now().Add(-50*time.Hour))
	w.Write(w.Home+"/automations/newer.json", `{"format": 9}`)
	tab := browser.Open(t, s.Link)
	tab.Live()
	tab.Go(s.URL + "/automations")
	tab.Live()
	tab.See(".callout", "update Reasonix")
	tab.See(".runs", "3 runs were due while the server was off")

	const nightly = ".automation:first-of-type button"
	tab.Click(".automation:last-child button", "Run now")
	tab.See(".runs", "Insufficient Balance")
	tab.See(".runs", "not delivered")
	tab.Click(nightly, "Run now")
	tab.See(".runs", "All 14 commits")
	auditBothSizes(tab, "automations")

	w.told(automation.Done)
	tab.Click(nightly, "Run now")
	w.told(automation.Done)
	tab.Click(nightly, "Run now")
	tab.Click("button", "Earlier runs")
	tab.See("dialog .runs", "Missed")
	tab.Audit("automations-history")
	tab.Click("dialog .runs a", "By hand")
	tab.See("main", "Review the commits.")
}
