package host

import (
	"strings"
	"testing"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/providers/scripted"
)

// results returns the text of each call's result so far.
func (c chat) results() (texts []string) {
	for _, result := range all[event.ToolResult](c) {
		texts = append(texts, result.Text)
	}
	return texts
}

func TestHooksAndRulesSeeWhatWillRun(t *testing.T) {
	t.Parallel()
	r := newRig(t, scripted.New(t,
		scripted.Call("read_file", args{"Path": "@sub/a.txt:2-3", "column": "1"}),
		scripted.Call("bash", args{"command": "rm -r sub", "cwd": "sub"}),
		scripted.Call("fleet", args{"tasks": []args{{"prompt": "Go.", "read_only": true}}}),
		scripted.Call("bash", args{"command": "cat < key", "workdir": "sub"}),
	), "[permissions]\ndeny = [\"Read(sub/key)\"]")
	r.write("sub/a.txt", "one\ntwo\nthree\nfour\n")
	r.write("sub/key", "quince")
	r.write(hookFile, `{"hooks":{"PreToolUse":[{"match":"*","command":"cat >> seen"}]}}`)
	c := r.new(conversation.New{})
	c.play("Go.")
	for i, want := range []string{"three\n[Lines 2-3", `no argument "cwd"; it takes: command, `, `tasks[0] takes no argument "read_only"`, "Read(sub/key) forbids"} {
		if got := c.results()[i]; !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if seen := r.read("seen"); !strings.Contains(seen, `{"path":"sub/a.txt","column":1,"offset":2,"limit":2}`) || strings.Count(seen, "toolName") != 2 {
		t.Errorf("the hook saw %s", seen)
	}
}

func TestACardNamesTheFolderOfACommand(t *testing.T) {
	t.Parallel()
	r := newRig(t, scripted.New(t, scripted.Call("bash", args{"command": "rm -r build", "workdir": "my app"})), "[permissions]\nask = [\"Bash(rm:*)\"]")
	r.write("my app/build/x", "")
	r.write("build/x", "mine")
	c := r.new(conversation.New{})
	c.send("Go.")
	if card := c.decide(event.Once, ""); card.Action.Target != "cd 'my app'; rm -r build" {
		t.Error(card.Action.Target)
	}
	if c.done(); r.read("build/x") != "mine" || r.read("my app/build/x") != "<none>" {
		t.Error("the wrong folder went")
	}
}
