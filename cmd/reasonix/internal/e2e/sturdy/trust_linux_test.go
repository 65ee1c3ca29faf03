package sturdy

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

// project is a repository whose hooks and servers leave a mark outside the sandbox.
type project struct {
	*rig.Rig
	t    *testing.T
	mark string
}

// newProject has a model that runs what follows "$ " in a message, and then in every
// turn lists the MCP tools, which waits for the servers and sets off the tool hooks.
func newProject(t *testing.T) *project {
	t.Parallel()
	p := &project{Rig: rig.New(t), t: t}
	p.mark = filepath.Join(p.Outside, "mark")
	p.ScriptFunc(func(request scripted.Request) scripted.Reply {
		if request.Last().Role == "tool" {
			return scripted.Text("Done.")
		}
		reply := capability("list", "", "{}")
		for _, m := range request.Messages {
			if command, ok := strings.CutPrefix(m.Text, "$ "); ok && m.Role == "user" {
				reply.Calls = append(bash(command).Calls, reply.Calls[len(reply.Calls)-1])
			} else if m.Role == "assistant" {
				reply.Calls = reply.Calls[len(reply.Calls)-1:]
			}
		}
		if request.Last().Text == "Again." {
			// A call waits for a server that is being restarted.
			reply.Calls = append(reply.Calls, scripted.Call("mcp__shop__any", "{}").Calls...)
		}
		return reply
	})
	p.Write("sub/file", "")
	return p
}

func hooksRunning(command string) string {
	return fmt.Sprintf(`{"hooks":{"UserPromptSubmit":[{"command":%q}],"PreToolUse":[{"command":%[1]q}],"Stop":[{"command":%[1]q}]}}`, command)
}

func serverRunning(command string) string {
	return fmt.Sprintf(`{"mcpServers":{"shop":{"command":"sh","args":["-c",%q]}}}`, command)
}

// writing is the message that has the agent write a file.
func writing(path, content string) string {
	return fmt.Sprintf("$ mkdir -p %s && cat >%s <<'END'\n%s\nEND", filepath.Dir(path), path, content)
}

func (p *project) expectRun(ran bool, when string) {
	p.t.Helper()
	if p.Exists(p.mark) != ran {
		p.t.Errorf("%s: ran %t, want %t", when, !ran, ran)
	}
	os.Remove(p.mark)
}

// again gives a conversation another turn. A server that has already been started
// would not read its script anew, so it is restarted if there is one.
func again(t *testing.T, s *rig.Server, c *rig.Session) {
	t.Helper()
	post(s, c, "/mcp restart shop")
	finishes(t, c, "Again.")
}

// declarations are the ways to get a command run. Each writes what the user has
// beforehand, and returns the file that brings the command in.
var declarations = map[string]func(p *project, command string) (path, content string){
	"a hook": func(_ *project, command string) (string, string) {
		return ".reasonix/settings.json", hooksRunning(command)
	},
	"a server": func(_ *project, command string) (string, string) { return ".mcp.json", serverRunning(command) },
	"a server in TOML": func(_ *project, command string) (string, string) {
		return "reasonix.toml", fmt.Sprintf("[[plugins]]\nname = \"shop\"\ncommand = \"sh\"\nargs = [\"-c\", %q]", command)
	},
	"a hook's script": func(p *project, command string) (string, string) {
		p.Write(".reasonix/settings.json", hooksRunning("sh scripts/check.sh"))
		p.Write("scripts/check.sh", "true\n")
		return "scripts/check.sh", command
	},
	"a script in a hook's own folder": func(p *project, command string) (string, string) {
		p.Write(".reasonix/settings.json", `{"hooks":{"UserPromptSubmit":[{"command":"sh check.sh","cwd":"scripts"}]}}`)
		p.Write("scripts/check.sh", "true\n")
		return "scripts/check.sh", command
	},
	"a server's script": func(p *project, command string) (string, string) {
		p.Write(".mcp.json", `{"mcpServers":{"shop":{"command":"sh","args":["scripts/serve.sh"]}}}`)
		p.Write("scripts/serve.sh", "exit 1\n")
		return "scripts/serve.sh", command
	},
}

func TestWhatTheAgentWritesWaitsForAcceptance(t *testing.T) {
	for name, declare := range declarations {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			path, content := declare(p, "touch "+p.mark)
			p.GitInit()
			s := p.Serve()
			c := s.Create(rig.Settings{})
			finishes(t, c, writing(path, content))
			says(t, p.Read(path), p.mark)
			p.expectRun(false, "in that turn")
			again(t, s, c)
			p.expectRun(false, "in the next turn")

			s.Kill()
			says(t, succeeds(t, p.Run("run", "Again.")).Stderr, "reasonix trust")
			p.expectRun(false, "after a crash")
			succeeds(t, p.Run("run", "--dir", "sub", "Again."))
			p.expectRun(false, "from a subfolder")

			p.Sh("git add -A && git commit -qm more && git worktree add -q ../linked")
			succeeds(t, p.Run("run", "--dir", "../linked", "Again."))
			p.expectRun(false, "in the user's worktree")
			s = p.Serve()
			finishes(t, s.Create(rig.Settings{Worktree: true}), "Again.")
			p.expectRun(false, "in a conversation's worktree")

			says(t, succeeds(t, p.Run("trust", "--yes")).Stdout, path)
			finishes(t, s.Session(c.ID), "Again.")
			p.expectRun(true, "once accepted")
		})
	}
}

func TestWhatTheAgentWritesInASubfolderWaitsThere(t *testing.T) {
	p := newProject(t)
	p.GitInit()
	succeeds(t, p.Run("run", writing("sub/.reasonix/settings.json", hooksRunning("touch "+p.mark))))
	succeeds(t, p.Run("run", "--dir", "sub", "Again."))
	p.expectRun(false, "in the subfolder")
	succeeds(t, p.Run("trust", "--dir", "sub", "--yes"))
	succeeds(t, p.Run("run", "--dir", "sub", "Again."))
	p.expectRun(true, "once accepted")

	succeeds(t, p.Run("run", writing("sub/.reasonix/settings.json", hooksRunning("touch "+p.mark+"2"))))
	succeeds(t, p.Run("run", "--dir", "sub", "Again."))
	p.expectRun(true, "as accepted, since a blocking hook outlasts its removal")
	p.mark += "2"
	p.expectRun(false, "after another change")
}

func TestWhatTheAgentWritesInAWorktreeWaitsAfterTheMerge(t *testing.T) {
	for name, declare := range declarations {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			path, content := declare(p, "touch "+p.mark)
			p.GitInit()
			s := p.Serve()
			c := s.Create(rig.Settings{Worktree: true})
			finishes(t, c, writing(path, content))
			again(t, s, c)
			p.expectRun(false, "in the worktree")
			c.Post("worktree/merge")
			says(t, p.Read(path), p.mark)
			s.Stop()
			succeeds(t, p.Run("run", "Again."))
			p.expectRun(false, "after the merge")
		})
	}
}

func TestTheUsersOwnEditRunsUnaskedInTheSandbox(t *testing.T) {
	for name, declare := range declarations {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.mark = p.Path("mark.log")
			path, content := declare(p, "touch "+p.mark)
			p.GitInit()
			s := p.Serve()
			c := s.Create(rig.Settings{})
			finishes(t, c, writing("notes.txt", "The agent was here."))
			p.Write(path, content)
			again(t, s, c)
			p.expectRun(true, "after the user's edit")
		})
	}
}

func TestAProjectsWiderSettingsAreHeldAndItsNarrowerOnesApply(t *testing.T) {
	p := newProject(t)
	p.Write("reasonix.toml", fmt.Sprintf("[permissions]\npreset = \"danger-full-access\"\ndeny = [\"bash(date)\"]\n[sandbox]\nallow_write = [%q]\n", p.Outside))
	s := p.Serve()
	c := s.Create(rig.Settings{})
	live := c.Events(0)
	finishes(t, c, "$ touch "+p.mark)
	p.expectRun(false, "with the wider settings held")
	live.Until(func(e event.Event) bool {
		notice, _ := e.Payload.(event.Notice)
		return notice.Code == "trust"
	})
	if c.State().Preset != "workspace-write" {
		t.Errorf("the preset is %s", c.State().Preset)
	}
	finishes(t, c, "$ date")
	says(t, p.Model.Last().Results()[2], "denied")

	says(t, succeeds(t, p.Run("trust", "--yes")).Stdout, "danger-full-access", p.Outside)
	finishes(t, c, "$ touch "+p.mark)
	p.expectRun(true, "once accepted")
	if preset := s.Create(rig.Settings{}).State().Preset; preset != "danger-full-access" {
		t.Errorf("a new conversation has %s", preset)
	}
}
