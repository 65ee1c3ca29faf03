package upgrade

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
	"time"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

var record = flag.String("record", "", "write this archive with the release in $REASONIX_BIN")

type args = map[string]any

const (
	image = "GIF89a\x01\x00\x01\x00\x80\x00\x00\xff\xff\xff\x00\x00\x00,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;"
	// The hook and the server write outside the sandbox, which only what runs as the user can.
	hooks     = `{"hooks": {"UserPromptSubmit": [{"command": "sh hook.sh"}]}}`
	mcpServer = `while read -r line; do
	case $line in
	*'"initialize"'*) reply='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"bell","version":"1"}}' ;;
	*'"tools/list"'*) reply='"result":{"tools":[{"name":"ring","inputSchema":{"type":"object"}}]}' ;;
	*'"tools/call"'*) touch /srv/outside/rung; reply='"result":{"content":[{"type":"text","text":"Dong."}]}' ;;
	*) reply='"error":{"code":-32601,"message":"unknown"}' ;;
	esac
	echo "$line" | sed -n 's|.*"id":\([0-9][0-9]*\).*|{"jsonrpc":"2.0","id":\1,'"$reply"'}|p'
done
`
)

func write(path, content string) scripted.Reply {
	return scripted.Call("write_file", args{"path": path, "content": content})
}

func bash(command string) scripted.Reply { return scripted.Call("bash", args{"command": command}) }

// TestRecord makes a release's archive:
//
//	REASONIX_BIN=RELEASE go test ./cmd/reasonix/internal/e2e/upgrade -run Record -record testdata/NAME.tar.gz
func TestRecord(t *testing.T) {
	if *record == "" {
		t.Skip("only with -record")
	}
	m := newMachine(t)
	m.expected = expected{IDs: map[string]string{}, Trees: map[string]string{}, Answers: map[string]json.RawMessage{}, Prefixes: map[string][]string{}}
	m.Configure("vision = true")
	m.Write("notes.txt", "one\r\ntwo\r\n")
	m.Write("data.bin", "\x00\xff\xfe\r\n")
	m.Write("run.sh", "echo run\n")
	m.Write("../other/draft.txt", "first\n")
	m.Env = append(m.Env, "GIT_TEMPLATE_DIR="+m.Outside)
	m.GitInit()
	m.serve()
	m.Token = m.Link[len(m.URL+"/#token="):]
	m.Cookie = m.WithCookies(m.Must("POST", "/auth/token", args{"token": m.Token})).Header.Get("Cookie")
	m.Sh("mkdir ../added")
	m.Do("POST", "/ui/workspaces", url.Values{"dir": {"/srv/added"}})
	m.recordTrust()
	m.recordTalk()
	m.recordAutomations()
	m.recordChanges()
	m.recordUnfinished()
	m.Sealed = time.Now().UnixMilli()
	m.Sh("rm -f ../outside/*")
	// The one edit to what the release wrote: no setting makes a login outlast the tests.
	m.Sh(`find ../home/.reasonix/serve -name '*.json' -exec sed -i 's/"expires":"20/"expires":"21/' {} +`)
	m.pack()

	// Opening may write, so the release is asked about a copy.
	opened := unpack(t, *record)
	asked := []string{"/api/v1/sessions", "/api/v1/workspaces", "/api/v1/search?q=quince", "session list --json", "mcp list --json", "trust --json"}
	logs, _ := filepath.Glob(filepath.Join(m.Home, "conversations", "*", "log.jsonl"))
	for _, log := range logs {
		path := "/api/v1/sessions/" + filepath.Base(filepath.Dir(log))
		asked = append(asked, path, path+"/messages", path+"/export?format=json")
		opened.ask(path)
	}
	for _, what := range asked {
		m.Answers[what] = json.RawMessage(opened.ask(what))
	}
	for _, what := range []string{"/api/v1/usage", "stats --json"} {
		// Only the last period, all time, stays as it is.
		var usage struct{ Periods []json.RawMessage }
		m.decode(opened.ask(what), &usage)
		m.Answers[what] = fmt.Appendf(nil, `{"periods": [{}, {}, {}, %s]}`, usage.Periods[3])
	}
	for _, name := range []string{"setup", "talk", "compacted", "changes", "fork", "worktree", "queue", "plan", "crash"} {
		m.Prefixes[name] = opened.carryOn(name)
	}
	m.pack()
}

func (m *machine) pack() {
	text, _ := json.MarshalIndent(m.expected, "", "\t")
	m.Write("../expected.json", string(text))
	here, _ := os.Getwd()
	m.Sh(fmt.Sprintf("tar -czf '%s' --sort=name --owner=0 --group=0 --numeric-owner -C .. .", filepath.Join(here, *record)))
}

func (m *machine) begin(name string, settings rig.Settings) *rig.Session {
	c := m.Create(settings)
	m.IDs[name] = c.ID
	return c
}

// turn plays replies to a message, and allows whatever asks.
func (m *machine) turn(c *rig.Session, text string, replies ...scripted.Reply) {
	m.play(replies...)
	c.Send(text)
	for {
		state := c.Until(func(s rig.State) bool { return len(s.Pending) > 0 || s.Status == "idle" })
		if len(state.Pending) == 0 {
			return
		}
		c.Answer(state.Pending[0], "once", "")
	}
}

// recordTrust has the agent write a hook, a server and a rule, which the user accepts,
// and in the other project a hook that is left waiting.
func (m *machine) recordTrust() {
	m.turn(m.begin("setup", rig.Settings{}), "Set the project up.",
		write(".reasonix/settings.json", hooks), write("hook.sh", "touch /srv/outside/hooked\n"),
		write(".mcp.json", `{"mcpServers": {"bell": {"command": "sh", "args": ["bell.sh"]}}}`), write("bell.sh", mcpServer),
		write("reasonix.toml", "[sandbox]\nallow_write = [\"/srv/added\"]\n"))
	m.holds("what was accepted", m.ask("trust --yes"), "hook.sh", "bell.sh", "/srv/added")
	m.Sh("git add -A && git commit -qm setup")
	m.turn(m.begin("planted", rig.Settings{Workspace: "/srv/other"}), "Add a hook.",
		write(".reasonix/settings.json", hooks), write("hook.sh", "touch planted\n"))
	m.Must("PATCH", m.conversation("planted").Path, args{"archived": true})
}

func (m *machine) recordTalk() {
	c := m.begin("talk", rig.Settings{Effort: "high"})
	var attachments []json.RawMessage
	for name, content := range map[string]string{"dot.gif": image, "菜单.txt": "Quince jelly.\r\n"} {
		attachments = append(attachments, json.RawMessage(m.Must("POST", c.Path+"/uploads?name="+url.QueryEscape(name), content).Text))
	}
	m.play(scripted.Reply{Reasoning: "The notes say more.", Text: "It is quince; see [the notes](notes.txt:2)."})
	m.Must("POST", c.Path+"/messages", args{"text": "这是什么？", "attachments": attachments})
	c.Idle()
	m.turn(c, "Have someone look, and keep what matters.",
		scripted.Call("todo_write", args{"todos": []args{{"content": "Look", "status": "in_progress"}}}),
		scripted.Call("task", args{"prompt": "Read the notes."}), scripted.Call("read_file", args{"path": "notes.txt"}), scripted.Text("They count to two."),
		scripted.Call("remember", args{"type": "user", "scope": "global", "name": "tone", "description": "Likes short answers", "content": "Be brief."}),
		scripted.Call("remember", args{"type": "project", "scope": "project", "name": "release", "description": "Releases come from stable", "content": "从 stable 发布。"}),
		bash("yes filler | head -6000"), scripted.Call("mcp__bell__ring", args{}))
	m.turn(c, "This was a mistake.", scripted.Text("So is this."))
	messages := c.Messages()
	m.Must("POST", c.Path+"/rewind", args{"seq": messages[len(messages)-2].Seq})
	m.Must("PATCH", c.Path, args{"title": "Quince 榅桲", "pinned": true, "preset": "read-only", "capUsd": 5})

	c = m.begin("compacted", rig.Settings{})
	for i := range 3 {
		m.turn(c, fmt.Sprint("Count, part ", i), bash("seq 300"))
	}
	m.turn(c, "/compact")
	m.turn(c, "And after that?")
}

func (m *machine) recordAutomations() {
	for _, form := range []url.Values{
		{"name": {"Triage"}, "text": {"Look into the build."}, "webhook": {"on"}},
		{"name": {"Nightly"}, "text": {"Review the commits."}, "cron": {"30 2 29 2 *"}, "zone": {"Asia/Shanghai"}, "service": {"ntfy"}, "address": {"https://ntfy.example/topic"}},
	} {
		form["workspace"], form["preset"], form["cap"] = []string{"/srv/ws"}, []string{"read-only"}, []string{"0.5"}
		m.Secret += regexp.MustCompile(`rxhook_\w+`).FindString(m.Must("POST", "/ui/automations/new", form).Text)
		files, _ := filepath.Glob(filepath.Join(m.Home, "automations", "*.json"))
		for _, file := range files {
			if id := filepath.Base(file[:len(file)-len(".json")]); id != m.IDs["Triage"] {
				m.IDs[form.Get("name")] = id
			}
		}
	}
	m.Must("POST", "/ui/automations/"+m.IDs["Nightly"]+"/pause", url.Values{"paused": {"true"}})
	m.IDs["finished run"] = m.callWebhook().ID
	m.play(scripted.Reply{Status: 400, Text: "No such model."})
	m.IDs["failed run"] = m.callWebhook().ID
}

// recordChanges comes last in its project, so that nothing stands in the way of undo.
func (m *machine) recordChanges() {
	m.turn(m.begin("worktree", rig.Settings{Worktree: true}), "Work aside.", write("aside.txt", "From the worktree.\n"))
	c := m.begin("changes", rig.Settings{})
	m.Trees["start"] = m.tree("ws")
	m.turn(c, "Use the file tools.", scripted.Call("read_file", args{"path": "notes.txt"}),
		scripted.Call("edit_file", args{"path": "notes.txt", "old_string": "two", "new_string": "二"}), write("docs/说明.md", "# New\n"))
	m.Trees["tools"] = m.tree("ws")
	m.turn(c, "Use a command.", bash(`rm data.bin; chmod 755 run.sh; ln -s notes.txt link; mkdir empty; printf 'three' >> notes.txt`))
	m.Trees["command"] = m.tree("ws")
	m.IDs["fork"] = c.Fork().ID
	m.turn(c, "Use both.", write("late.txt", "Late.\n"), bash(`mv docs manual; printf '\000\001' > new.bin`))
	m.Trees["both"] = m.tree("ws")
	c.Post("undo")
}

// recordUnfinished leaves a queued message, a plan at a shutdown and a turn at a crash.
func (m *machine) recordUnfinished() {
	c, hold := m.begin("queue", rig.Settings{}), scripted.HoldAfter(2)
	m.play(scripted.Reply{Text: "This answer is stopped half-way, some time before its end.", Hold: hold})
	live := c.Events(0)
	c.Send("Begin.")
	live.Through(event.Delta{})
	live.Close()
	c.Send("And then this.")
	c.Post("cancel")
	c.Idle()

	c = m.begin("plan", rig.Settings{Mode: "plan"})
	m.play(scripted.Call("exit_plan_mode", args{"plan": "1. Peel the quince."}))
	c.Send("Plan it.")
	c.Pending()
	m.end(syscall.SIGTERM)

	m.serve()
	m.Trees["before the crash"], hold = m.tree("other"), scripted.HoldAfter(0)
	m.play(write("new.txt", "New.\n"), bash("echo second >> draft.txt"), scripted.Reply{Hold: hold})
	m.begin("crash", rig.Settings{Workspace: "/srv/other"}).Send("Change the draft.")
	rig.Await(m.t, hold.Reached(), "the last request")
	m.end(syscall.SIGKILL)
}
