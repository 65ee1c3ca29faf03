package upgrade

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

// expected is what the release showed of its own home.
type expected struct {
	// Sealed is when the release last ran, in Unix milliseconds.
	Sealed int64
	// IDs names the conversations and automations.
	IDs                   map[string]string
	Token, Cookie, Secret string
	// Trees lists a project's files at the moments that undo and redo lead back to.
	Trees map[string]string
	// Answers is the JSON of routes and of command lines.
	Answers map[string]json.RawMessage
	// Prefixes is how each conversation's next request begins: tools, then messages.
	Prefixes map[string][]string
}

// machine is a rig that the binary sees at /srv.
type machine struct {
	*rig.Rig
	*rig.Server
	expected
	t       *testing.T
	replies chan scripted.Reply
}

func newMachine(t *testing.T) *machine {
	m := &machine{Rig: rig.New(t), t: t, replies: make(chan scripted.Reply, 20)}
	m.Wrapper = []string{rig.Need(t, "bwrap"), "--die-with-parent", "--dev-bind", "/", "/", "--bind", m.Root, "/srv", "--chdir", "/srv/ws", "--"}
	m.Env = append(m.Env, "HOME=/srv/home", "REASONIX_HOME=/srv/home/.reasonix")
	// The release stored its GIF as it came, and a stored request must not change.
	m.ScriptFunc(func(scripted.Request) scripted.Reply {
		select {
		case reply := <-m.replies:
			return reply
		default:
			return scripted.Text("Done.")
		}
	}).SetLimits(scripted.Limits{AnyImage: true})
	return m
}

// unpack starts a server on a copy of an archive, in which only the model's port changes.
func unpack(t *testing.T, archive string) *machine {
	m := newMachine(t)
	archive, _ = filepath.Abs(archive)
	m.Sh(fmt.Sprintf("tar -xpf '%s' --no-same-owner -C ..", archive))
	config := filepath.Join(m.Home, "config.toml")
	m.Write(config, regexp.MustCompile(`http://127\.0\.0\.1:\d+/v1`).ReplaceAllString(m.Read(config), m.Model.URL))
	m.decode(m.Read("../expected.json"), &m.expected)
	m.serve()
	return m
}

func (m *machine) serve() { m.Server = m.ServeAsConfigured("--pid-file", "/srv/pid") }

// end signals the server itself, since bubblewrap passes no signal on.
func (m *machine) end(signal syscall.Signal) {
	pid, err := strconv.Atoi(strings.TrimSpace(m.Read("../pid")))
	if err != nil || syscall.Kill(pid, signal) != nil {
		m.t.Fatal("the server is not running:", err)
	}
	m.Wait()
	os.Remove(m.Path("../pid"))
}

func (m *machine) conversation(name string) *rig.Session { return m.Session(m.IDs[name]) }

// play has the model give these replies next.
func (m *machine) play(replies ...scripted.Reply) {
	for _, reply := range replies {
		m.replies <- reply
	}
}

// ask returns what a route answers, or what a command line prints.
func (m *machine) ask(what string) string {
	m.t.Helper()
	if strings.HasPrefix(what, "/") {
		return m.Must("GET", what, nil).Text
	}
	result := m.Run(strings.Fields(what)...)
	if result.Code != 0 || result.Stderr != "" {
		m.t.Fatalf("%s: %+v", what, result)
	}
	return result.Stdout
}

// tree lists each file of a project with its kind, mode, target and checksum.
func (m *machine) tree(project string) string {
	return m.Sh("cd ../" + project + ` && find . -name .git -prune -o -printf '%p %M %l\n' -type f -exec cksum {} \; | LC_ALL=C sort`)
}

// carryOn gives a conversation what it waits for, or else a message, and returns the
// request that follows as far as its last reply.
func (m *machine) carryOn(name string) (prefix []string) {
	m.t.Helper()
	c, before := m.conversation(name), len(m.Model.Requests())
	switch state := c.State(); {
	case len(state.Pending) > 0:
		c.Answer(state.Pending[0], "once", "")
	case len(state.Queue) > 0:
		c.Post("queue")
	default:
		c.Send("Carry on.")
	}
	if c.Idle(); len(m.Model.Requests()) != before+1 {
		m.t.Fatalf("%s made %d requests: %+v", name, len(m.Model.Requests())-before, c.Messages())
	}
	var wire struct {
		Tools    json.RawMessage
		Messages []json.RawMessage
	}
	request, replied := m.Model.Last(), 0
	m.decode(string(request.Body), &wire)
	prefix = []string{string(wire.Tools)}
	for i, message := range wire.Messages {
		if prefix = append(prefix, string(message)); request.Messages[i].Role != "user" {
			replied = len(prefix)
		}
	}
	return prefix[:replied]
}

func (m *machine) decode(text string, into any) {
	m.t.Helper()
	if err := json.Unmarshal([]byte(text), into); err != nil {
		m.t.Fatalf("%v in %s", err, text)
	}
}

func (m *machine) holds(what, text string, wanted ...string) {
	m.t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			m.t.Errorf("%s lacks %q:\n%s", what, want, text)
		}
	}
}
