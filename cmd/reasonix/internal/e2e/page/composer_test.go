package page

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers"
	"reasonix/providers/scripted"
)

func TestTypingDraftsAndHistory(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	tab, c := start(t, r, scripted.Text("Noted."))
	tab.Fill("#text", "你好")
	rig.Eventually(t, "undo to get ready before anything is sent", func() bool { return r.Exists(r.Home + "/checkpoints/mirrors") })
	for _, ime := range []string{"isComposing: true", "keyCode: 229"} {
		browser.Eval[bool](tab, `document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", bubbles: true, cancelable: true, `+ime+`}))`)
	}
	tab.Press(kb.Enter, kb.ModifierShift)
	tab.Press("<b>two</b>")
	tab.Reload()
	tab.Press(kb.Enter)
	tab.See(".reply", "Noted.")
	tab.See(".bubble", "<b>two</b>")
	if said := c.Said(providers.RoleUser); !slices.Equal(said, []string{"你好\n<b>two</b>"}) {
		t.Errorf("sent %q", said)
	}
	tab.Reload()
	if got := typedText(tab); got != "" {
		t.Errorf("a sent message came back as the draft: %q", got)
	}
	tab.Press(kb.ArrowUp)
	if got := typedText(tab); got != "你好\n<b>two</b>" {
		t.Errorf("the arrow recalled %q", got)
	}
	tab.Press(kb.ArrowDown)

	tab.Phone()
	tab.Until(`matchMedia("(pointer: coarse)").matches`)
	tab.Press("a" + kb.Enter + "b")
	if got := typedText(tab); got != "a\nb" {
		t.Errorf("on a touch screen, Enter left %q", got)
	}
	small := browser.Eval[[]string](tab, `[...document.querySelectorAll("main :is(button, summary)")]
		.filter((e) => e.checkVisibility() && Math.min(e.offsetWidth, e.offsetHeight) < 44).map((e) => e.outerHTML.slice(0, 90))`)
	if len(small) > 0 {
		t.Errorf("touch targets under 44 px: %q", small)
	}
}

func TestCompletionCommandsAndPalette(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Write("docs/guide.md", "The password is swordfish.\n")
	model := r.Script(scripted.Text("Read it."))
	tab := visit(t, r.Serve(), "/")
	tab.Press("/hel")
	tab.See("#completions [data-for='/hel'][aria-selected]", "/help")
	tab.Audit("completion")
	tab.Press(kb.Tab + kb.Enter)
	tab.See("#receipt", "/compact")
	tab.Audit("help")

	tab.Press("See @do")
	tab.See("#completions [data-for='@do']", "docs/")
	tab.Press(kb.Enter)
	tab.Click("#completions [role=option]", "guide.md")
	tab.Press(kb.Enter)
	tab.See(".reply", "Read it.")
	if shown := tab.See(".bubble", "@docs/guide.md"); strings.Contains(shown, "swordfish") || !strings.Contains(string(model.Last().Body), "swordfish") {
		t.Errorf("the file must reach the model, and not show as the user's words: %q", shown)
	}

	tab.Press("k", kb.ModifierCtrl)
	tab.See("#palette", "Usage")
	tab.Audit("palette")
	tab.Press("dark" + kb.Enter)
	tab.Gone("#palette", "")
	tab.Reload()
	tab.Until(`document.documentElement.dataset.theme === "dark"`)
	tab.Click("[popovertarget=more-menu]", "")
	tab.Click("[role=menuitemradio]", "System theme")
	tab.Press("/", kb.ModifierCtrl)
	tab.See("#shortcuts", "Stop the turn")
	tab.Audit("shortcuts")
	tab.Press(kb.Escape)

	tab.Click("[popovertarget=more-menu]", "")
	tab.Audit("menu")
	tab.Click("[role=menuitemradio]", "简体中文")
	tab.See("#new-conversation", "新对话")
	tab.Audit("chinese")
}

func TestPickersBeforeAndAfterTheFirstMessage(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	model := r.Script(scripted.Text("Looking."))
	s := r.Serve()
	tab := visit(t, s, "/")
	tab.Click("#preset-picker", "")
	tab.Audit("presets")
	tab.Click("[role=menuitemradio]", "Read only")
	tab.See("#preset-picker", "Read only")
	tab.Click("#effort-picker", "")
	tab.Click("[role=menuitemradio]", "Low")
	tab.See("#effort-picker", "Low")
	tab.Send("Look.")
	tab.See(".turn-end", "")
	c := s.Session(browser.Eval[string](tab, `location.pathname.split("/").pop()`))
	if preset, effort := c.State().Preset, model.Last().Effort; preset != "read-only" || effort != "low" {
		t.Errorf("started as %s with effort %q", preset, effort)
	}

	tab.Click("#mode-picker", "")
	tab.Until(`document.activeElement.ariaChecked === "true"`)
	tab.Press(kb.ArrowDown + kb.Enter)
	tab.See(".rule", "Plan mode")
	c.Configure(rig.Settings{Preset: "danger-full-access"})
	tab.See("#preset-picker", "Full access")
	tab.See("#enforcement", "No sandbox")
}

func TestQueueAndStop(t *testing.T) {
	t.Parallel()
	hold := scripted.HoldAfter(1)
	tab, c := start(t, rig.New(t),
		scripted.Call("todo_write", args{"todos": []args{{"content": "Find the cause", "status": "completed"}, {"content": "Write the fix", "status": "in_progress"}, {"content": "Run the tests", "status": "pending"}}}),
		scripted.Reply{Text: "Working on it, at very great length.", Piece: 13, Hold: hold}, scripted.Text("Got the rest."))
	tab.Send("Start.")
	tab.See(".draft", "Working on it")
	tab.Click("#todos summary", "1/3")
	tab.Send("Also do this.")
	tab.See(".queued", "Also do this.")
	tab.Send("And not this.")
	tab.See(".queued", "And not this.")
	tab.See("#todos li", "Run the tests")
	tab.Audit("queue")
	tab.Click(".queued button", "Withdraw")
	tab.Gone(".queued", "And not this.")
	tab.Click(".queued button", "Edit")
	tab.Fill("dialog textarea", "Do that instead.")
	tab.Press(kb.Enter, kb.ModifierCtrl)
	tab.See(".queued", "Do that instead.")
	tab.Gone("dialog", "")

	tab.Press(kb.Escape)
	rig.Await(t, hold.Dropped(), "the request to end")
	tab.See(".turn-end", "Stopped")
	tab.Click(".queued button", "Send now")
	tab.See(".reply", "Got the rest.")
	if said := c.Said(providers.RoleUser); !slices.Equal(said, []string{"Start.", "Do that instead."}) {
		t.Errorf("sent %q", said)
	}
}

func TestPastedAndDroppedFiles(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Script(scripted.Text("I see it."))
	s := r.Serve()
	tab := visit(t, s, "/")
	browser.Eval[bool](tab, `(async () => {
		const carrying = (file) => { const data = new DataTransfer(); data.items.add(file); return data; };
		const canvas = new OffscreenCanvas(160, 90);
		canvas.getContext("2d").fillRect(20, 20, 60, 40);
		const picture = new File([await canvas.convertToBlob()], "shot.png", {type: "image/png"});
		document.activeElement.dispatchEvent(new ClipboardEvent("paste", {clipboardData: carrying(picture), bubbles: true}));
		for (const file of [new File(["<script>1</script>"], "page.html", {type: "text/html"}), new File([new Uint8Array(26e6)], "huge.bin")]) {
			document.body.dispatchEvent(new DragEvent("drop", {dataTransfer: carrying(file), bubbles: true}));
		}
		return true;
	})()`)
	tab.See("#composer .form-error", "25 MB")
	tab.See("#attached", "page.html")
	tab.Audit("attached")
	tab.Reload()
	tab.See("#attached", "page.html")
	tab.Send("What is this?")
	tab.See(".reply", "I see it.")
	tab.Until(`document.querySelector(".message img").naturalWidth === 160`)
	tab.Audit("sent")
	download := s.Must(http.MethodGet, browser.Eval[string](tab, `document.querySelector(".message .chip").getAttribute("href")`), nil)
	if download.Text != "<script>1</script>" || download.Header.Get("Content-Type") != "application/octet-stream" {
		t.Errorf("the attachment came as %s: %q", download.Header.Get("Content-Type"), download.Text)
	}
	left := `new Promise((resolve) => (indexedDB.open("reasonix").onsuccess = ({target}) =>
		(target.result.transaction("files").objectStore("files").count().onsuccess = ({target}) => resolve(target.result))))`
	if n := browser.Eval[int](tab, left); n != 0 {
		t.Errorf("%d files that were sent are still in the draft", n)
	}
}
