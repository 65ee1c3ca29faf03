package page

import (
	"net/http"
	"regexp"
	"testing"

	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func TestTheHostSpeaksChineseOnTheChinesePage(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Write("notes.txt", "one\n")
	r.Write("reasonix.toml", "[agent]\nmax_stepz = 3\n")
	tab, c := start(t, r,
		scripted.Reply{Status: http.StatusUnauthorized, Text: "bad key"},
		scripted.Reply{Status: http.StatusTooManyRequests, Text: "slow down", Header: http.Header{"Retry-After": {"90"}}},
		scripted.Text(""), scripted.Call("bash", args{"command": "echo two > notes.txt"}), write(r.Outside+"/notes.txt", "out\n"), scripted.Text("好的。"))
	browser.Eval[string](tab, `document.cookie = "reasonix_language=zh-CN; path=/"`)
	tab.Reload()
	tab.Live()
	// Names, paths and what others said stay as they are, so two words in a row may be English.
	sentence := regexp.MustCompile(`[A-Za-z]+,? [a-z]+,? [a-z]+`)
	chinese := func(selector, text string) {
		t.Helper()
		if shown := tab.See(selector, text); sentence.MatchString(shown) {
			t.Errorf("%s holds the English %q in:\n%s", selector, sentence.FindString(shown), shown)
		}
	}
	c.Turn("你好")
	chinese(".turn-end", "bad key")
	chinese(".callout", "max_stepz")
	c.Send("再试")
	chinese("#status", "slow down")
	c.Post("cancel")
	c.Idle()
	c.Send("写文件")
	chinese(".card", "会话")
	chinese(".remark", "回复为空")
	tab.Click(".card button", "拒绝")
	tab.Click("summary", "被你拒绝")
	chinese(".step.failed[open]", "你拒绝了")
	c.Idle()

	r.Write("notes.txt", "mine\n")
	for _, command := range []struct{ typed, place, says string }{
		{"/undo", "#composer .form-error", "notes.txt"}, {"/nonsense", "#composer .form-error", "/nonsense"},
		{"/status", "#receipt", "缓存命中"}, {"/cap 2", "#receipt", "$2.00"},
	} {
		tab.Fill("#text", command.typed+" ")
		tab.Click("#send", "")
		chinese(command.place, command.says)
	}
	tab.Send("/help ")
	tab.See("#receipt li", "列出命令")
	tab.Until(`[...document.querySelectorAll("#receipt li")].every((line) => /\p{Script=Han}/u.test(line.textContent))`)
}
