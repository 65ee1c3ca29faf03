// Package run drives `reasonix run` and `reasonix subagent` from outside.
package run

import (
	"encoding/json"
	"strings"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func write(path string) scripted.Reply {
	return scripted.Call("write_file", map[string]string{"path": path, "content": "x"})
}

func TestTheAnswerGoesToStdoutAndProgressToStderr(t *testing.T) {
	r := rig.New(t)
	r.Script(scripted.Reply{Text: "Looking \x1b[2J.", Calls: write("f").Calls}, scripted.Text("See [f](f:9)."))
	got := r.Run("run", "Do", "it.")
	if got.Code != 0 || got.Stdout != "See [f](f:9).\n" || strings.Contains(got.Stderr, "\x1b") {
		t.Errorf("got %+v", got)
	}
	for _, want := range []string{"Looking", "write_file f", "broken citation f:9: past the end", "cache hits"} {
		if !strings.Contains(got.Stderr, want) {
			t.Errorf("stderr lacks %q: %s", want, got.Stderr)
		}
	}
}

func TestJSONOutputAndResuming(t *testing.T) {
	r := rig.New(t)
	model := r.Script(scripted.Text("One."), scripted.Text("Two."), scripted.Reply{Status: 400, Text: "refused"})
	type report struct {
		Result    string
		IsError   bool   `json:"is_error"`
		SessionID string `json:"session_id"`
		Usage     struct {
			Input int `json:"input_tokens"`
		}
	}
	var first, second, third report
	json.Unmarshal([]byte(r.Run("run", "--output-format", "json", "Quince.").Stdout), &first)
	if first.Result != "One." || first.IsError || first.Usage.Input != model.Last().Tokens {
		t.Errorf("first = %+v", first)
	}
	lines := strings.Split(strings.TrimSpace(r.Run("run", "--resume", first.SessionID, "--output-format", "stream-json", "Again.").Stdout), "\n")
	var end event.Event
	json.Unmarshal([]byte(lines[len(lines)-2]), &end)
	json.Unmarshal([]byte(lines[len(lines)-1]), &second)
	if !event.Is[event.TurnEnd](end) || second.Result != "Two." || second.SessionID != first.SessionID || !model.Last().Extends {
		t.Errorf("lines = %q", lines)
	}
	if compacted := r.Run("run", "-c", "/compact"); compacted.Code != 0 || compacted.Stdout != "" {
		t.Errorf("/compact: %+v", compacted)
	}
	failed := r.Run("run", "-c", "--output-format", "json", "Once more.")
	if json.Unmarshal([]byte(failed.Stdout), &third); failed.Code != 1 || !third.IsError || !strings.Contains(third.Result, "refused") {
		t.Errorf("failed = %+v", failed)
	}
}

func TestTheTaskMayComeOnStdin(t *testing.T) {
	r := rig.New(t)
	model := r.Script()
	cmd := r.Command("-p")
	cmd.Stdin = strings.NewReader("\uFEFFFrom a pipe.\r\n")
	if out, err := cmd.CombinedOutput(); err != nil || string(out) != "Done.\n" || model.Last().Last().Text != "From a pipe." {
		t.Errorf("%v: %q", err, out)
	}
	cmd = r.Command("run", "Explain:", "-")
	cmd.Stdin = strings.NewReader("a log\n")
	if err := cmd.Run(); err != nil || model.Last().Last().Text != "Explain:\n\na log" {
		t.Errorf("%v: the model got %q", err, model.Last().Last().Text)
	}
}

func TestExitCodes(t *testing.T) {
	r := rig.New(t)
	r.Script(write("a"), write("b"), write("c"))
	for _, tc := range []struct {
		code int
		says string
		args []string
	}{
		{2, "no task", []string{"run"}},
		{2, "unknown flag", []string{"run", "--nope", "x"}},
		{2, "stream-json", []string{"run", "--output-format", "xml", "x"}},
		{2, "read-only", []string{"run", "--permission-mode", "all", "x"}},
		{2, "cannot be opened", []string{"run", "--dir", "missing", "x"}},
		{2, "--allowed-tools", []string{"run", "--allowed-tools", "Bash(", "x"}},
		{2, "--model", []string{"run", "--model", "nope", "x"}},
		{2, "no command", []string{"nonsense"}},
		{1, "no conversation to continue", []string{"run", "-c", "x"}},
		{1, "session list", []string{"run", "--resume", "nope", "x"}},
		{1, "limit of 2 steps", []string{"run", "--max-steps", "2", "x"}},
	} {
		if got := r.Run(tc.args...); got.Code != tc.code || !strings.Contains(got.Stderr, tc.says) {
			t.Errorf("%q: %+v", tc.args, got)
		}
	}
	if !r.Exists("b") || r.Exists("c") {
		t.Error("--max-steps 2 did not run exactly two steps")
	}
}

func TestWhatWouldAskIsDeniedUnlessARuleAllowsIt(t *testing.T) {
	r := rig.New(t)
	model := r.Script(write("my docs/a"), write("src/b"))
	got := r.Run("run", "--permission-mode", "read-only", "--allowed-tools", "WebFetch, Edit(my docs/**)", "Write.")
	if got.Code != 0 || !r.Exists("my docs/a") || r.Exists("src/b") || !strings.Contains(model.Last().Results()[1], "denied") {
		t.Errorf("got %+v with results %q", got, model.Last().Results())
	}
}

func TestAProfileFromCreationToDeletion(t *testing.T) {
	r := rig.New(t)
	model := r.Script(write("tried"), scripted.Text("Could not."), write("ran"), scripted.Text("Swept."))
	ok := func(args ...string) string {
		t.Helper()
		got := r.Run(append([]string{"subagent"}, args...)...)
		if got.Code != 0 {
			t.Fatalf("%q: %+v", args, got)
		}
		return got.Stdout
	}
	ok("create", "tidy", "--description", "Use when: messy", "--prompt", "Sweep once.")
	ok("edit", "tidy", "--prompt-file", r.Write("prompt.md", "\uFEFFSweep twice.\r\n"))
	if list := ok("list"); !strings.Contains(list, "Use when: messy") || !strings.Contains(list, "explore") {
		t.Errorf("list = %s", list)
	}
	ok("try", "tidy", "the", "tree")
	if out := ok("run", "tidy", "the tree"); out != "Swept.\n" || r.Exists("tried") || !r.Exists("ran") || !strings.Contains(model.Last().Text(), "Sweep twice.") {
		t.Errorf("run printed %q", out)
	}
	if got := r.Run("subagent", "delete", "tidy"); got.Code != 2 {
		t.Errorf("a deletion without --yes: %+v", got)
	}
	if ok("delete", "tidy", "--yes"); strings.Contains(ok("list"), "tidy") {
		t.Error("the profile is still listed")
	}
}

func TestWhatIsRepairedIsNotPrinted(t *testing.T) {
	const call = "<tool_call>ls\n<arg_key>path</arg_key>\n<arg_value>.</arg_value>\n</tool_call>"
	for _, format := range []string{"text", "stream-json"} {
		r := rig.New(t)
		r.Script(scripted.Reply{Text: "I will look.\n" + call, Piece: 3}, scripted.Text("Once more.\n"+call[:40]), scripted.Text("They want a fruit.\n</think>\n\nQuince."))
		got := r.Run("run", "-p", "--output-format", format, "Go.")
		if format == "text" && (got.Stdout != "Quince.\n" || got.Stderr != "") || !strings.Contains(got.Stdout, "Quince.") {
			t.Errorf("%s: got %+v", format, got)
		}
		for line := range strings.Lines(got.Stdout) {
			if strings.Contains(line, "<") && strings.Contains(line, `"delta"`) && !strings.Contains(line, "</thi") {
				t.Errorf("markup was streamed: %s", line)
			}
		}
	}
}
