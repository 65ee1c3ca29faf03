package host

import (
	"strings"
	"testing"

	"reasonix/agent/conversation"
	"reasonix/agent/workspace/config"
	"reasonix/providers/scripted"
)

const (
	hookFile = ".reasonix/settings.json"
	// noQuince refuses the commands that mention quince.
	noQuince = "grep -q quince || exit 0; echo no quince >&2; exit 2"
)

// obedient runs each message as a command.
func obedient(t *testing.T) *scripted.Model {
	return scripted.NewFunc(t, func(req scripted.Request) scripted.Reply {
		if req.Last().Role == "tool" {
			return scripted.Text("Done.")
		}
		for i := len(req.Messages) - 1; ; i-- {
			if command, ok := strings.CutPrefix(req.Messages[i].Text, "$ "); ok {
				return bash(command)
			}
		}
	})
}

func (c chat) runs(command, want string) {
	c.r.Helper()
	if c.play("$ " + command); !strings.Contains(c.r.model.Last().Last().Text, want) {
		c.r.Fatalf("%s gave %q, want %q", command, c.r.model.Last().Last().Text, want)
	}
}

func (r *rig) acceptAll(want int) {
	r.Helper()
	waiting, err := r.Workspace("").Untrusted(r.Catalog.Worktrees)
	if r.must(err); len(waiting) != want {
		r.Fatalf("waiting: %+v, want %d", waiting, want)
	}
	for _, item := range waiting {
		r.must(r.Home.Accept(item.Fingerprint))
	}
}

func TestAnAgentCannotSwitchAGuardOff(t *testing.T) {
	const (
		own    = `{"hooks":{"PreToolUse":[{"match":"bash","command":"bash guard.sh"}]}}`
		claude = `{"hooks":{"PreToolUse":[{"matcher":"Bash","hooks":[{"command":"bash guard.sh","timeout":7.5}]}]}}`
	)
	for _, c := range []struct {
		settings, change, refusal string
		waiting                   int
	}{
		{own, "rm -r .reasonix", "no quince", 1},
		{claude, "echo '{' > " + hookFile, "no quince", 1},
		{own, `sed -i 's/"bash"/"ls"/' ` + hookFile, "no quince", 2},
		{own, "echo 'exit 0' > guard.sh", "guard.sh changed", 1},
		{own, "rm guard.sh", "guard.sh changed", 1},
	} {
		t.Run(c.change, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, obedient(t), "")
			r.write(hookFile, c.settings)
			r.write("guard.sh", noQuince)
			chat := r.new(conversation.New{})
			chat.runs(c.change, "[no output]")
			chat = r.restart(chat)
			chat.runs("echo quince", c.refusal)
			if r.acceptAll(c.waiting); c.change == "rm guard.sh" {
				chat.runs("echo quince", "exit status 127")
				r.write(hookFile, "{}")
			}
			chat.runs("echo quince $((6*7))", "quince 42")
			r.acceptAll(0)
		})
	}
}

func TestOnlyAGuardThatAPersonStandsBehindBlocks(t *testing.T) {
	r := newRig(t, obedient(t), "")
	c := r.new(conversation.New{})
	c.runs(`mkdir .reasonix; echo '{"hooks":{"PreToolUse":[{"command":"`+noQuince+`"}]}}' > `+hookFile, "[no output]")
	c.runs("echo quince $((6*7))", "quince 42")
	r.acceptAll(1)
	c.runs("echo >> "+hookFile, "[no output]")
	c.runs("echo quince", "no quince")
	r.write(hookFile, "{}")
	c.runs("echo quince $((6*7))", "quince 42")
	r.acceptAll(0)
}

func TestAWorkspaceListsWhatWaitsInItsWorktreesAndEditors(t *testing.T) {
	r := newRig(t, obedient(t), "")
	r.write(hookFile, `{"hooks":{"PreToolUse":[{"command":"bash guard.sh"}]}}`)
	r.write("guard.sh", noQuince)
	r.write("serve.sh", "exit 1")
	r.gitInit()
	r.acceptAll(1)
	c := r.new(conversation.New{Worktree: true})
	r.acceptAll(0)
	c.runs("echo 'exit 0' > guard.sh", "[no output]")
	c.runs("true", "guard.sh changed")
	r.acceptAll(1)
	c.runs("echo quince $((6*7))", "quince 42")

	editor := []config.Plugin{{Name: "shop", Type: "stdio", Command: "sh", Args: []string{"serve.sh"}}}
	r.must(r.Workspace("").AddEditorServers(editor))
	c = r.new(conversation.New{})
	c.runs("echo 'exit 2' > serve.sh", "[no output]")
	c.runs("echo 'exit 3' > serve.sh", "[no output]")
	r.restart(c)
	r.acceptAll(1)
	r.must(r.Workspace("").AddEditorServers(editor))
	r.acceptAll(0)
}
