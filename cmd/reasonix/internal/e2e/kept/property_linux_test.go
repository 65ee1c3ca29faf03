package kept

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers"
	"reasonix/providers/scripted"
)

var (
	seeds = flag.Int("seeds", 3, "how many stories TestNoSavedVersionIsEverLost plays")
	steps = flag.Int("steps", 14, "how many steps each story has")
)

// After each random step, a copy of the machine is asked to bring back every version that
// the person has saved, with nothing but the API.
func TestNoSavedVersionIsEverLost(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s := &story{Rig: rig.New(t), t: t, Rand: rand.New(rand.NewPCG(uint64(seed), 13)), saved: map[string]bool{}}
			s.ScriptFunc(obey)
			s.Write(".gitignore", "*.sqlite\n")
			s.save(s.Workspace, "a")
			s.GitInit()
			s.save(s.Workspace, "b")
			s.save(s.Workspace, "dev.sqlite")
			s.server = s.Serve()
			for range *steps {
				s.step()
				if lost := s.lost(); len(lost) > 0 {
					t.Fatalf("%q cannot be brought back after\n%s", lost, strings.Join(s.told, "\n"))
				}
			}
		})
	}
}

// obey makes the calls that the latest message lists, one after the other.
func obey(r scripted.Request) scripted.Reply {
	made := 0
	for _, m := range slices.Backward(r.Messages) {
		var calls []providers.ToolCall
		if m.Role == "assistant" {
			made++
		} else if m.Role == "user" && json.Unmarshal([]byte(m.Text), &calls) == nil {
			if made < len(calls) {
				return scripted.Call(calls[made].Name, json.RawMessage(calls[made].Arguments))
			}
			break
		}
	}
	return done
}

// story is one person at one machine.
type story struct {
	*rig.Rig
	*rand.Rand
	t      *testing.T
	server *rig.Server
	// saved has the texts that the person has saved, and has not overwritten themselves.
	saved map[string]bool
	texts int
	told  []string
}

type conversation struct {
	ID, Dir          string
	Undoable, Undone []int
}

func conversations(s *rig.Client) (all []conversation) {
	for _, c := range rig.JSON[struct{ Sessions []conversation }](s, "GET", "/api/v1/sessions", nil).Sessions {
		all = append(all, rig.JSON[conversation](s, "GET", "/api/v1/sessions/"+c.ID, nil))
	}
	slices.SortFunc(all, func(a, b conversation) int { return strings.Compare(a.ID, b.ID) })
	return all
}

func pick[T any](s *story, from ...T) T { return from[s.IntN(len(from))] }

func (s *story) tell(format string, values ...any) {
	s.told = append(s.told, fmt.Sprintf(format, values...))
}
func (s *story) file() string { return pick(s, "a", "a", "b", "d/c", "dev.sqlite") }

func (s *story) text(by string) string {
	s.texts++
	return fmt.Sprintf("<%s-%d>", by, s.texts)
}

func (s *story) save(dir, file string) {
	old, _ := os.ReadFile(dir + "/" + file)
	text := s.text("mine")
	maps.DeleteFunc(s.saved, func(text string, _ bool) bool { return strings.Contains(string(old), text) })
	s.Write(dir+"/"+file, text+"\n")
	s.saved[text] = true
	s.tell("save %s in %s/%s", text, dir, file)
}

// command has a text that shows what it writes, or one that does not.
func (s *story) command() string {
	return strings.NewReplacer("X", s.file(), "Y", s.file(), "T", "'"+s.text("agent")+"'").Replace(pick(s,
		"mkdir -p d; echo T > X", "mkdir -p d; echo T | cp /dev/stdin X", "rm -f X", "rm -rf d", "mv X Y", "sed -i s/mine/edited/ X", "true",
		"git checkout -q .", "git clean -qfdx", "git stash -qu; git stash drop -q", "git add -A; git commit -qm x", "git reset -q --hard", "git rm -qf X"))
}

func (s *story) send(c *rig.Session, calls ...providers.ToolCall) {
	text, _ := json.Marshal(calls)
	s.tell("%s: %s", c.ID, text)
	c.Send(string(text))
}

func (s *story) calls() (calls []providers.ToolCall) {
	for range 1 + s.IntN(2) {
		if file := s.file(); s.IntN(3) == 0 {
			calls = append(calls, scripted.Use("read_file", args{"path": file}), scripted.Use("write_file", args{"path": file, "content": s.text("agent")}))
		} else {
			calls = append(calls, scripted.Use("bash", args{"command": s.command()}))
		}
	}
	return calls
}

// during does something while a command of a turn runs, and then lets the turn go on.
func (s *story) during(c *rig.Session, meanwhile func()) {
	gate := fmt.Sprint(s.Outside, "/", s.texts)
	wait := s.command() + "; echo waiting; until [ -e " + gate + " ]; do sleep 0.01; done"
	live := c.Events(c.State().Seq)
	s.send(c, append([]providers.ToolCall{scripted.Use("bash", args{"command": wait})}, s.calls()...)...)
	live.Until(func(e event.Event) bool {
		p, _ := e.Payload.(event.Progress)
		return strings.Contains(p.Text, "waiting")
	})
	live.Close()
	meanwhile()
	s.Write(gate, "")
}

// try makes a request that may be refused.
func (s *story) try(method, path string, body any) {
	answer := s.server.Do(method, path, body)
	if s.tell("%s %s %v: %s", method, path, body, answer.Status); answer.StatusCode >= 500 {
		s.t.Fatalf("%s after\n%s", answer.Text, strings.Join(s.told, "\n"))
	}
}

func (s *story) restart() {
	s.tell("kill")
	s.server.Kill()
	s.server = s.Serve()
}

func (s *story) step() {
	all := conversations(s.server.Client)
	if len(all) == 0 || s.IntN(12) == 0 {
		s.tell("new %s", s.server.Create(rig.Settings{Worktree: s.IntN(2) == 0}).ID)
		all = conversations(s.server.Client)
	}
	state := pick(s, all...)
	c, conflicts := s.server.Session(state.ID), pick(s, "spare", "overwrite", "stop")
	message := 0
	for _, m := range c.Messages() {
		if m.Role == providers.RoleUser && (message == 0 || s.IntN(2) == 0) {
			message = m.Seq
		}
	}
	act := pick(s, "turn", "turn", "turn", "save", "save", "save", "save during", "save during", "turn during", "stop", "kill during", "kill",
		"undo", "undo", "redo", "retry", "rewind", "revert", "fork", "merge", "discard", "delete", "commit")
	switch act {
	case "turn":
		s.send(c, s.calls()...)
	case "save":
		s.save(pick(s, state.Dir, s.Workspace), s.file())
	case "save during":
		s.during(c, func() { s.save(state.Dir, s.file()) })
	case "turn during":
		s.during(c, func() {
			other := s.server.Create(rig.Settings{})
			s.send(other, s.calls()...)
			other.Idle()
		})
	case "stop":
		s.during(c, func() {
			s.save(state.Dir, s.file())
			s.try("POST", c.Path+"/cancel", nil)
		})
	case "kill during":
		s.during(c, func() {
			s.save(state.Dir, s.file())
			s.restart()
		})
	case "kill":
		s.restart()
	case "undo", "redo":
		s.try("POST", c.Path+"/"+act, known(args{"turn": pick(s, slices.Concat([]int{0}, state.Undoable, state.Undone)...), conflicts: true}))
	case "retry":
		s.try("POST", c.Path+"/messages", args{"text": "/retry " + strings.TrimSuffix(conflicts, "stop")})
	case "rewind":
		s.try("POST", c.Path+"/rewind", known(args{"seq": message, "files": s.IntN(2) == 0, conflicts: true}))
	case "revert":
		query := url.Values{"path": {s.file()}, "scope": {pick(s, "git", "conversation", "conversation")}, conflicts: {"1"}}
		s.try("POST", "/ui/s/"+c.ID+"/panel/revert?"+query.Encode(), nil)
	case "fork":
		s.try("POST", c.Path+"/fork", args{"before": pick(s, 0, message), "worktree": s.IntN(2) == 0})
	case "merge":
		s.try("POST", c.Path+"/worktree/merge", args{"message": "Merge"})
	case "discard":
		s.try("DELETE", c.Path+"/worktree", nil)
	case "delete":
		s.try("DELETE", c.Path, nil)
		return
	case "commit":
		s.tell("commit by hand")
		s.Sh("git add -A; git commit -qm mine || true")
	}
	s.server.Session(c.ID).Idle()
}

// known drops the choice that the API has no name for.
func known(body args) args {
	delete(body, "stop")
	return body
}

// lost returns the saved texts that neither the files nor any use of Restore, Undo and Redo gives.
func (s *story) lost() []string {
	missing := maps.Clone(s.saved)
	look := func(root string) bool {
		found := s.Sh(fmt.Sprintf(`cd %s; grep -rh --exclude-dir=.git '<mine' ws home/.reasonix/worktrees 2> /dev/null; git -C ws log --branches -m -p; true`, root))
		maps.DeleteFunc(missing, func(text string, _ bool) bool { return strings.Contains(found, text) })
		return len(missing) == 0
	}
	if look(s.Root) {
		return nil
	}
	twin := *s.Rig
	root := s.Root + "-twin"
	// The server may be tidying its caches meanwhile.
	s.Sh(fmt.Sprintf("cp -a %s %s 2> /dev/null; true", s.Root, root))
	defer s.Sh("rm -rf " + root)
	twin.Wrapper = []string{rig.Need(s.t, "bwrap"), "--die-with-parent", "--dev-bind", "/", "/", "--bind", root, s.Root, "--chdir", s.Workspace, "--"}
	server := twin.Serve()
	defer server.Kill()
	tried := map[string]bool{}
	post := func(path string, body args) bool {
		request := fmt.Sprint(path, body)
		if tried[request] {
			return false
		}
		// What a restore replaces has been looked at already.
		answer := server.Do("POST", path, body)
		for _, id := range answer.Header.Values("X-Reasonix-Kept") {
			tried[fmt.Sprint("/api/v1/kept/", id, "/restore", args(nil))] = body == nil
		}
		tried[request] = answer.StatusCode < 300
		return look(root)
	}
	travel := func() bool {
		for _, c := range conversations(server.Client) {
			path := "/api/v1/sessions/" + c.ID
			for _, turn := range slices.Backward(slices.Concat(c.Undoable, c.Undone)) {
				if slices.Contains(c.Undone, turn) && post(path+"/redo", args{"turn": turn, "overwrite": true}) || post(path+"/undo", args{"turn": turn, "overwrite": true}) {
					return true
				}
			}
		}
		return false
	}
	for range 3 {
		if travel() {
			return nil
		}
		for _, entry := range list(server.Client) {
			if post("/api/v1/kept/"+entry.ID+"/restore", nil) || entry.Kind != "files" && travel() {
				return nil
			}
		}
	}
	return slices.Sorted(maps.Keys(missing))
}
