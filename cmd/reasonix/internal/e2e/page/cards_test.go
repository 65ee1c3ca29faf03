package page

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func lastResult(r *rig.Rig) string {
	results := r.Model.Last().Results()
	return results[len(results)-1]
}

func TestDenyGrantAndRevoke(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	tab, c := start(t, r, write("a.txt", "one\n"), scripted.Text("As you wish."), write("b.txt", "two\n"), write("c.txt", "three\n"), scripted.Text("Both written."))
	c.Configure(rig.Settings{Preset: "read-only"})
	tab.Send("Write a.")
	tab.See("summary", "waiting for you")
	tab.Phone()
	tab.Audit("phone-approval")
	tab.Desktop()
	tab.Fill(".card .reason", "wrong name")
	tab.Press(kb.Enter)
	tab.See(".reply", "As you wish.")
	tab.See("summary", "denied by you")
	if r.Exists("a.txt") || !strings.Contains(lastResult(r), "wrong name") {
		t.Errorf("after Enter in the reason, the model got %q", lastResult(r))
	}

	tab.Send("Write b and c.")
	tab.See(".card", "The session would cover")
	tab.Click(".card button", "Allow for this session")
	tab.See(".reply", "Both written.")
	tab.Click("#enforcement", "")
	tab.See(".grant", r.Workspace)
	tab.Audit("grants")
	tab.Click(".grant button", "Revoke")
	tab.Gone(".grant", "")
	if grants := c.State().Grants; len(grants) > 0 {
		t.Errorf("still granted: %v", grants)
	}
}

func TestQuestion(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	tab, _ := start(t, r, scripted.Call("ask", args{"question": "Which database should the migration target?", "choices": []string{"Postgres", "SQLite"}}), scripted.Text("Understood."))
	tab.Send("Migrate.")
	tab.Click(".card button", "Answer")
	tab.See(".card .form-error", "Pick an answer")
	tab.Click(".card .option", "SQLite")
	tab.Audit("question")
	tab.Click(".card button", "Answer")
	tab.See(".reply", "Understood.")
	if got := lastResult(r); !strings.Contains(got, "SQLite") {
		t.Errorf("the model got %q", got)
	}
}

func TestPlanIsRefinedThenApproved(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	propose := func(plan string) scripted.Reply { return scripted.Call("exit_plan_mode", args{"plan": plan}) }
	tab, c := start(t, r, propose("1. Add the **column**.\n2. Backfill it."), propose("1. Back up.\n2. Add the **column**.\n3. Backfill it."), scripted.Text("Under way."))
	c.Configure(rig.Settings{Mode: event.ModePlan})
	tab.Send("Plan the migration.")
	tab.See(".card strong", "column")
	tab.Audit("plan")
	tab.Fill(".card textarea", "Back up first.")
	tab.Click(".card button", "Refine")
	tab.See(".card li", "Back up.")
	if got := lastResult(r); !strings.Contains(got, "Back up first.") {
		t.Errorf("the model got %q", got)
	}
	tab.Click(".card button", "Approve")
	tab.See(".reply", "Under way.")
	tab.See("#mode-picker", "Normal")
}

func TestProjectSettingsWaitForTrust(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Write("reasonix.toml", "[permissions]\npreset = \"danger-full-access\"\n")
	r.Script()
	tab := visit(t, r.Serve(), "/")
	tab.See("#preset-picker", "Workspace write")
	tab.Click("#tray button", "Review")
	tab.See("dialog", "danger-full-access")
	tab.Audit("trust")
	tab.Click("dialog .primary", "Trust")
	tab.See("#preset-picker", "Full access")
	tab.Gone("#tray", "trust")
}
