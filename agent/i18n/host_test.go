package i18n

import "testing"

func TestFromHost(t *testing.T) {
	for english, want := range map[string]string{
		"":                                               "",
		"The context is empty.":                          "上下文已清空。",
		"The context is empty. Or so it seems.":          "The context is empty. Or so it seems.",
		"The check failed: make\nFAIL 100%d":             "检查未通过：make\nFAIL 100%d",
		"Outside the workspace: undo":                    "工作区之外：undo",
		"there are no changes to undo":                   "没有可撤销的改动",
		"- `/help` List the commands\n- `/mine` My text": "- `/help` 列出命令\n- `/mine` My text",
		"p at http://h is limiting requests (HTTP 429): Slow. Down at once. Wait a little and try again. (tried 3 times)": "p（http://h）正在限流 (HTTP 429): Slow. Down at once。请稍后再试。（已尝试 3 次）",
	} {
		if got := Chinese.FromHost(english); got != want {
			t.Errorf("%q became %q, want %q", english, got, want)
		}
		if got := English.FromHost(english); got != english {
			t.Errorf("%q became %q in English", english, got)
		}
	}
}
