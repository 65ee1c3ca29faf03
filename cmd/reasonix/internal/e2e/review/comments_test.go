package review

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/providers"
	"reasonix/providers/scripted"
)

func TestACommentQuotesWhatWasSeenAfterTheFileChanges(t *testing.T) {
	r := repository(t)
	r.Script(scripted.Text("Hello."), scripted.Text("I will."))
	tab, c := played(t, r, "?tab=files&path=auth/login.go")
	line := func(number string) string { return `#panel .line[data-new="` + number + `"]` }
	change := func(content, shown string) {
		r.Write("auth/login.go", content)
		browser.Eval[bool](tab, `dispatchEvent(new Event("focus"))`)
		tab.See("#panel .line", shown)
	}
	tab.Click(line("11")+" .number", "")
	tab.Fill(".comment.editing textarea", "This loops.")
	tab.Press(kb.Enter)
	tab.Click(line("8")+" .number", "")
	tab.Fill(".comment.editing textarea", "Trim it first.")

	change("// One.\n// Two.\n"+strings.Replace(login, `"/login"`, "next", 1), "// Two.")
	browser.Eval[bool](tab, `document.querySelector('`+line("11")+`').dispatchEvent(new MouseEvent("click", {shiftKey: true, bubbles: true}))`)
	tab.See(".comment.editing", "auth/login.go:10-11")
	change("// Zero.\n"+r.Read("auth/login.go"), "// Zero.")
	tab.Click("[data-send-comments]", "")
	tab.See(".prose", "I will.")
	holds(t, c.Said(providers.RoleUser)[1],
		"auth/login.go:11, as it read then; it has changed since\n```\n\treturn \"/login\"\n```\nThis loops.",
		"auth/login.go:11-12\n```\n\tif next == \"\" {\n\t\treturn \"/\"\n```\nTrim it first.")
	tab.See(".bubble pre", `return "/login"`)
	tab.Gone(".bubble", "```")
	tab.Audit("quoted")
}
