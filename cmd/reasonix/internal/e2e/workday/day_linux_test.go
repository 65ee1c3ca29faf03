package workday

import (
	"path"
	"slices"
	"strings"
	"testing"

	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func TestAWorkingDayOnAPhoneThroughNginx(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	bare := r.Outside + "/shop.git"
	r.Write(r.UserHome+"/.gitconfig", "[user]\nname = Tester\nemail = tester@example.com\n")
	writeViteApp(r, r.Outside+"/source")
	r.Write(r.Outside+"/source/.gitignore", ".vite\n")
	r.Sh("cd " + r.Outside + "/source && git init -qb main && git add -A && git commit -qm start && git clone -q --bare . " + bare)
	edit, noted, hold := editGreeting("Bonjoor"), scripted.Text("Noted."), scripted.HoldAfter(0)
	edit[0].Hold = hold
	model := r.Script(slices.Concat([]scripted.Reply{startVite(t, r), scripted.Text("It runs.")}, edit, []scripted.Reply{noted, noted})...)
	model.SetAside(func(request scripted.Request) scripted.Reply {
		if strings.Contains(request.Text(), "added scratch") {
			return scripted.Text("Greet, and keep notes")
		}
		return scripted.Text("Greet in French")
	})
	s, nginx := behindNginx(t, r, wildcard)
	tab := visit(t, nginx, "/")
	tab.Phone()

	// Clone, and branch.
	tab.Click("#show-sidebar", "")
	tab.Click("[popovertarget=workspaces]", "")
	tab.Click("#clone", "")
	tab.Fill("#found-form [name=address]", bare)
	tab.Fill("#found-form [name=dir]", r.Outside)
	tab.Click("#found-form .primary", "")
	tab.See("#found-form .form-error", "is not empty")
	tab.Fill("#found-form [name=dir]", r.Root+"/")
	tab.Audit("clone")
	tab.Click("#found-form .primary", "")
	tab.See(".welcome", r.Root+"/shop")
	tab.Live()
	tab.Click("#git", "main")
	tab.Fill("#git-create [name=name]", "french")
	tab.Click("#git-create .btn", "")
	tab.See("#git-outcome", "Created the branch french")
	tab.Click("dialog [data-close]", "")

	// The agent starts the app, and changes it under the open preview.
	tab.Send("Start the app.")
	tab.See(".reply", "It runs.")
	c := s.Session(path.Base(browser.Eval[string](tab, "location.pathname")))
	tab.Send("Greet in French.")
	openPreview(tab)
	loadedAt := appShows(tab, "Hello")
	hold.Release()
	if appShows(tab, "Bonjoor") != loadedAt {
		t.Error("the app was loaded again")
	}

	// Show the agent an element and an error.
	c.Idle()
	tab.Click("#point", "")
	rig.Eventually(t, "the app to show its outline", func() bool { return inApp(tab, `document.querySelectorAll("html > div").length`) == "1" })
	tab.ClickWithin(".app-frame", 60, 45)
	tab.Fill("#quote-element input", "Is that right?")
	inApp(tab, `dispatchEvent(new ErrorEvent("error", { error: new TypeError("cart is undefined") }))`)
	tab.See("#quote-errors", "Console errors")
	tab.Audit("pointed at")
	for _, quote := range []string{"#quote-element", "#quote-errors"} {
		tab.Click(quote+" button", "Send to the agent")
		tab.Gone(quote, "")
		c.Idle()
	}
	for _, part := range []string{"Is that right?", ">Bonjoor</h1>", "Selector: body > h1", "TypeError: cart is undefined"} {
		if !strings.Contains(model.Last().Text(), part) {
			t.Errorf("the model did not see %q", part)
		}
	}

	// Fix its typo by hand, and check in the terminal, where the branch also gets another name.
	const fixed = `export default "Bonjour";`
	tab.OpenFile("greeting.js")
	tab.Edit()
	tab.ReplaceLine("Bonjoor", fixed)
	tab.SaveFile()
	openTerminal(tab)
	runInTerminal(tab, "git branch -m bonjour && cat greeting.js | tee scratch")
	terminalShows(tab, fixed)
	showTab(tab, "Preview")
	appShows(tab, "Bonjour")
	tab.Click("#panel [data-toggle=panel]", "")
	tab.Audit("the transcript, with the offer of a port")

	// Commit one of the two files, and push.
	tab.Click("#git", "bonjour")
	tab.Click("#git-commit", "")
	tab.Until(`document.querySelector("#commit-form textarea")?.value === "Greet, and keep notes"`)
	tab.Click("#commit-form [value=scratch]", "")
	tab.Until(`document.querySelector("#commit-form textarea").value === "Greet in French"`)
	tab.Click("#commit-form .primary", "")
	tab.See("#git-outcome", "Greet in French")
	tab.Audit("committed")
	tab.Click("#git-push", "")
	tab.See("#git-outcome", "Pushed to origin/bonjour")
	tab.See("#git-standing", "Level with origin/bonjour")
	if got := r.Sh("cd " + bare + " && git show --format=%s --name-only bonjour && git show bonjour:greeting.js"); got != "Greet in French\n\ngreeting.js\n"+fixed+"\n" {
		t.Errorf("the remote has:\n%s", got)
	}
}
