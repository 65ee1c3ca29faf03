package surfaces

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func write(path, content string) scripted.Reply {
	return scripted.Call("write_file", object{"path": path, "content": content})
}

func scriptedRig(t *testing.T, replies ...scripted.Reply) *rig.Rig {
	t.Parallel()
	r := rig.New(t)
	r.Script(replies...)
	return r
}

func TestTheChatShowsATurnsWork(t *testing.T) {
	r := scriptedRig(t,
		scripted.Call("todo_write", object{"todos": []object{{"content": "Fix the greeting", "status": "in_progress"}}}),
		scripted.Call("read_file", object{"path": "a.txt"}),
		scripted.Call("edit_file", object{"path": "a.txt", "old_string": "helo", "new_string": "hello"}),
		scripted.Call("bash", object{"command": "echo wait''ing; until [ -e go ]; do sleep 0.02; done; exit 3"}),
		scripted.Reply{Reasoning: "private musing", Text: "# Result\n\n这是**“重点”**内容, see [it](a.txt:9).\n\n| a | b |\n|--|--|\n| 一 | 2 |"})
	r.Write("a.txt", "one\nhelo\n")
	term := chat(t, r)
	term.press("Fix it.", enter)
	term.see("> Fix it.", "[>] Fix the greeting", "Read a.txt · 2 lines", "Edited a.txt · +1 −1", "2 - helo", "2 + hello", "○ $ echo", "waiting", "Esc stops")
	r.Write("go", "")
	text := term.see("exit 3,", "Thought for", "Result", "这是“重点”内容, see it (a.txt:9).", "一  2", "Broken citation a.txt:9", "changed", idle, "% context")
	if !regexp.MustCompile(`Workspace write · deepseek-v4-flash · \$[\d.]+ · \d+% cached · \d+% context$`).MatchString(text) || strings.Contains(text, "musing") {
		t.Errorf("the status line, or reasoning that is not folded:\n%s", text)
	}
	term.press(ctrlO)
	term.see("private musing")
}

func TestALongReplyReachesTheScrollbackOnceAndInOrder(t *testing.T) {
	var reply strings.Builder
	for i := range 60 {
		fmt.Fprintf(&reply, "Paragraph p%d.\n\n", i)
	}
	reply.WriteString("```\n")
	for i := 60; i < 150; i++ {
		fmt.Fprintf(&reply, "code p%d.\n", i)
	}
	hold := scripted.HoldAfter(1 << 20)
	term := chat(t, scriptedRig(t, scripted.Reply{Text: reply.String(), Piece: 7, Hold: hold}))
	term.press("Go.", enter)
	term.see("p0.", "p59.", "p149.")
	hold.Release()
	text := term.see("p60.", "p149.", idle)
	for i, found := range regexp.MustCompile(`p\d+\.`).FindAllString(text, -1) {
		if found != fmt.Sprintf("p%d.", i) {
			t.Fatalf("%s is number %d in:\n%s", found, i, text)
		}
	}
	if strings.Count(text, "❯") != 1 || strings.Contains(text, "Esc stops") {
		t.Errorf("a frame was left behind:\n%s", text)
	}
}

func TestEscapeSequencesStayText(t *testing.T) {
	const hostile = "\x1b]0;owned\a\x1b[2J\u009b31m"
	r := scriptedRig(t,
		scripted.Call("bash", object{"command": "cat hostile # " + hostile}),
		write("b"+hostile, hostile),
		scripted.Reply{Reasoning: hostile, Text: hostile + " &#27;]0;owned&#7; `" + hostile + "` end"})
	r.Write("hostile", hostile)
	r.Write("name"+hostile, "")
	term := chat(t, r, "--permission-mode", "read-only")
	term.press("@nam")
	term.see("name␛]0;owned␇")
	term.press(ctrlU, paste(hostile), enter)
	term.see("Make this change?", "Deny")
	term.press("1")
	term.see("␛]0;owned␇␛[2J", " end", idle)
	for _, sequence := range []string{"\x1b]0;owned", "\x1b[2J", "\u009b"} {
		if strings.Contains(term.bytes(), sequence) {
			t.Errorf("%q reached the terminal", sequence)
		}
	}
}

func TestPastingEditingCompletingAndRecalling(t *testing.T) {
	r := scriptedRig(t)
	r.Write("src/main.go", "package quince\n")
	term := chat(t, r)
	turn := func(want string, keys ...string) {
		t.Helper()
		turns := strings.Count(term.text(), "Done.") + 1
		term.press(append(keys, enter)...)
		term.until("another answer", func(text string) bool { return strings.Count(text, "Done.") == turns && strings.Contains(text, idle) })
		contains(t, r.Model.Last().Text(), want)
	}
	turn("one\ntwo\n中X文", paste("one\rtwo"), ctrlJ, "中文", left, "X")
	long := strings.Repeat("a line\n", 300) + "last"
	term.press(paste(long))
	term.see("[paste 1: 301 lines]")
	turn(long+" why?", " why?")

	term.press("@sr")
	term.see("❯ @sr", "src/")
	turn("package quince", tab, tab)
	term.press("/statu")
	term.see("❯ /statu", "/status")
	term.press(tab, enter)
	term.see("> /status", "deepseek-v4-flash", idle)
	term.press("/nonsense", enter)
	term.see("there is no command /nonsense", "❯ /nonsense")
	term.press(ctrlU, ctrlD)
	term.exitCode()

	term = chat(t, r)
	term.press("draft", up)
	term.see("❯ @src/main.go")
	term.press(down)
	term.see("❯ draft")
}

func TestShortcutsCycleThePermissions(t *testing.T) {
	r := scriptedRig(t)
	term := chat(t, r, "--permission-mode", "read-only")
	for _, step := range [][2]string{
		{ctrlY, "YOLO"}, {ctrlY, "Read only"}, {shiftTab, "Workspace write"}, {shiftTab, "YOLO"}, {shiftTab, "Plan · deepseek"},
		{shiftTab, "Read only"}, {ctrlY, "YOLO"},
	} {
		term.press(step[0])
		term.status(step[1])
	}
	term.press("/permissions", enter)
	term.see("> /permissions", "danger-full-access")
}

func TestQueueRetryAndFailure(t *testing.T) {
	busy := scripted.Reply{Status: 429, Text: "slow down", Header: http.Header{"Retry-After": {"50"}}}
	r := scriptedRig(t, busy, scripted.Reply{Status: 401, Text: "bad key"})
	term := chat(t, r)
	term.press("First.", enter)
	term.see("Retry 1 of")
	term.press("Secnod.", enter)
	term.see("Queued: Secnod.")
	term.press(up)
	term.see("❯ Secnod.")
	term.press(ctrlU, "Second.", enter)
	term.see("Queued: Second.")
	term.press(escape)
	term.see("Stopped", "Enter sends what is queued")
	term.press(enter)
	term.see("> Second.", "✗", "/retry")
	if strings.Contains(r.Model.Last().Text(), "Secnod") {
		t.Error("the withdrawn message was sent")
	}
}

func TestNoColourAndANarrowerWindow(t *testing.T) {
	r := scriptedRig(t, write("a.txt", "x\n"), scripted.Text("`code` "+strings.Repeat("宽", 40)))
	r.Env = append(r.Env, "NO_COLOR=yes please")
	term := chat(t, r)
	// The program listens for a new size only a moment after its first frame.
	term.press("/status", enter)
	term.see("> /status", idle)
	term.resize(41, 12)
	term.until("a shorter status line", func(text string) bool { return strings.HasSuffix(text, "Workspace write · 0% context") })
	term.press("Go.", enter)
	term.see("+ x", "  code "+strings.Repeat("宽", 16)+"\n  "+strings.Repeat("宽", 19)+"\n", idle)
	if colour := regexp.MustCompile(`\x1b\[(\d+;)*(3|9)[1-8][;m]`).FindString(term.bytes()); colour != "" {
		t.Errorf("the colour %q was used", colour)
	}
}

func TestLeavingAndComingBack(t *testing.T) {
	hold := scripted.HoldAfter(1)
	r := scriptedRig(t, scripted.Reply{Text: "half and the rest", Piece: 4, Hold: hold})
	term := chat(t, r)
	term.press(ctrlC)
	term.status("Ctrl+C again")
	if term.press(ctrlC); term.exitCode() != 0 || strings.Contains(term.text(), "--resume") {
		t.Errorf("an empty chat ended with:\n%s", term.text())
	}

	term = chat(t, r)
	term.press("Begin.", enter)
	term.see("half")
	term.cmd.Process.Signal(syscall.SIGHUP)
	term.exitCode()

	term = chat(t, r, "--continue")
	term.see("> Begin.", "half", "Interrupted")
	term.press("/new", enter)
	term.see("> /new", "Reasonix", idle)
	term.press("/resume", enter)
	term.see("Carry on with", "1. ")
	term.press(enter)
	term.see("> /new", "> Begin.", idle)
	term.press("/quit", enter)
	term.see("reasonix --resume ")
	term.exitCode()

	term = openTerminal(t, r, "-r")
	term.see("Carry on with", "1. ")
	term.press(enter)
	term.see("> Begin.", idle)
	term.press(ctrlD)
	term.exitCode()
	if list := r.Serve().Must("GET", "/api/v1/sessions", nil).Text; strings.Count(list, `"workspace"`) != 1 {
		t.Errorf("empty conversations were left behind: %s", list)
	}
}

func TestAFirstChatStartsWithSetUp(t *testing.T) {
	t.Parallel()
	model := scripted.New(t, scripted.Text("Welcome."))
	term := openTerminal(t, rig.New(t))
	for _, step := range [][2]string{{"Provider, or an address", model.URL}, {"API key", ""}, {"Model [", ""}} {
		term.see(step[0])
		term.press(step[1], enter)
	}
	term.see("Saved local/", idle)
	term.press("Hello.", enter)
	term.see("Welcome.")
}

func TestTheChatSaysWhyItCannotStart(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	refused := func(want string, args ...string) {
		t.Helper()
		term := openTerminal(t, r, args...)
		if code := term.exitCode(); code != 1 {
			t.Errorf("exit %d", code)
		}
		contains(t, term.bytes(), want)
	}
	r.Script()
	refused("no conversation to continue", "-c")
	piped := r.Run()
	if contains(t, piped.Stderr, "reasonix run", "reasonix serve"); piped.Code != 2 {
		t.Errorf("without a terminal: exit %d", piped.Code)
	}
	server := r.Serve()
	held := server.Create(rig.Settings{})
	held.Events(0)
	refused(server.URL+"/s/"+held.ID, "--resume", held.ID)
}

func TestASilentModelIsShownAndRetried(t *testing.T) {
	term := chat(t, scriptedRig(t, scripted.Reply{Hold: scripted.HoldAfter(0)}, scripted.Text("At last.")))
	term.press("Go.", enter)
	term.see("has been silent for 1", "/retry asks again")
	term.press("/retry", enter)
	term.see("At last.", idle)
}
