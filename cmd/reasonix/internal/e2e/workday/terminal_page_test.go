package workday

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
)

// inTerminal is the document of the terminal's frame, and onScreen what is drawn there.
const (
	inTerminal = `document.querySelector(".terminal-frame")?.contentDocument`
	onScreen   = `(` + inTerminal + `?.querySelector(".xterm-rows")?.innerText.replaceAll("\u00a0", " ") ?? "")`
)

func openTerminal(tab *browser.Tab) {
	showTab(tab, "Terminal")
	awaitPrompt(tab)
}

func awaitPrompt(tab *browser.Tab) { tab.Until(`/[$#%]\s/.test(` + onScreen + `)`) }

func runInTerminal(tab *browser.Tab, command string) {
	tab.ClickWithin(".terminal-frame", 200, 200)
	tab.Until(inTerminal + `.activeElement.matches("textarea")`)
	tab.Insert(command)
	tab.Press(kb.Enter)
}

func terminalShows(tab *browser.Tab, text string) {
	tab.Until(fmt.Sprintf("%s.includes(%q)", onScreen, text))
}

// tapKey presses a button of the key bar.
func tapKey(tab *browser.Tab, selector string) {
	box := browser.Eval[struct{ X, Y, Width, Height float64 }](tab, fmt.Sprintf("%s.querySelector(%q).getBoundingClientRect().toJSON()", inTerminal, selector))
	tab.ClickWithin(".terminal-frame", box.X+box.Width/2, box.Y+box.Height/2)
}

func TestTheTerminalSurvivesAReloadAndALostConnection(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	model := r.ScriptFunc(agreeing)
	r.Write(".env", "DB_PASSWORD="+password+"\n")
	r.Write("notes.txt", "not for the model")
	s := r.Serve("--behind-proxy")
	tab := visit(t, r.Nginx(s), "/s/"+s.Create(rig.Settings{}).ID)
	openTerminal(tab)
	runInTerminal(tab, `X=$((6*7)); cat .env; printf '\033[32m你好-%s\033[m @notes.txt\n' $X; IFS='[' read -rsd R -p $'\033[6n' _ AT; echo "asked-$AT"`)
	tab.Until(`/asked-\d+;1/.test(` + onScreen + `)`)
	before := browser.Eval[string](tab, onScreen)
	tab.Reload()
	terminalShows(tab, "你好-42")
	runInTerminal(tab, "echo same-$X")
	terminalShows(tab, "same-42")
	// The socket is cut, as by a phone's sleep, while the shell goes on printing.
	browser.Eval[bool](tab, `((socket, send = socket.send) => Boolean(socket.send = function (keys) {
		send.call(this, keys);
		if (keys[0] === 13) (socket.send = send), this.close();
	}))(`+inTerminal+`.defaultView.WebSocket.prototype)`)
	runInTerminal(tab, "echo meanwhile-$X")
	terminalShows(tab, "meanwhile-42")
	tab.Audit("terminal")

	tab.Click("#widen", "")
	tab.Until(inTerminal + `.querySelector(".xterm-screen").offsetWidth > 900`)
	runInTerminal(tab, `test $(tput cols) -gt 110 && echo wide-$X`)
	terminalShows(tab, "wide-42")
	if after := browser.Eval[string](tab, onScreen); strings.Count(after, "你好-42") != 1 || strings.Contains(after, "not found") {
		t.Errorf("the screen was\n%s\nand is\n%s", before, after)
	}

	tab.Press(".", kb.ModifierCtrl)
	tab.Until(`document.activeElement.id === "quote-screen"`)
	tab.Press(kb.Enter)
	tab.Fill("#quote-terminal input", "Is this right?")
	tab.Audit("wide, with a quote")
	tab.Press(kb.Enter)
	tab.See(".reply", "Noted.")
	if seen := model.Last().Text(); !strings.Contains(seen, "wide-42") || !strings.Contains(seen, "Is this right?") || strings.Contains(seen, password) || strings.Contains(seen, "not for the model") {
		t.Errorf("the model saw:\n%s", seen)
	}

	// A triple click selects a line, and then only that goes. First the screen takes back the
	// quote's room, which would drop a selection.
	tab.Until(`((screen) => screen.ownerDocument.defaultView.innerHeight - screen.getBoundingClientRect().bottom < 40)(` + inTerminal + `.querySelector(".xterm-screen"))`)
	browser.Eval[bool](tab, `((row) => ["mousedown", "mouseup"].every((type) => row.dispatchEvent(new MouseEvent(type,
		{ bubbles: true, detail: 3, clientX: 20, clientY: row.getBoundingClientRect().y + 5 })) || true))(
		[...`+inTerminal+`.querySelectorAll(".xterm-rows > *")].find((row) => row.innerText.startsWith("same-42")))`)
	tab.Click("#quote-screen", "")
	tab.Until(`document.querySelector("#quote-terminal textarea").value.trim() === "same-42"`)

	tab.Click("#terminal-tools button", "New terminal")
	tab.See("#terminal-tools [aria-current]", " 2")
	awaitPrompt(tab)
	runInTerminal(tab, "exit")
	terminalShows(tab, "wide-42")

	s.Stop()
	r.Serve("--behind-proxy", "--addr", s.Addr)
	tab.See("#terminal-lost", "ended when the server restarted")
	tab.Until(inTerminal + `.querySelector("#state").innerText === ""`)
	terminalShows(tab, "wide-42")
	tab.Click("#terminal-lost button", "New terminal")
	tab.See("#terminal-tools [aria-current]", " 1")
	awaitPrompt(tab)
	tab.Click("#terminal-tools button", "End this terminal")
	tab.See(".empty", "No terminal is open")
	tab.Audit("no terminal")
}

func TestTheTerminalWorksByTouch(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Script()
	s := r.Serve("--base-path", "/agent")
	tab := visit(t, s.Client, "/")
	tab.Phone()
	tab.Click("#main .bar button", "New terminal")
	awaitPrompt(tab)
	want(t, "the list", s.Do("GET", "/ui/list", nil), 200, "Untitled")
	runInTerminal(tab, "seq -f line-%g. 100; cat -vT")
	terminalShows(tab, "line-100.")
	for _, key := range []string{"Escape", "Tab", "ArrowUp"} {
		tapKey(tab, "[data-key="+key+"]")
	}
	tab.Press(kb.Enter)
	terminalShows(tab, "^[^I^[[A")
	tapKey(tab, "#control")
	tab.Press("c")
	terminalShows(tab, "^C")
	tab.Audit("terminal on a phone")
	tab.Swipe(".terminal-frame", 200, 100, 400)
	terminalShows(tab, "line-50.")

	// The audit does not look into frames.
	tab.Go(browser.Eval[string](tab, `document.querySelector(".terminal-frame").src`))
	tab.See(".xterm-rows", "line-100.")
	tab.Audit("the frame alone")
}
